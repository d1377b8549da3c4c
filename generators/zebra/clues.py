"""Choose a set of clues that pins down a solution and has none to spare."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, islice

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.solvers.zebra import sat
from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS, Clue, Form, Size

# How often each form is drawn, in the order of Form, by number of houses. Fitted so that the clues
# which survive match the official set's shares; larger puzzles use the last row.
WEIGHTS = {
    2: (465, 178, 149, 65, 44, 41, 57, 0, 0),
    3: (385, 225, 134, 71, 61, 63, 45, 15, 0),
    4: (345, 268, 105, 61, 75, 77, 48, 16, 8),
    5: (277, 338, 88, 62, 86, 80, 33, 20, 13),
    6: (230, 361, 81, 59, 106, 85, 32, 27, 16),
}


def minimal_clues(size: Size, solution: Sequence[int], draws: Draws) -> list[Clue]:
    """Draw true clues until the solution is unique, then drop the spare ones, latest first.

    The result rests only on whether each query is satisfiable, never on how the solver searched.
    """
    houses = size.houses
    stream = _true_clues(size, solution, draws)
    clues: dict[int, Clue] = {}  # by the literal that switches the clue on
    with sat.grid_solver(size) as solver:
        solver.add_clause([-sat.literal(value, at, houses) for value, at in enumerate(solution)])
        while solver.solve(assumptions=list(clues)):
            for clue in islice(stream, len(solution) // 2):
                switch = len(solution) * houses + len(clues) + 1
                clues[switch] = clue
                for clause in sat.clue_clauses(clue, houses):
                    solver.add_clause([-switch, *clause])

        core = set(solver.get_core())
        undecided, kept = list(clues), []
        while undecided:
            switch = undecided.pop()
            needed = switch in core and solver.solve(assumptions=undecided)
            if needed:
                kept.append(clues[switch])
            elif switch in core:
                core = set(solver.get_core() or ())
            solver.add_clause([switch if needed else -switch])
    return kept


def _true_clues(size: Size, solution: Sequence[int], draws: Draws) -> Iterator[Clue]:
    houses = size.houses
    forms = list(Form)
    bounds = list(accumulate(WEIGHTS[min(houses, max(WEIGHTS))]))
    living_in = [[v for v, at in enumerate(solution) if at == house] for house in range(houses)]
    while True:
        form = forms[bisect(bounds, draws.below(bounds[-1]))]
        here, there = draws.pick(_house_pairs(form, houses))
        first = draws.pick(living_in[here])
        if form.names_house:
            yield Clue(form, first, there)
        else:
            yield Clue(form, first, draws.pick([v for v in living_in[there] if v != first]))


@cache
def _house_pairs(form: Form, houses: int) -> list[tuple[int, int]]:
    """Both orders of a symmetric form are here, so its wording does not tell who is on the left."""
    return [(a, b) for a in range(houses) for b in range(houses) if RELATIONS[form](a, b)]
