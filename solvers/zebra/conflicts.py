"""The ZebraLogic paper's measure of difficulty: the conflicts that Z3 meets on a puzzle."""

import z3

from lm_eval_tasks.solvers.zebra.puzzle import RELATIONS, Puzzle


def count_conflicts(puzzle: Puzzle, *, runs: int = 32) -> float:
    """The mean over `runs` seeded searches, with an integer house number for each value."""
    context = z3.Context()
    houses = puzzle.houses
    house_of = [z3.Int(f"v{value}", context) for value in range(len(puzzle.values))]
    facts = [z3.And(house >= 1, house <= houses) for house in house_of]
    facts += [z3.Distinct(house_of[at : at + houses]) for at in range(0, len(house_of), houses)]
    for form, first, second in puzzle.clues:
        other = second + 1 if form.names_house else house_of[second]
        facts.append(RELATIONS[form](house_of[first], other))
    formula = z3.And(facts)

    total = 0
    for seed in range(runs):
        solver = z3.SimpleSolver(ctx=context)
        solver.set(random_seed=seed)
        solver.add(formula)
        solver.check()
        statistics = solver.statistics()
        if "conflicts" in statistics.keys():  # noqa: SIM118 (not a dict)
            total += statistics.get_key_value("conflicts")
    return total / runs
