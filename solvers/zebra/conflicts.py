"""The ZebraLogic paper's measure of difficulty: the conflicts that Z3 meets on a puzzle."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import z3

from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS, Puzzle


class _Search(NamedTuple):
    conflicts: int
    finished: bool
    work: int
    """In Z3's own steps, with that of the searches before it."""


def count_conflicts(puzzle: Puzzle, *, runs: int = 32) -> float:
    """The mean over `runs` seeded searches, with an integer house number for each value."""
    return fmean(search.conflicts for search in _searches(puzzle, runs, limit=0))


def estimate_conflicts(
    puzzle: Puzzle, *, runs: int = 8, enough: int = 100_000, limit: int = 500_000
) -> float | None:
    """With no new search after `enough` work. None if one search takes more than `limit`."""
    counts = []
    for search in _searches(puzzle, runs, limit):
        if not search.finished:
            return None
        counts.append(search.conflicts)
        if search.work >= enough:
            break
    return fmean(counts)


def _searches(puzzle: Puzzle, runs: int, limit: int) -> Iterator[_Search]:
    context = z3.Context()
    houses = puzzle.houses
    house_of = [z3.Int(f"v{value}", context) for value in range(len(puzzle.values))]
    facts = [z3.And(house >= 1, house <= houses) for house in house_of]
    facts += [z3.Distinct(house_of[at : at + houses]) for at in range(0, len(house_of), houses)]
    for form, first, second in puzzle.clues:
        other = second + 1 if form.names_house else house_of[second]
        facts.append(RELATIONS[form](house_of[first], other))
    formula = z3.And(facts)

    for seed in range(runs):
        solver = z3.SimpleSolver(ctx=context)
        solver.set(random_seed=seed, rlimit=limit)  # 0 is no limit
        solver.set(ctrl_c=False)  # Z3 would swallow it, and report an unfinished search
        solver.add(formula)
        finished = solver.check() != z3.unknown
        counts = solver.statistics()
        yield _Search(getattr(counts, "conflicts", 0), finished, getattr(counts, "rlimit_count", 0))
