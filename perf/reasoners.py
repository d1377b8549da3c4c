"""What flawed reasoners score on generated problems: python -m perf.reasoners [TASK ...]"""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from statistics import fmean
from typing import Any

from lm_eval_tasks.generators import ar_lsat, folio, mathgap, proofwriter
from tests.reasoners import blind, games, rules, stories, word_problems
from tests.support.game_texts import read_game

PROBLEMS = 600
Problem = Mapping[str, Any]
Reasoner = Callable[[Problem], Collection[Any]]

TASKS: dict[str, tuple[Callable[..., Problem], tuple[int, ...], dict[str, Reasoner]]] = {
    "proofwriter": (
        proofwriter.generate_problem,
        (3, 5, 10, 20, 50),
        {"sound": rules.sound, **rules.REASONERS, **blind.RULES},
    ),
    "folio": (
        folio.generate_problem,
        (5, 12, 20, 30),
        {
            "sound": stories.sound,
            **stories.REASONERS,
            **blind.STORIES,
            "errs only if no sound proof is found": stories.sound_first,
        },
    ),
    "ar_lsat": (ar_lsat.generate_problem, ar_lsat.LEVELS, games.REASONERS),
    "mathgap_mixed": (
        partial(mathgap.generate_problem, "mixed"),
        (5, 10, 20, 60),
        {"sound": word_problems.sound, **word_problems.REASONERS},
    ),
}


def scores(reasoners: Mapping[str, Reasoner], problems: Iterable[Problem]) -> dict[str, float]:
    """In percent, where a choice among several earns its share. Games count by their kind."""
    credits = defaultdict(list)
    for problem in problems:
        is_game = len(problem.get("options", ())) == 5
        kind = f" ({read_game(problem['context']).kind})" if is_game else ""
        for name, reasoner in reasoners.items():
            chosen = reasoner(problem)
            credits[name + kind].append(problem["answer"] in chosen and 1 / len(chosen))
    return {name: 100 * fmean(own) for name, own in credits.items()}


def main(tasks: Iterable[str]) -> None:
    for task in tasks:
        generate, levels, reasoners = TASKS[task]
        columns = {
            f"{level} (g{generator})": scores(
                reasoners, (generate(level, index=i, generator=generator) for i in range(PROBLEMS))
            )
            for generator, level in [(1, levels[2]), *((2, level) for level in levels)]
        }
        print(f"{task + ': level (generator)':<70}" + "".join(f"{c:>9}" for c in columns))
        for name in next(iter(columns.values())):
            print(f"{name:<70}" + "".join(f"{c[name]:>9.0f}" for c in columns.values()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or TASKS)
