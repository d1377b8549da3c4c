"""Zebra puzzles on python-sat: one Boolean for each value in each house."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from pysat.solvers import Solver

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS, Clue, Form, Puzzle, Size

MAX_CONFLICTS = 1_000_000


def solve(puzzle: Puzzle) -> list[tuple[int, ...]]:
    """Up to two solutions, each the house of every value. Exactly one means proved unique."""
    houses = puzzle.houses
    solutions: list[tuple[int, ...]] = []
    with grid_solver(puzzle.size) as solver:
        for clue in puzzle.clues:
            solver.append_formula(list(clue_clauses(clue, houses)))
        while len(solutions) < 2 and _satisfiable(solver):
            chosen = [literal for literal in solver.get_model() if literal > 0]
            solutions.append(tuple((literal - 1) % houses for literal in chosen))
            solver.add_clause([-literal for literal in chosen])
    return solutions


def _satisfiable(solver: Solver) -> bool:
    solver.conf_budget(MAX_CONFLICTS)
    result: bool | None = solver.solve_limited()
    if result is None:
        raise LogicError(f"the puzzle is still undecided after {MAX_CONFLICTS:,} conflicts")
    return result


def literal(value: int, house: int, houses: int) -> int:
    return value * houses + house + 1


def grid_solver(size: Size) -> Solver:
    """A solver that knows only that each attribute's values fill the houses one to one."""
    return Solver(name="minisat22", bootstrap_with=_grid_clauses(size))


def clue_clauses(clue: Clue, houses: int) -> Iterator[list[int]]:
    first = literal(clue.first, 0, houses)
    if clue.form.names_house:
        yield [first + clue.second if clue.form is Form.AT else -(first + clue.second)]
        return
    second = literal(clue.second, 0, houses)
    for house, (forwards, backwards) in enumerate(_partners(clue.form, houses)):
        yield [-(first + house), *[second + other for other in forwards]]
        yield [-(second + house), *[first + other for other in backwards]]


@cache
def _partners(form: Form, houses: int) -> list[tuple[list[int], list[int]]]:
    """For each house, where the second value may be if the first is there, and the reverse."""
    holds, row = RELATIONS[form], range(houses)
    return [([b for b in row if holds(a, b)], [b for b in row if holds(b, a)]) for a in row]


@cache
def _grid_clauses(size: Size) -> list[list[int]]:
    houses, row = size.houses, range(size.houses)
    clauses = []
    for base in range(0, houses * size.attributes, houses):
        for fixed in row:
            for one_of in (
                [literal(base + fixed, house, houses) for house in row],
                [literal(base + value, fixed, houses) for value in row],
            ):
                clauses.append(one_of)
                clauses.extend([-a, -b] for a, b in combinations(one_of, 2))
    return clauses
