"""A scripted model for the solver loops on generated puzzles."""

import re

from lm_eval_tasks.solvers.zebra import read_puzzle
from tests.solvers.programs.writing import zebra
from tests.support.runs import grid_reply, puzzle_with_id


def program(identifier, kind):
    """A program for a puzzle that is `good`, `broken`, `loose`, `clashing` or `mirrored`."""
    puzzle = read_puzzle(puzzle_with_id(identifier)["puzzle"])
    text = zebra(puzzle)
    if kind == "mirrored":  # it has one solution, but the wrong one
        text = re.sub(r"house\(\w+\)", rf"({puzzle.houses + 1} - \g<0>)", text)
    lines = text.split("\n")
    changed = {
        "broken": [*lines, "house(Nobody) == 1"],
        "loose": [*lines[1:], "1 == 1"],
        "clashing": [*lines, f"Not({lines[0]})"],
    }
    return "\n".join(["# Constraints", *changed.get(kind, lines)])


def step_of(prompt):
    if "Which program is more faithful" in prompt:
        return "judge"
    if "Corrected Program:" in prompt or "Current program:" in prompt:
        return "refine"
    return "formulate" if "Translate the clues" in prompt else "backup"


def loop_reply(identifier, prompt, *, first, then, judge="good"):
    """Write a `first` program, revise it to a `then` one, and as judge prefer the `judge` one."""
    step = step_of(prompt)
    if step == "backup":
        return grid_reply(puzzle_with_id(identifier))
    if step != "judge":
        return program(identifier, first if step == "formulate" else then)
    if judge in ("unreadable", "tie"):
        return "Hard to say." if judge == "unreadable" else "Answer: C"
    shown_first = re.search(r"Program A:\n(.*?)\n\nProgram B:", prompt, re.DOTALL)[1]
    return "Answer: A" if shown_first == program(identifier, judge) else "Answer: B"


def looper(**kinds):
    return lambda request: loop_reply(request.doc["id"], request.args[0], **kinds)
