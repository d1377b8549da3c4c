"""CPU time to score the worst of the hostile replies, at two lengths."""

import time

from lm_eval_tasks.generators.mathgap import generate_problem
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.choice import read_choice
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.zebra import grade_grid
from lm_eval_tasks.solvers.zebra import Size
from tests.support.hostile import HOSTILE

PUZZLE, SUM = generate_puzzle(Size(6, 6)), generate_problem("comparison", 6)
READERS = {
    "grid": lambda reply: grade_grid(reply, PUZZLE),
    "choice": lambda reply: read_choice(reply, ["A) True", "B) False", "C) Unknown"]),
    "number": lambda reply: grade_number(reply, SUM),
}


def seconds(read, reply):
    start = time.process_time()
    read(reply)
    return time.process_time() - start


def main():
    for name, read in READERS.items():
        long, shape = max(
            (seconds(read, make(5_000_000)), shape) for shape, make in HOSTILE.items()
        )
        short = seconds(read, HOSTILE[shape](500_000))
        print(f"{name}: {long:.2f} s at 5 MB, {short:.2f} s at 0.5 MB (slowest shape: {shape})")


if __name__ == "__main__":
    main()
