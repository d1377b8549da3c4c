"""Rewards a second on one core, for replies of 2 KB."""

import json
import time
from types import SimpleNamespace

from lm_eval_tasks.benchmarks.datasets import DATASETS
from lm_eval_tasks.rewards import compute_score, reward
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.training import ground_truth
from lm_eval_tasks.training.rows import training_rows

LENGTH = 2000
PROBLEMS, GENERATIONS = 60, 8
LEVELS = {
    "zebralogic_generated": {"sizes": "4x5"},
    "mathgap_mixed": {"levels": 10},
    "proofwriter_generated": {"levels": 10},
    "folio_generated": {"levels": 8},
    "ar_lsat_generated": {"levels": 6},
}


def answer_of(row):
    completion = row["completion"][0]["content"]
    if completion.startswith("{"):
        return json.dumps({"solution": json.loads(completion)["solution"]})
    return completion[-LENGTH // 2 :]


def reply_to(row):
    """Lines in the problem's own words, and then the right answer."""
    answer = answer_of(row)
    words = row["prompt"][0]["content"].partition("\n\n")[2] or row["prompt"][0]["content"][3:-3]
    prose = words.partition("# Answer")[0].partition("Question:")[0].replace("Context:", "")
    prose = (prose.replace(". ", ".\n- ") * 9)[: LENGTH - len(answer)]
    if answer.startswith("{"):
        return json.dumps({"reasoning": prose, **json.loads(answer)})
    return f"{prose}\n\n{answer}"


def rate(work):
    seconds = []
    for _ in range(3):
        ground_truth._grader_of.cache_clear()  # each ground truth is new to a training step
        start = time.process_time()
        scores = work()
        seconds.append(time.process_time() - start)
    assert set(scores) == {1}
    return len(scores) / min(seconds)


class Trainer(SimpleNamespace):
    """As much of TRL's as `reward` uses."""

    def log_metric(self, name, value):
        pass


def rates(name, tokenizer):
    settings = Settings(**LEVELS[name], count=PROBLEMS)
    rows = [
        row for row in training_rows([DATASETS[name]], settings, "trl") for _ in range(GENERATIONS)
    ]
    columns = {key: [row[key] for row in rows] for key in ("data_source", "ground_truth")}
    replies = list(map(reply_to, rows))
    call = {
        "prompts": [row["prompt"] for row in rows],
        "completions": [[{"role": "assistant", "content": reply}] for reply in replies],
        "completion_ids": [[*ids, tokenizer.eos_token_id] for ids in tokenizer(replies).input_ids],
        **columns,
    }
    trainer = Trainer(processing_class=tokenizer, eos_token_ids=[tokenizer.eos_token_id])
    sources, truths = columns.values()
    special = [[tokenizer.bos_token_id, *ids] for ids in call["completion_ids"]]
    thought = [
        f"<think>{reply[: LENGTH - len(answer)]}</think>{answer}"
        for reply, answer in zip(replies, map(answer_of, rows), strict=True)
    ]
    thinking = [[*ids, tokenizer.eos_token_id] for ids in tokenizer(thought).input_ids]
    return {
        "reward": rate(lambda: reward(**call)),
        "compute_score": rate(lambda: list(map(compute_score, sources, replies, truths))),
        "reward in a trainer": rate(lambda: reward(**call, log_metric=trainer.log_metric)),
        "with special tokens": rate(
            lambda: reward(**call | {"completion_ids": special}, log_metric=trainer.log_metric)
        ),
        "with special think tags": rate(
            lambda: reward(**call | {"completion_ids": thinking}, log_metric=trainer.log_metric)
        ),
    }


def main():
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    for dataset in LEVELS:
        found = rates(dataset, tokenizer)
        figures = "; ".join(f"{name} {value:,.0f}" for name, value in found.items())
        print(f"{dataset}: {figures}")


if __name__ == "__main__":
    main()
