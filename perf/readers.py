"""CPU time to score ordinary replies of 2 KB, and the worst hostile ones at two lengths."""

import re
import time

from lm_eval_tasks.generators.mathgap import generate_problem
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.choice import grade_choice, read_choice
from lm_eval_tasks.scorers.mathgap import grade_number, grade_readings, read_number
from lm_eval_tasks.scorers.zebra import grade_grid
from lm_eval_tasks.solvers.zebra import Size
from tests.support.hostile import HOSTILE

PUZZLE, SUM = generate_puzzle(Size(6, 6)), generate_problem("comparison", 6)
READERS = {
    "grid": lambda reply: grade_grid(reply, PUZZLE),
    "choice": lambda reply: read_choice(reply, ["A) True", "B) False", "C) Unknown"]),
    "number": lambda reply: grade_number(reply, SUM),
}

LOADS = ["A) salt", "B) wool", "C) tin", "D) rope", "E) figs"]
WALK = "The wool is loaded before the tin, so the rope must be last.\n" * 20 + "".join(
    f"- **{load}:** This is not possible, because the second rule says that the figs are loaded "
    "right after the salt, and no day is left.\n"
    for load in LOADS
)


def chat_reply(problem):
    """A worked solution as a chat model lays it out."""
    steps = re.sub(r"(\d+ [+-] \d+) = (\d+)", r"\\( \1 \\) = **\2**", problem["reasoning_trace"])
    return "- " + steps.replace(". ", ".\n- ") + f"\n\n**Answer:** {problem['answer']}"


def ordinary():
    problem = generate_problem("nonlinear", 4)
    reply, choice = chat_reply(problem), {"options": LOADS, "answer": "B"}
    for name, read, text, given in (
        ("grade_choice, announced", grade_choice, WALK + "\n**Answer:** B", choice),
        ("grade_choice, concluded", grade_choice, WALK + "\nSo the one left is B) wool.", choice),
        ("grade_choice, no answer", grade_choice, WALK, choice),
        ("read_number", read_number, reply, problem),
        ("grade_readings", grade_readings, reply, problem),
        ("grade_number, right", grade_number, reply, problem),
        ("grade_number, wrong", grade_number, reply, {**problem, "answer": -1}),
    ):
        start = time.process_time()
        for _ in range(1000):
            read(text, given)
        rate = 1000 / (time.process_time() - start)
        print(f"{name}: {rate:,.0f} replies of {len(text) / 1000:.1f} KB a second")


def seconds(read, reply):
    start = time.process_time()
    read(reply)
    return time.process_time() - start


def main():
    ordinary()
    for name, read in READERS.items():
        long, shape = max(
            (seconds(read, make(5_000_000)), shape) for shape, make in HOSTILE.items()
        )
        short = seconds(read, HOSTILE[shape](500_000))
        print(f"{name}: {long:.2f} s at 5 MB, {short:.2f} s at 0.5 MB (slowest shape: {shape})")


if __name__ == "__main__":
    main()
