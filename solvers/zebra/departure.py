"""The first step of our solution that a wrong grid contradicts.

That is where the answer leaves our deduction. It says nothing of how the model reasoned.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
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
    """`given` has the value and the house of each cell.

    None if the grid is the solution, or if the steps have ended in an error for an earlier grid.
    """
    houses = [0] * len(puzzle.values)
    for value, house in given:
        houses[value] |= 1 << house
    for number, step in enumerate(_steps_of(puzzle), 1):
        if any(
            houses[value] & ~left or (left.bit_count() == 1 and not houses[value])
            for value, left in step.found.items()
        ):
            lines = tuple(puzzle.clue_lines[at] for at in step.clues if puzzle.clue_lines)
            return Departure(number, _needed(step), Narrator(puzzle).step(step), lines)
    return None


class _Steps:
    """Worked out only as far as some grid has needed them."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._known: list[Step] = []
        self._more = explain(puzzle)

    def __iter__(self) -> Iterator[Step]:
        yield from self._known
        for step in self._more:  # after too much work it yields no more
            self._known.append(step)
            yield step


_steps_of = lru_cache(maxsize=4)(_Steps)


def _needed(step: Step) -> str:
    return NEEDS[2] if step.supposed else NEEDS[min(len(step.clues), 2) - 1]
