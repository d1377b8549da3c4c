"""Time and peak memory to score the logged samples of 1,000 puzzles."""

import json
import random
import resource
import sys
import time

from lm_eval_tasks.methods.transcript import write_transcript
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.settings import Settings

RECIPE = {"benchmark": "zebralogic_generated", "method": "best_of_n"}


def reply(problem, chance):
    """Two kilobytes of reasoning and a grid, which half the time has one column shuffled."""
    header, rows = problem["solution"]["header"], problem["solution"]["rows"]
    columns = [list(column) for column in zip(*rows, strict=True)][1:]
    if chance.random() < 0.5:
        chance.shuffle(chance.choice(columns))
    grid = write_grid(list(zip(*columns, strict=True)), header[1:])
    return json.dumps({"reasoning": "By the next clue. " * 110, "solution": grid})


def main():
    chance = random.Random(0)
    problems = list(build_method(RECIPE, Settings()).benchmark.problems())
    for samples in (8, 32, 128):
        method = build_method(RECIPE, Settings(samples=samples))
        logged = [
            write_transcript(samples=[reply(p, chance) for _ in range(samples)]) for p in problems
        ]
        start = time.process_time()
        for problem, response in zip(problems, logged, strict=True):
            method.grade(problem, response)
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e3
        )
        print(
            f"{samples} samples: {seconds:.1f} CPU s, {1000 * seconds / samples:.0f} µs a sample, "
            f"peak {peak:.0f} MB with {sum(map(len, logged)) / 1e6:.0f} MB of replies"
        )


if __name__ == "__main__":
    main()
