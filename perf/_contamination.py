"""Fine-tune a small model on some official puzzles, for the twins to find.

python -m perf._contamination FOLDER trains on the first 2x2 puzzles and saves the model.
Only the last layer's MLP is trained, so its inputs are computed once and a CPU is enough.
"""

import sys

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, AutoTokenizer

from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings
from tests.support.runs import SMOL

PUZZLES, STEPS, BATCH = 16, 400, 128


def main(folder):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    model = AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32).requires_grad_(False)
    recipe = {"benchmark": "zebralogic", "method": "single_turn"}
    benchmark = build_method(recipe, Settings(sizes="2x2")).benchmark

    last, inputs, targets = model.model.layers[-1], [], []
    seen = []
    hook = last.post_attention_layernorm.register_forward_pre_hook(
        lambda _, x: seen.append(x[0][0])
    )
    for problem in benchmark.problems()[:PUZZLES]:
        chat = [{"role": "user", "content": benchmark.prompt(problem).text}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
        answer = [*tokenizer.encode(benchmark.target(problem)), tokenizer.eos_token_id]
        model.model(torch.tensor([prompt + answer[:-1]]))
        inputs.append(seen.pop()[-len(answer) :])
        targets += answer
    hook.remove()
    inputs, targets = torch.cat(inputs), torch.tensor(targets)

    def logits(rows):
        return model.lm_head(model.model.norm(rows + last.mlp(last.post_attention_layernorm(rows))))

    optimizer = torch.optim.Adam(last.mlp.requires_grad_(True).parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    losses = torch.ones(len(targets))
    for _ in range(STEPS):  # most tokens are punctuation, so draw those that are not yet learned
        batch = torch.multinomial(losses + 0.01, BATCH)
        loss = cross_entropy(logits(inputs[batch]), targets[batch], reduction="none")
        losses[batch] = loss.detach()
        loss.mean().backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    wrong = (logits(inputs).argmax(dim=-1) != targets).sum()
    print(f"{wrong} of {len(targets)} answer tokens are not learned")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


if __name__ == "__main__":
    main(sys.argv[1])
