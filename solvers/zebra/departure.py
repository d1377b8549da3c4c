"""The first step of our solution that a wrong grid contradicts.

That is where the answer leaves our deduction. It says nothing of how the model reasoned.
"""

from collections.abc import Collection
from typing import NamedTuple

from lm_eval_tasks.solvers.zebra.deduction import Step
from lm_eval_tasks.solvers.zebra.explanation import explain
from lm_eval_tasks.solvers.zebra.puzzle import Puzzle
from lm_eval_tasks.solvers.zebra.wording import Narrator

NEEDS = ("one clue", "several clues", "a supposition", "no clue")


class Departure(NamedTuple):
    number: int
    """Of the step, from 1."""
    needed: str
    """One of NEEDS. A step with no clue is broken only by a blank, or a value given twice."""
    text: str
    clues: tuple[str, ...]


def first_wrong_step(puzzle: Puzzle, given: Collection[tuple[int, int]]) -> Departure | None:
    """`given` has the value and the house of each cell. None if the grid is the solution."""
    houses = [0] * len(puzzle.values)
    for value, house in given:
        houses[value] |= 1 << house
    for number, step in enumerate(explain(puzzle), 1):
        if any(
            houses[value] & ~left or (left.bit_count() == 1 and not houses[value])
            for value, left in step.found.items()
        ):
            lines = tuple(puzzle.clue_lines[at] for at in step.clues if puzzle.clue_lines)
            return Departure(number, _needed(step), Narrator(puzzle).step(step), lines)
    return None


def _needed(step: Step) -> str:
    return NEEDS[2] if step.supposed else NEEDS[min(len(step.clues), 2) - 1]
