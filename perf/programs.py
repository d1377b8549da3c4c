"""Time the solvers on the 1,034 programs that GPT-4 wrote for Logic-LM.

Run `python -m perf.programs [CHECKOUT]` with LM_EVAL_LOGIC_RECORDED set to the recorded replies.
With the folder of another checkout, it compares the two and fails if ours takes over 1.25 times as
long.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from loky import cpu_count

from lm_eval_tasks.scorers.programs import score_program, score_programs
from lm_eval_tasks.solvers.programs import Language

Job = tuple[str, dict[str, Any], Language]

# Each set's language and options, and the reference solver's CPU seconds on one AMD EPYC core.
SETS: dict[str, tuple[Language, str, int]] = {
    "folio": ("fol", "ABC", 71),
    "proofwriter": ("rules", "ABC", 9),
    "ar_lsat": ("constraints", "ABCDE", 61),
}
MOST_SLOWDOWN = 1.25


def read_jobs(folder: Path, name: str) -> list[Job]:
    language, options, _ = SETS[name]
    with (folder / "programs" / f"{name}_gpt-4.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    return [
        (r["reply"], {"options": list(options), "answer": r["gold"]}, language) for r in records
    ]


def seconds_in(checkout: Path) -> float:
    """In a fresh process, so that no line has been parsed before."""
    command = [sys.executable, __file__, "--seconds"]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    return float(subprocess.check_output(command, env=environment))


def compare(other: Path) -> None:
    checkouts = Path(__file__).parents[1], other
    runs = [[seconds_in(checkout) for checkout in checkouts] for _ in range(3)]
    ours, theirs = map(min, zip(*runs, strict=True))
    print(f"best of 3: {ours:.1f} CPU s against {theirs:.1f}, {ours / theirs:.2f} times as long")
    if ours > MOST_SLOWDOWN * theirs:
        sys.exit(f"That is over {MOST_SLOWDOWN} times as long.")


def time_jobs(jobs: list[Job]) -> tuple[int, float]:
    start = time.process_time()
    right = sum(bool(score_program(*job).right) for job in jobs)
    return right, time.process_time() - start


def main() -> None:
    folder = os.environ.get("LM_EVAL_LOGIC_RECORDED")
    if not folder:
        sys.exit("Set LM_EVAL_LOGIC_RECORDED to the folder of recorded replies.")
    if sys.argv[1:] == ["--seconds"]:
        print(sum(time_jobs(read_jobs(Path(folder), name))[1] for name in SETS))
    elif sys.argv[1:]:
        compare(Path(sys.argv[1]))
    else:
        report(Path(folder))


def report(folder: Path) -> None:
    everything: list[Job] = []
    total = 0.0
    for name, (_, _, reference) in SETS.items():
        jobs = read_jobs(folder, name)
        right, seconds = time_jobs(jobs)
        print(f"{name}: {right} of {len(jobs)} right, {seconds:.1f} CPU s (reference {reference})")
        everything += jobs
        total += seconds
    reference = sum(seconds for _, _, seconds in SETS.values())
    print(
        f"{len(everything)} programs: {total:.1f} CPU s "
        f"(reference {reference}, {reference / total:.0f} times as long)"
    )
    began = time.perf_counter()
    score_programs(everything)
    wall = time.perf_counter() - began
    print(f"over {cpu_count()} cores, with starting the workers: {wall:.1f} s of wall time")


if __name__ == "__main__":
    main()
