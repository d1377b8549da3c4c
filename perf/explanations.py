"""Explain all official puzzles, time it, and have Z3 check each step from the English."""

import json
import os
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from lm_eval_tasks.benchmarks.zebra.official import ZebraLogic
from lm_eval_tasks.data import files
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size, read_puzzle
from lm_eval_tasks.solvers.zebra.explanation import explain
from lm_eval_tasks.solvers.zebra.wording import Narrator
from tests.support.zebra_solutions import Checker


def measure(title: str, texts: list[str]) -> list[float]:
    seconds, lengths, needless, untold, supposed = [], [], 0, 0, 0
    for puzzle in map(read_puzzle, texts):
        start = time.process_time()
        steps = list(explain(puzzle))
        told = Narrator(puzzle).solution(steps)
        seconds.append(time.process_time() - start)
        (checker := Checker(puzzle)).check(told)
        lengths.append(len(steps))
        needless += checker.needless
        supposed += sum(bool(step.supposed) for step in steps)
        untold += sum(bool(step.supposed) and not step.chain for step in steps)
    print(
        f"{title}: {len(texts):,} puzzles, {sum(lengths):,} steps (median {median(lengths):.0f}), "
        f"{supposed:,} suppositions, {untold} of them with no chain, {needless} steps with a "
        f"needless clue; median {1000 * median(seconds):.0f} ms, slowest {max(seconds):.2f} s",
        flush=True,
    )
    return seconds


def first_wrong_steps(path: Path) -> None:
    benchmark = ZebraLogic(Settings())
    problems, counts = {problem["id"]: problem for problem in benchmark.problems()}, Counter()
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        grade = benchmark.grade(problem := problems[row["id"]], row["reply"])
        if grade.outcome != "right" and grade.answer:
            step = benchmark.departure(problem, grade.answer)
            counts[step.needed if step else "none found"] += 1
    print(f"{path.stem}: {counts.total()} wrong grids, {dict(counts)}")


if __name__ == "__main__":
    large = measure("8x8", [generate_puzzle(Size(8, 8), index=at)["puzzle"] for at in range(100)])
    rows = files.read_rows("zebralogic/grid_mode.parquet")
    official = measure("official", [row["puzzle"] for row in rows])
    for path in sorted(Path(os.environ["LM_EVAL_LOGIC_RECORDED"], "zebralogic").glob("*.jsonl")):
        first_wrong_steps(path)
    sys.exit(median(official) > 0.1 or max(large) > 2)
