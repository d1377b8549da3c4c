"""The real GRPOTrainer, around a model whose replies are scripted."""

import pytest
import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import add_response_schema

from lm_eval_tasks.rewards import reward
from tests.support.templates import TEMPLATES, tokenizer_for
from tests.support.training import tiny_model

DRAFT = "so the answer is 42."
GPT_OSS = ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>")


def rewards_in_a_step(tokenizer, replies, folder, **config):
    model, found = tiny_model(tokenizer), []

    def generate(input_ids, **_):
        padded = tokenizer(replies, padding=True, padding_side="right", return_tensors="pt")
        return torch.cat([input_ids, padded["input_ids"]], dim=1)

    def watched(**arguments):
        found.extend(reward(**arguments))
        return found

    model.generate = generate
    row = {"prompt": [{"role": "user", "content": "?"}], "data_source": "mathgap"}
    sizes = dict.fromkeys(("per_device_train_batch_size", "num_generations"), len(replies))
    GRPOTrainer(
        model,
        watched,
        GRPOConfig(
            folder, max_steps=1, use_cpu=True, bf16=False, save_strategy="no", **sizes, **config
        ),
        Dataset.from_list([{**row, "ground_truth": "42"}]),
        processing_class=tokenizer,
    ).train()
    return found


@pytest.mark.parametrize(
    ("template", "special", "parsed", "marks"),
    [
        ("qwen3_thinking_2507", [], False, ("", "\n</think>\n\n")),
        ("qwen3_thinking_2507", None, False, ("", "\n</think>\n\n")),
        ("qwen3_thinking_2507", [], True, ("", "\n</think>\n\n")),
        ("qwen3", None, False, ("<think>\n", "\n</think>\n\n")),
        ("gptoss", None, False, GPT_OSS),
        ("gptoss", None, True, GPT_OSS),
    ],
)
def test_only_an_answer_after_the_thinking_earns(template, special, parsed, marks, tmp_path):
    tokenizer = tokenizer_for(TEMPLATES[template], special)
    if parsed:
        add_response_schema(tokenizer)
    opener, closer = marks
    replies = [
        f"{opener}Not 41.{closer}It is 42.</s>",
        f"{opener}{closer.lstrip()}It is 42.</s>",
        f"{opener}{DRAFT}{closer}I give up.</s>",
        f"{opener}{'Hm, ' * 40}{DRAFT}",  # the longest, so that it is not padded
    ]
    assert rewards_in_a_step(tokenizer, replies, tmp_path) == [1, 1, 0, 0]


@pytest.mark.parametrize(("enabled", "want"), [(True, [0, 0]), (False, [1, 0])])
def test_the_trainers_template_arguments_count(enabled, want, tmp_path):
    tokenizer = tokenizer_for(TEMPLATES["qwen3_5_think"])
    config = {"chat_template_kwargs": {"enable_thinking": enabled}}
    assert rewards_in_a_step(tokenizer, ["42</s>", "41</s>"], tmp_path, **config) == want
