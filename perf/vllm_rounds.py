"""Time a task of several rounds on a real vLLM engine, here and in another checkout.

Run `python -m perf.vllm_rounds CHECKOUT [MODEL_ARGS]` where vLLM is installed. Each run has an
engine of its own, whose start is not counted.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL_ARGS = "pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32,max_model_len=4096"
TASK = "zebralogic_generated_self_verify"
SETTINGS = {"sizes": ["2x2"], "count": 12, "rounds": 2}
TOKENS, RUNS = 128, 2


def measure(model_args, output):
    from lm_eval import simple_evaluate
    from lm_eval.models.vllm_causallms import VLLM
    from lm_eval.tasks import TaskManager

    from lm_eval_tasks import __version__

    model = VLLM.create_from_arg_string(model_args, {"batch_size": "auto"})
    manager = TaskManager(include_defaults=False, metadata={"logic": SETTINGS})
    options = {"apply_chat_template": True, "gen_kwargs": {"max_gen_toks": TOKENS}}
    start = time.perf_counter()
    done = simple_evaluate(model, tasks=[TASK], task_manager=manager, **options)
    seconds = time.perf_counter() - start
    transcripts = [json.loads(sample["resps"][0][0]) for sample in done["samples"][TASK]]
    replies = [turn["reply"] for transcript in transcripts for turn in transcript["turns"]]
    output.write_text(json.dumps({"version": __version__, "seconds": seconds, "replies": replies}))


def run_in(checkout, model_args):
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "run.json"
        command = [sys.executable, __file__, "--measure", model_args, output]
        subprocess.run(command, env=environment, check=True)
        return json.loads(output.read_text())


def compare(other, model_args=MODEL_ARGS):
    checkouts = Path(__file__).parents[1], Path(other)
    rounds = [[run_in(checkout, model_args) for checkout in checkouts] for _ in range(RUNS)]
    best = []
    for runs in zip(*rounds, strict=True):
        best.append(min(run["seconds"] for run in runs))
        times = " and ".join(f"{run['seconds']:.1f}" for run in runs)
        print(f"version {runs[0]['version']}: {len(runs[0]['replies'])} replies in {times} s")
    ours, theirs = (run["replies"] for run in rounds[0])
    same = sum(map(str.__eq__, ours, theirs))
    print(f"best of {RUNS}: {best[0] / best[1]:.2f} times as long; {same} replies are the same")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", model_args, output]:
            measure(model_args, Path(output))
        case []:
            print(__doc__)
        case arguments:
            compare(*arguments)
