"""What follows in a zebra puzzle from one clue at a time, or from none.

The houses that are still open to a value are an integer, with a bit for each.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS, Form, Puzzle

Placing = tuple[int, int]
"""A value and a house."""
Found = Mapping[int, int]
"""For some values, the houses that are left to them. None are left in a contradiction."""


class Step(NamedTuple):
    clues: tuple[int, ...]
    """By their places, from 0. With none, it is an elimination."""
    found: Found
    supposed: Placing | None = None
    """What it tries out, and finds impossible."""
    chain: Sequence["Step"] = ()
    """From what is supposed to a contradiction. Empty if that takes further cases."""
    with_elimination: bool = False
    """Its one clue forces it only because no two values of a kind share a house."""

    @property
    def fails(self) -> bool:
        return not all(self.found.values())


class Knowledge:
    """A move is a clue's place, or `~n` for an elimination among the values of attribute `n`."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.open = [(1 << puzzle.houses) - 1] * (puzzle.houses * len(puzzle.attributes))
        self.placed: set[int] = set()
        """Those whose house some step has stated. That it is then taken goes without saying."""
        self.clues_about: list[set[int]] = [set() for _ in self.open]
        for at, (form, first, second) in enumerate(puzzle.clues):
            for value in (first,) if form.names_house else (first, second):
                self.clues_about[value].add(at)
        self._steps: dict[int, Step] = {}
        """What each move gives, until more is known of its values."""

    def supposing(self, value: int, house: int) -> "Knowledge":
        other = copy(self)
        other.open, other.placed, other._steps = self.open[:], set(self.placed), dict(self._steps)
        other.learn({value: 1 << house})
        return other

    def learn(self, found: Found) -> None:
        for value, houses in found.items():
            attribute = value // self.puzzle.houses
            self._steps.pop(~attribute, None)
            self._keep(value, houses)
            if houses.bit_count() == 1:
                self.placed.add(value)
                for other in self._values(attribute):
                    if other != value:
                        self._keep(other, ~houses)

    def moves(self, clues: Sequence[int]) -> Iterator[tuple[int, Step]]:
        """Make the simplest move, for as long as there is one and no contradiction."""
        while best := self._best(range(-len(self.puzzle.attributes), 0)) or self._best(clues):
            self.learn(best[1].found)
            yield best
            if best[1].fails:
                return

    def step(self, move: int) -> Step:
        if (step := self._steps.get(move)) is None:
            if move < 0:
                step = Step((), self._eliminated(self._values(~move)))
            else:
                step = Step((move,), self._narrowed(move))
            self._steps[move] = step
        return step

    def _keep(self, value: int, houses: int) -> None:
        if self.open[value] & ~houses:
            self.open[value] &= houses
            for clue in self.clues_about[value]:
                self._steps.pop(clue, None)

    def _best(self, moves: Sequence[int]) -> tuple[int, Step] | None:
        """A contradiction, or else what leaves the fewest houses to some value."""
        steps = [(move, step) for move in moves if (step := self.step(move)).found]
        return min(
            steps, key=lambda one: min(map(int.bit_count, one[1].found.values())), default=None
        )

    def _narrowed(self, clue: int) -> Found:
        form, first, second = self.puzzle.clues[clue]
        houses, open_ = self.puzzle.houses, self.open
        others = 1 << second if form.names_house else open_[second]
        left = {first: open_[first] & _reach(form, houses, others, False)}
        if not form.names_house:
            left[second] = others & _reach(form, houses, left[first], True)
        return {value: own for value, own in left.items() if own != open_[value]}

    def _eliminated(self, values: range) -> Found:
        left = {value: self.open[value] for value in values}
        if lost := [value for value, houses in left.items() if not houses]:
            return {lost[0]: 0}
        left = {value: houses for value, houses in left.items() if value not in self.placed}
        once = twice = 0
        for houses in left.values():
            once, twice = once | houses, twice | (once & houses)
        if once.bit_count() < len(left):
            return dict.fromkeys(left, 0)
        for value, houses in left.items():
            if (only := houses if houses.bit_count() == 1 else houses & ~twice).bit_count() == 1:
                return {value: only}
        for taken in left.values():  # as many values as houses, which they then fill
            others = {value: houses for value, houses in left.items() if houses & ~taken}
            if len(left) - len(others) == taken.bit_count() and (
                found := {value: own & ~taken for value, own in others.items() if own & taken}
            ):
                return found
        return {}

    def _values(self, attribute: int) -> range:
        return range(attribute * self.puzzle.houses, (attribute + 1) * self.puzzle.houses)


def houses_in(houses: int) -> list[int]:
    return [house for house in range(houses.bit_length()) if houses >> house & 1]


def chain_to_contradiction(start: Knowledge, tried: Placing, clues: Sequence[int]) -> list[Step]:
    """With no needless move. Empty if these clues, taken one at a time, lead to none."""

    def replayed(moves: Sequence[int]) -> list[Step]:
        knowledge, steps = start.supposing(*tried), []
        for move in moves:
            if (step := knowledge.step(move)).found:
                knowledge.learn(step.found)
                steps.append(step)
                if step.fails:
                    return steps
        return []

    moves = [move for move, _ in start.supposing(*tried).moves(clues)]
    if not replayed(moves):
        return []
    for at in reversed(range(len(moves))):
        if replayed(fewer := moves[:at] + moves[at + 1 :]):
            moves = fewer
    return replayed(moves)


@cache
def _reach(form: Form, houses: int, others: int, forwards: bool) -> int:
    """The houses that a clue leaves to one side, given those of the other."""
    holds = RELATIONS[form]
    return sum(
        1 << house
        for house in range(houses)
        if any(holds(o, house) if forwards else holds(house, o) for o in houses_in(others))
    )
