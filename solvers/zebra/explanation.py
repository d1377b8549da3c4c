"""Solve a zebra puzzle in small steps, each from as few clues as can be found."""

from collections.abc import Iterator

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.deduction import (
    Knowledge,
    Placing,
    Step,
    chain_to_contradiction,
    houses_in,
)
from lm_eval_tasks.solvers.zebra.puzzle import Puzzle
from lm_eval_tasks.solvers.zebra.refutation import Clues, Refuter

MAX_WORK = 40_000_000
"""For one puzzle: the SAT solver's propagations, and a cell's worth for each call."""
SEEN_AT_ONCE = 2
"""A step from so many clues is stated outright. One from more is told as a supposition."""
_CANDIDATES = 6


def explain(puzzle: Puzzle, work: int = MAX_WORK) -> Iterator[Step]:
    """Its steps, made on demand. The puzzle must have exactly one solution."""
    knowledge, clues, refuter = Knowledge(puzzle), range(len(puzzle.clues)), None
    while True:
        for _, step in knowledge.moves(clues):
            if step.fails:
                raise LogicError("the puzzle has no solution")
            yield step
        if len(knowledge.placed) == len(knowledge.open):
            return
        refuter = refuter or Refuter(knowledge, work)
        knowledge.learn((step := _simplest_step(knowledge, refuter)).found)
        yield step


def _simplest_step(knowledge: Knowledge, refuter: Refuter) -> Step:
    """For where no single clue leads further."""
    wrong = refuter.still_open()
    useful = sorted({at for value, _ in wrong for at in knowledge.clues_about[value]})
    quick = refuter.failing_at_once(wrong, useful)
    cores = {tried: refuter.core(tried, useful) or () for tried in quick or wrong[:_CANDIDATES]}

    def cost(tried: Placing) -> tuple[bool, int]:
        """One house fewer of many seldom leads further."""
        size = len(cores[tried])
        return size > SEEN_AT_ONCE, size + 2 * knowledge.open[tried[0]].bit_count()

    cores = {t: refuter.irreducible(t, cores[t]) for t in sorted(cores, key=cost)[:_CANDIDATES]}
    steps = []
    for tried in sorted(cores, key=cost):
        clues = refuter.fewest(tried, cores[tried])
        if len(clues) <= SEEN_AT_ONCE:
            return _outright(knowledge, refuter, tried[0], clues)
        found = {tried[0]: knowledge.open[tried[0]] & ~(1 << tried[1])}
        steps.append(Step(clues, found, tried, chain_to_contradiction(knowledge, tried, clues)))
        if steps[-1].chain:
            return steps[-1]
    return steps[0]


def _outright(knowledge: Knowledge, refuter: Refuter, value: int, clues: Clues) -> Step:
    left = (h for h in houses_in(knowledge.open[value]) if refuter.core((value, h), clues) is None)
    named = not knowledge.clues_about[value].isdisjoint(clues)
    found = {value: sum(1 << house for house in left)}
    return Step(clues, found, with_elimination=len(clues) == 1 or (len(clues) > 1 and not named))
