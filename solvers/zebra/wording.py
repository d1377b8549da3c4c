"""The steps of a solution in English."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lm_eval_tasks.solvers.zebra.deduction import Found, Step, houses_in
from lm_eval_tasks.solvers.zebra.puzzle import Puzzle


class Narrator:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        uses = Counter(value.casefold() for value in puzzle.values)
        self._names = [
            value if uses[value.casefold()] == 1 else f"{value} ({attribute.label})"
            for attribute in puzzle.attributes
            for value in attribute.values
        ]

    def solution(self, steps: Iterable[Step]) -> str:
        return "\n".join(f"Step {number}: {self.step(s)}" for number, s in enumerate(steps, 1))

    def step(self, step: Step) -> str:
        if step.fails:
            return f"But then {self._failure(step)}."
        if step.supposed is None:
            source = self.clues(step.clues) if step.clues else "elimination"
            source += " and elimination" * step.with_elimination
            return f"By {source}, {self._facts(step.found)}."
        value, house = step.supposed
        chain = " ".join(map(self.step, step.chain))
        chain = chain or f"Then every way to go on breaks one of {self.clues(step.clues)}."
        tried = self._facts({value: 1 << house})
        return f"Suppose that {tried}. {chain} So {self._facts(step.found)}."

    def clues(self, places: Sequence[int]) -> str:
        """By the numbers that the puzzle gives them, or else by their places."""
        lines = self._puzzle.clue_lines
        given = [re.match(r"\W*(?:clue )?(\d+)[.:)]", line, re.IGNORECASE) for line in lines]
        numbers = [n[1] for n in given if n]
        if not len(set(numbers)) == len(lines) > 0:
            numbers = [str(at + 1) for at in range(len(self._puzzle.clues))]
        return f"clue{'s' * (len(places) > 1)} {_listed([numbers[at] for at in places], 'and')}"

    def _facts(self, found: Found) -> str:
        return ", and ".join(
            f"{self._names[value]} is in house "
            + _listed([str(house + 1) for house in houses_in(houses)], "or")
            for value, houses in found.items()
        )

    def _failure(self, step: Step) -> str:
        if step.clues:
            return f"{self.clues(step.clues)} cannot hold"
        names = _listed([self._names[value] for value in step.found], "and")
        return f"{'too few houses are' if len(step.found) > 1 else 'no house is'} left for {names}"


def _listed(words: Sequence[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
