"""How often a race keeps the best, and what it saves, in seeded simulations.

Models answer as in `perf.verdicts`. Where several are best, "kept" is the mean over them.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lm_eval_tasks.scorers.grades import Share
from lm_eval_tasks.stats import racing
from lm_eval_tasks.stats.racing import Answers, Pool, Stage

RISING = [*np.linspace(-3, 0, 15), 0.25]
PLATEAU = [*np.linspace(-0.3, 0, 15), 0.25]


class Task(NamedTuple):
    benchmark: str
    levels: Sequence[int]
    """How many problems each has. They stand in the file from the easiest to the hardest."""
    story: int = 1
    """How many questions share one, and with it their difficulty and each model's luck."""


def plain(problems: int) -> list[Task]:
    return [Task("plain", [problems])]


MIXED = [
    Task("grids", [20] * 25),
    Task("stories", [204], story=3),
    Task("games", [230], story=6),
    Task("sums", [300, 200, 40, 5]),
    Task("sums", [100, 100]),
]


class Rates(NamedTuple):
    kept: float
    alone: float
    """The race ended early, with only a best run left."""
    named: float
    """A winner was named, early or by the final verdict."""
    generations: float
    loads: float


def simulate(abilities: Sequence[float], tasks: Sequence[Task], trials: int) -> Rates:
    pools = {str(number): _pool(number, task) for number, task in enumerate(tasks)}
    stages, random = racing.plan_stages(pools), np.random.default_rng(0)
    outcomes = [_trial(random, abilities, tasks, pools, stages) for _ in range(trials)]
    return Rates(*np.mean(outcomes, axis=0))


def _pool(number: int, task: Task) -> Pool:
    ends = np.cumsum(task.levels)
    levels = [range(end - size, end) for end, size in zip(ends, task.levels, strict=True)]
    return Pool(task.benchmark, levels, lambda place: (number, place // task.story))


def _trial(
    random: np.random.Generator,
    abilities: Sequence[float],
    tasks: Sequence[Task],
    pools: Mapping[str, Pool],
    stages: Sequence[Stage],
) -> Rates:
    right = {name: _right(random, abilities, task) for name, task in zip(pools, tasks, strict=True)}
    runs = [str(at) for at in range(len(abilities))]
    answers = {run: {task: rows[int(run)] for task, rows in right.items()} for run in runs}
    asked: dict[str, list[int]] = {run: [] for run in runs}

    def answer(field: Sequence[str], stage: Stage) -> dict[str, Answers]:
        for run in field:
            asked[run].append(racing.size_of(stage))
        return {run: answers[run] for run in field}

    *_, last = racing.race(runs, pools, stages, answer)
    left = set(last.scores) - set(last.dropped)
    best = [run for run in runs if abilities[int(run)] == max(abilities)]
    return Rates(
        kept=np.mean([run in left for run in best]),
        alone=len(left) == 1 and left <= set(best),
        named=len(left) == 1 or bool(last.standings.winner),
        generations=np.mean([sizes[-1] for sizes in asked.values()]) / racing.size_of(stages[-1]),
        loads=np.mean([len(sizes) for sizes in asked.values()]),
    )


def _right(
    random: np.random.Generator, abilities: Sequence[float], task: Task
) -> list[list[Share]]:
    size = sum(task.levels)
    difficulty = random.normal(0, 2.5, -(-size // task.story))
    logits = np.array(abilities)[:, None] - (np.sort(difficulty) if task.levels[1:] else difficulty)
    if task.story > 1:
        logits = logits + random.normal(0, 2, logits.shape)
    chances = expit(np.repeat(logits, task.story, axis=1)[:, :size])
    scores = Share(0.0, 1), Share(1.0, 1)  # made once, or making them would take most of the time
    return [[scores[x] for x in row] for row in (random.random(chances.shape) < chances).tolist()]


FIELDS = {
    "rising, 1,000": (RISING, plain(1000), 500),
    "rising, 5,000": (RISING, plain(5000), 300),
    "rising, mixed": (RISING, MIXED, 100),
    "plateau, 1,000": (PLATEAU, plain(1000), 100),
    "plateau, 5,000": (PLATEAU, plain(5000), 100),
    "16 equal, 1,000": ([0] * 16, plain(1000), 250),
    "16 equal, 5,000": ([0] * 16, plain(5000), 100),
    "16 equal, mixed": ([0] * 16, MIXED, 100),
    "5 equal, 1,000": ([0] * 5, plain(1000), 600),
    "5 equal, 100": ([0] * 5, plain(100), 1000),
    "2 equal, 1,000": ([0] * 2, plain(1000), 2000),
}


def main() -> None:
    print(f"{'field, problems':<18}" + "".join(f"{name:>12}" for name in ("races", *Rates._fields)))
    missed = False
    for name, (abilities, tasks, trials) in FIELDS.items():
        *shares, loads = rates = simulate(abilities, tasks, trials)
        cells = "".join(f"{share:>12.1%}" for share in shares)
        print(f"{name:<18}{trials:>12}{cells}{loads:>12.2f}", flush=True)
        most = {"rising, 1,000": 0.3, "rising, 5,000": 0.15}.get(name)
        missed |= rates.kept < 0.95 or bool(most and (rates.generations > most or loads > 3))
    sys.exit(missed)


if __name__ == "__main__":
    main()
