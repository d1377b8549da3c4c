"""Time the solvers on the 1,034 programs that GPT-4 wrote for Logic-LM.

Run `python -m perf.programs` with LM_EVAL_LOGIC_RECORDED set to the recorded replies.
"""

import json
import os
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


def read_jobs(folder: Path, name: str) -> list[Job]:
    language, options, _ = SETS[name]
    with (folder / "programs" / f"{name}_gpt-4.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    return [
        (r["reply"], {"options": list(options), "answer": r["gold"]}, language) for r in records
    ]


def main() -> None:
    folder = os.environ.get("LM_EVAL_LOGIC_RECORDED")
    if not folder:
        sys.exit("Set LM_EVAL_LOGIC_RECORDED to the folder of recorded replies.")
    everything: list[Job] = []
    total = 0.0
    for name, (_, _, reference) in SETS.items():
        jobs = read_jobs(Path(folder), name)
        start = time.process_time()
        right = sum(bool(score_program(*job).right) for job in jobs)
        seconds = time.process_time() - start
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
