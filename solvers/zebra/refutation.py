"""Which clues keep a value out of a house, given what is known. A switch turns each clue on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.deduction import Knowledge, Placing
from lm_eval_tasks.solvers.zebra.sat import clue_clauses, grid_solver, literal, solve

Clues = tuple[int, ...]
_SEARCHES_FOR_FEWER = 60


class TooMuchWork(LogicError):
    pass


class _Counterexample(NamedTuple):
    """A wrong grid. Whatever rules out one of its placings needs a clue that it breaks."""

    wrong: set[Placing]
    broken: set[int]


class Refuter:
    def __init__(self, knowledge: Knowledge, work: int) -> None:
        self._knowledge, self._puzzle = knowledge, (puzzle := knowledge.puzzle)
        if len(solutions := solve(puzzle)) != 1:
            raise LogicError("only a puzzle with exactly one solution can be explained")
        self._solution, self._cells = solutions[0], len(knowledge.open) * puzzle.houses
        self._solver, self._work = grid_solver(puzzle.size), work
        self._first_switch = self._cells + 1
        for switch, clue in enumerate(puzzle.clues, self._first_switch):
            for clause in clue_clauses(clue, puzzle.houses):
                self._solver.add_clause([-switch, *clause])
        self._wrong = {
            self._literal((value, house)): (value, house)
            for value, right in enumerate(self._solution)
            for house in range(puzzle.houses)
            if house != right
        }
        # Models then stay near the solution, and so break few clues.
        self._solver.set_phases([-n if n in self._wrong else n for n in range(1, self._cells + 1)])
        self._counterexamples: dict[Placing, list[_Counterexample]] = defaultdict(list)
        self._failing: set[Placing] = set()

    def still_open(self) -> list[Placing]:
        """The wrong placings that no step has ruled out. Call it whenever more is known."""
        closed = set()
        for number, (value, house) in list(self._wrong.items()):
            if not self._knowledge.open[value] >> house & 1:
                self._solver.add_clause([-number])
                closed.add(self._wrong.pop(number))
        for known in self._counterexamples.values():
            known[:] = [found for found in known if found.wrong.isdisjoint(closed)]
        return list(self._wrong.values())

    def failing_at_once(self, placings: list[Placing], clues: Iterable[int]) -> list[Placing]:
        """Those that the clues rule out with no search. Knowing more never takes that back."""
        switches = self._switches(clues)
        for tried in [p for p in placings if p not in self._failing]:
            if not self._solver.propagate([self._literal(tried), *switches])[0]:
                self._failing.add(tried)
        return [tried for tried in placings if tried in self._failing]

    def core(self, tried: Placing, clues: Iterable[int]) -> Clues | None:
        """Those of the clues that rule it out. None if they allow it."""
        self._work -= self._cells
        left = self._work - self._solver.accum_stats()["propagations"]
        self._solver.prop_budget(max(1, left))
        allowed = self._solver.solve_limited([self._literal(tried), *self._switches(clues)])
        if allowed is None or left < 0:
            raise TooMuchWork("the puzzle takes too much work to explain")
        if allowed:
            return None
        core = self._solver.get_core() or ()
        return tuple(sorted(n - self._first_switch for n in core if n > self._cells))

    def irreducible(self, tried: Placing, clues: Clues) -> Clues:
        for clue in clues:
            if clue in clues:
                found = self._attempt(tried, tuple(c for c in clues if c != clue))
                clues = clues if isinstance(found, _Counterexample) else found
        return clues

    def fewest(self, tried: Placing, clues: Clues) -> Clues:
        """Grow sets from nothing, each by a clue that a counterexample to it breaks."""
        sets: list[Clues] = [()]
        for searches, chosen in enumerate(sets):
            if len(chosen) == len(clues) or searches == _SEARCHES_FOR_FEWER:
                break
            if not isinstance(found := self._attempt(tried, chosen), _Counterexample):
                return chosen
            if len(sets) < _SEARCHES_FOR_FEWER:
                sets += sorted({tuple(sorted((*chosen, c))) for c in found.broken} - set(sets))
        return clues

    def _attempt(self, tried: Placing, clues: Clues) -> Clues | _Counterexample:
        """Most attempts fail, and an earlier counterexample usually shows it without the solver."""
        for found in self._counterexamples[tried]:
            if found.broken.isdisjoint(clues):
                return found
        if (core := self.core(tried, clues)) is not None:
            return core
        found = self._last_model()
        for placing in found.wrong:
            self._counterexamples[placing].append(found)
        return found

    def _last_model(self) -> _Counterexample:
        wrong = {self._wrong[n] for n in self._wrong.keys() & self._solver.get_model()}
        placement, clues = list(self._solution), self._puzzle.clues
        for value, house in wrong:
            placement[value] = house
        touched = {at for value, _ in wrong for at in self._knowledge.clues_about[value]}
        return _Counterexample(wrong, {at for at in touched if not clues[at].holds(placement)})

    def _literal(self, placing: Placing) -> int:
        return literal(*placing, self._puzzle.houses)

    def _switches(self, clues: Iterable[int]) -> list[int]:
        return [self._first_switch + clue for clue in clues]
