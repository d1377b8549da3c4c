"""The memory that a whole best-of-N run takes, over the UTF-8 size of its 100 KB replies."""

import logging
import resource
import subprocess
import sys
import tempfile

from lm_eval.loggers import EvaluationTracker

from tests.support.runs import run
from tests.support.servers import model_server

PROBLEMS, SAMPLES, BYTES = 40, 32, 100_000
MOST = 2.5
# What a reply starts with, and what fills it.
KINDS = {
    "ASCII": ("", "By the next clue. "),
    "one arrow": ("→", "By the next clue. "),
    "one emoji": ("🙂", "By the next clue. "),
    "Russian with emoji": ("", "По следующей подсказке 🙂. "),
    "Chinese with emoji": ("", "根据下一条线索🙂。"),
    "only emoji": ("", "🙂"),
}


def peak():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def measure(kind):
    start, filling = KINDS[kind]
    reply = start + filling * (BYTES // len(filling.encode()))
    with (
        model_server(lambda payload: f"{payload['seed']} {reply}") as server,
        tempfile.TemporaryDirectory() as folder,
    ):

        def evaluate(problems, samples):
            tracker, task = EvaluationTracker(output_path=folder), "zebralogic_generated_bon"
            output = run(
                "local-chat-completions",
                task,
                {"samples": samples, "journal": folder},
                model_args=server.chat | {"num_concurrent": 32},
                apply_chat_template=True,
                limit=problems,
                evaluation_tracker=tracker,
            ).output
            logged = output.pop("samples")
            tracker.save_results_aggregated(results=output, samples=logged)
            tracker.save_results_samples(task_name=task, samples=logged[task])

        evaluate(1, 1)
        before = peak()
        evaluate(PROBLEMS, SAMPLES)
    size = PROBLEMS * SAMPLES * len(reply.encode())
    ratio = (peak() - before) / size
    print(f"{kind}: {ratio:.2f} times {size / 1e6:.0f} MB")
    return ratio


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if sys.argv[1:]:
        sys.exit(measure(sys.argv[1]) > MOST)
    else:
        for kind in KINDS:  # each in a process of its own, since a peak never falls
            subprocess.run([sys.executable, "-m", "perf.memory", kind], check=True)
