"""Solve a zebra puzzle in small steps, each from as few clues as can be found."""

from collections.abc import Iterator, Sequence

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.deduction import (
    Knowledge,
    Step,
    chain_to_contradiction,
    houses_in,
)
from lm_eval_tasks.solvers.zebra.puzzle import Puzzle
from lm_eval_tasks.solvers.zebra.sat import clue_clauses, grid_solver, literal, solve

MAX_WORK = 40_000_000
"""For one puzzle: the SAT solver's propagations, and a cell's worth for each call."""
SEEN_AT_ONCE = 2
"""A step from so many clues is stated outright. One from more is told as a supposition."""
_CANDIDATES = 6
_SEARCHES_FOR_FEWER = 60


class TooMuchWork(LogicError):
    pass


def explain(puzzle: Puzzle, work: int = MAX_WORK) -> Iterator[Step]:
    """Its steps, made on demand. The puzzle must have exactly one solution."""
    knowledge, clues, prover = Knowledge(puzzle), range(len(puzzle.clues)), None
    while True:
        for _, step in knowledge.moves(clues):
            if step.fails:
                raise LogicError("the puzzle has no solution")
            yield step
        if len(knowledge.placed) == len(knowledge.open):
            return
        prover = prover or _Prover(knowledge, work)
        knowledge.learn((step := prover.simplest_step()).found)
        yield step


class _Prover:
    """For where no single clue leads further. A switch turns each clue on."""

    def __init__(self, knowledge: Knowledge, work: int) -> None:
        self._knowledge, self._puzzle = knowledge, (puzzle := knowledge.puzzle)
        if len(solutions := solve(puzzle)) != 1:
            raise LogicError("only a puzzle with exactly one solution can be explained")
        self._solution, self._cells = solutions[0], len(knowledge.open) * puzzle.houses
        self._solver, self._work = grid_solver(puzzle.size), work
        for at, clue in enumerate(puzzle.clues):
            for clause in clue_clauses(clue, puzzle.houses):
                self._solver.add_clause([-self._switch(at), *clause])
        # Models then stay near the solution, and so break few clues.
        true = {self._literal(*placing) for placing in enumerate(self._solution)}
        self._solver.set_phases([n if n in true else -n for n in range(1, self._cells + 1)])

    def simplest_step(self) -> Step:
        open_, every = self._knowledge.open, range(len(self._puzzle.clues))
        wrong = []
        for value, houses in enumerate(open_):
            for house in range(self._puzzle.houses):
                if not houses >> house & 1:
                    self._solver.add_clause([-self._literal(value, house)])
                elif house != self._solution[value]:
                    wrong.append((value, house))
        switches = list(map(self._switch, every))
        quick = [w for w in wrong if not self._solver.propagate([self._literal(*w), *switches])[0]]
        cores = {tried: self._core(tried, every) or () for tried in quick or wrong[:_CANDIDATES]}

        def cost(tried: tuple[int, int]) -> tuple[bool, int]:
            """One house fewer of many seldom leads further."""
            size = len(cores[tried])
            return size > SEEN_AT_ONCE, size + 2 * open_[tried[0]].bit_count()

        cores = {t: self._irreducible(t, cores[t]) for t in sorted(cores, key=cost)[:_CANDIDATES]}
        steps = []
        for tried in sorted(cores, key=cost):
            steps.append(step := self._step(tried, self._fewest(tried, cores[tried])))
            if step.chain or not step.supposed:
                return step
        return steps[0]

    def _step(self, tried: tuple[int, int], clues: tuple[int, ...]) -> Step:
        open_ = self._knowledge.open
        if len(clues) > SEEN_AT_ONCE:
            found = {tried[0]: open_[tried[0]] & ~(1 << tried[1])}
            return Step(clues, found, tried, chain_to_contradiction(self._knowledge, tried, clues))
        value = tried[0]
        left = (h for h in houses_in(open_[value]) if self._core((value, h), clues) is None)
        cited = (self._puzzle.clues[at] for at in clues)
        named = any(value in (c.first, None if c.form.names_house else c.second) for c in cited)
        found = {value: sum(1 << house for house in left)}
        return Step(
            clues, found, with_elimination=len(clues) == 1 or (len(clues) > 1 and not named)
        )

    def _irreducible(self, tried: tuple[int, int], clues: tuple[int, ...]) -> tuple[int, ...]:
        for clue in clues:
            if (
                clue in clues
                and (core := self._core(tried, [c for c in clues if c != clue])) is not None
            ):
                clues = core
        return clues

    def _fewest(self, tried: tuple[int, int], clues: tuple[int, ...]) -> tuple[int, ...]:
        """Any set that is enough has one of the clues that a counterexample to a smaller breaks."""
        sets: list[tuple[int, ...]] = [()]
        for chosen in sets:
            if len(chosen) == len(clues) or sets.index(chosen) == _SEARCHES_FOR_FEWER:
                break
            if self._core(tried, chosen) is not None:
                return chosen
            model = self._solver.get_model()[: self._cells]
            placement = [(number - 1) % self._puzzle.houses for number in model if number > 0]
            broken = (at for at, clue in enumerate(self._puzzle.clues) if not clue.holds(placement))
            sets += [new for at in broken if (new := tuple(sorted((*chosen, at)))) not in sets]
        return clues

    def _core(self, tried: tuple[int, int], clues: Sequence[int]) -> tuple[int, ...] | None:
        """Those of the clues that rule it out. None if they allow it."""
        self._work -= self._cells
        left = self._work - self._solver.accum_stats()["propagations"]
        self._solver.prop_budget(max(1, left))
        allowed = self._solver.solve_limited([self._literal(*tried), *map(self._switch, clues)])
        if allowed is None or left < 0:
            raise TooMuchWork("the puzzle takes too much work to explain")
        if allowed:
            return None
        core = self._solver.get_core() or ()
        return tuple(sorted(n - self._switch(0) for n in core if n > self._cells))

    def _literal(self, value: int, house: int) -> int:
        return literal(value, house, self._puzzle.houses)

    def _switch(self, clue: int) -> int:
        return self._cells + 1 + clue
