"""A scripted model for the solver loops on generated puzzles."""

import re

from lm_eval_tasks.solvers.zebra import Form, read_puzzle
from tests.support.runs import grid_reply, puzzle_with_id

CONSTRAINTS = {
    Form.SAME: "{} == {}",
    Form.AT: "{} == {}",
    Form.NOT_AT: "{} != {}",
    Form.DIRECTLY_LEFT: "{} + 1 == {}",
    Form.LEFT: "{} < {}",
    Form.RIGHT: "{} > {}",
    Form.NEXT_TO: "Abs({} - {}) == 1",
    Form.ONE_BETWEEN: "Abs({} - {}) == 2",
    Form.TWO_BETWEEN: "Abs({} - {}) == 3",
}


def program(identifier, kind):
    """A program for a puzzle that is `good`, `broken`, `loose`, `clashing` or `mirrored`."""
    puzzle = read_puzzle(puzzle_with_id(identifier)["puzzle"])
    terms = [f"house({value})" for value in puzzle.values]
    if kind == "mirrored":  # it has one solution, but the wrong one
        terms = [f"({puzzle.houses + 1} - {term})" for term in terms]
    lines = [
        CONSTRAINTS[form].format(terms[first], second + 1 if form.names_house else terms[second])
        for form, first, second in puzzle.clues
    ]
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
