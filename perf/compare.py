"""Time and peak memory of `lm-eval-logic compare` on five runs, as the runs grow."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings

RUNS = 5
COUNTS = (100, 2500, 10_000)
TASK = "zebralogic_generated"
RECIPE = {"benchmark": TASK, "method": "single_turn"}
DATE = "2025-01-01T00-00-00"
REASONING = "The next clue rules out one more house. " * 25
COMMAND = "import sys; from lm_eval_tasks.cli.main import main; sys.exit(main())"


def write_runs(folder: Path, count: int) -> None:
    """In the harness's format: the official sizes in turn, with 40% to 80% of the replies right."""
    benchmark = build_method(RECIPE, Settings(count=count)).benchmark
    problems = benchmark.problems()
    config = {"metadata": {"version": 1, "recipe": RECIPE, "logic": {}}}
    counts = {"original": count, "effective": count}
    results = {"results": {}, "configs": {TASK: config}, "n-samples": {TASK: counts}}
    samples = []
    for run in range(RUNS):
        (own := folder / f"checkpoint-{run}").mkdir()
        (own / f"results_{DATE}.json").write_text(json.dumps(results))
        samples.append((own / f"samples_{TASK}_{DATE}.jsonl").open("w"))
    draws = random.Random(0)
    for index in range(count):
        problem = problems[index]
        right = benchmark.target(problem)
        wrong = right.replace("House 1", "House 0").replace("House 2", "House 1")
        wrong = wrong.replace("House 0", "House 2")
        arguments = {"gen_args_0": {"arg_0": benchmark.prompt(problem).text}}
        for run, file in enumerate(samples):
            reply = REASONING + (right if draws.random() < 0.4 + run / 10 else wrong)
            line = {"doc": problem, "arguments": arguments, "resps": [[reply]]}
            print(json.dumps(line), file=file)
    for file in samples:
        file.close()


def measure(folder: Path, output: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds with the workers', and the peak megabytes of one process."""
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, "compare", str(folder), "--output", str(output)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("compare failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6


def main() -> None:
    """`--page` writes the page, which adds Z3's conflicts on up to 1,000 puzzles."""
    name = "report.html" if "--page" in sys.argv else "report.json"
    print(f"{'runs x problems':<18}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{name + ' MB':>16}")
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as scratch:
            write_runs(Path(scratch), count)
            wall, cpu, peak = measure(Path(scratch), output := Path(scratch, name))
            size, shape = output.stat().st_size / 1e6, f"{RUNS} x {count:,}"
            print(f"{shape:<18}{wall:>8.1f}{cpu:>8.1f}{peak:>9.0f}{size:>16.2f}", flush=True)


if __name__ == "__main__":
    main()
