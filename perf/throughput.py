"""Requests per second against a loopback server with fixed latency and 32 connections."""

import logging
import os
import tempfile
import time
from statistics import median

os.environ["TQDM_DISABLE"] = "1"

from datasets import Dataset
from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

from tests.support.runs import run
from tests.support.servers import model_server

LATENCY = 0.5


def timed(evaluate, options):
    start = time.perf_counter()
    evaluate(**options)
    return time.perf_counter() - start


def main():
    logging.disable(logging.WARNING)
    samples = run(lambda _: "", "zebralogic_generated").samples
    prompts = Dataset.from_dict({"text": [sample["arguments"][0][0] for sample in samples]})

    def plain(**options):
        task = {
            "task": "plain",
            "custom_dataset": lambda **_: {"test": prompts},
            "test_split": "test",
            "doc_to_text": "text",
            "doc_to_target": "none",
            "generation_kwargs": {"until": ["<|endoftext|>"], "max_gen_toks": 4096},
        }
        manager = TaskManager(include_defaults=False)
        simple_evaluate(
            model="local-chat-completions", tasks=[task], task_manager=manager, **options
        )

    def journalled(**options):
        with tempfile.TemporaryDirectory() as folder:
            run("local-chat-completions", "zebralogic_generated", {"journal": folder}, **options)

    arrivals = []

    def answer(_):
        arrivals.append(time.perf_counter())
        time.sleep(LATENCY)
        return "Let me think. " * 150

    with model_server(answer) as server:
        options = {"model_args": server.chat | {"num_concurrent": 32}, "apply_chat_template": True}
        for name, evaluate in (("plain harness task", plain), ("driver with journal", journalled)):
            rates, totals = [], []
            for _ in range(3):
                arrivals.clear()
                totals.append(timed(evaluate, options))
                rates.append(len(arrivals) / (arrivals[-1] + LATENCY - arrivals[0]))
            print(
                f"{name}: {median(rates):.1f} requests/s from first request to last reply; "
                f"whole run of {len(arrivals):,} problems {median(totals):.1f} s"
            )


if __name__ == "__main__":
    main()
