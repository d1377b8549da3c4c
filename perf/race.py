"""How often a race keeps the best, and what it saves, in seeded simulations.

Models answer as in `perf.verdicts`. Where several are best, "kept" is the mean over them. A load
takes 60 s and a problem 0.2 s, and time is over that of a plain sweep. The real field needs the
official data.
"""

import heapq
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lm_eval_tasks.data import leaderboard
from lm_eval_tasks.scorers.grades import Share
from lm_eval_tasks.stats import racing
from lm_eval_tasks.stats.racing import Answers, Pool, Rules

LOAD_SECONDS, PROBLEM_SECONDS = 60, 0.2
RISING = [*np.linspace(-3, 0, 15), 0.25]
PEAKED = [*np.linspace(-3, 0, 9), 0.25, *np.linspace(0, -0.8, 6)]
PLATEAU = [*np.linspace(-0.3, 0, 15), 0.25]
_SCORES = Share(0.0, 1), Share(1.0, 1)  # made once, or making them would take most of the time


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
Field = Callable[[np.random.Generator, Sequence[Task]], tuple[list[Answers], Sequence[float]]]
"""It draws each checkpoint's answers, in step order, and gives their true abilities."""


class Rates(NamedTuple):
    kept: float
    named: float
    """A winner was named."""
    generations: float
    time: float
    slowest: float
    """The time of the slowest race."""


class Answered(NamedTuple):
    stages: int
    scores: Answers


def simulated(abilities: Sequence[float]) -> Field:
    def draw(random: np.random.Generator, tasks: Sequence[Task]):
        right = [_right(random, abilities, task) for task in tasks]
        runs = range(len(abilities))
        return [{str(at): rows[run] for at, rows in enumerate(right)} for run in runs], abilities

    return draw


def real(random: np.random.Generator, _: Sequence[Task]):
    """16 of the leaderboard's models, roughly in rising order, on the puzzles in a random order."""
    solved = np.array([list(own.values()) for own in leaderboard.solved_puzzles().values()])
    chosen = solved[random.choice(len(solved), 16, replace=False)]
    ranks = chosen.mean(axis=1).argsort().argsort()
    rows = chosen[(ranks + random.normal(0, 2, 16)).argsort()][:, random.permutation(1000)]
    return [{"0": [_SCORES[x] for x in row]} for row in rows.tolist()], rows.mean(axis=1)


def simulate(field: Field, tasks: Sequence[Task], trials: int, slots: int = 1) -> Rates:
    rules = Rules({str(number): _pool(number, task) for number, task in enumerate(tasks)})
    random = np.random.default_rng(0)
    outcomes = np.array(
        [_trial(random, rules, *field(random, tasks), slots) for _ in range(trials)]
    )
    return Rates(*outcomes.mean(axis=0), outcomes[:, -1].max())


def _pool(number: int, task: Task) -> Pool:
    ends = np.cumsum(task.levels)
    levels = [range(end - size, end) for end, size in zip(ends, task.levels, strict=True)]
    return Pool(task.benchmark, levels, lambda place: (number, place // task.story))


def _trial(
    random: np.random.Generator,
    rules: Rules,
    answers: Sequence[Answers],
    abilities: Sequence[float],
    slots: int,
) -> tuple[float, ...]:
    """As the sweep does it. With several slots, the checkpoints differ in speed up to tenfold."""
    order, sizes = [str(at) for at in range(len(answers))], [0, *map(racing.size_of, rules.stages)]
    pace = {run: 10 ** random.random() for run in order}
    field: dict[str, Answered] = {}
    ended: dict[str, tuple[int, float]] = {}
    looks: list[tuple[float, str]] = []
    waiting, loads = set(order), 0

    def go_on(run: str, now: float) -> None:
        done = field[run].stages if run in field else 0
        heapq.heappush(looks, (now + pace[run] * (sizes[done + 1] - sizes[done]), run))

    def is_over(run: str) -> bool:
        is_whole = field[run].stages == len(rules.stages)
        return is_whole or bool(rules.beaten_by(run, field, len(order) - 1))

    now = 0.0
    while waiting or looks:
        while waiting and len(looks) < slots:
            leader = max(ended, key=ended.__getitem__, default=None)
            waiting.remove(run := racing.next_to_run(order, waiting, leader))
            loads += 1
            go_on(run, now)
        now, run = heapq.heappop(looks)
        field[run] = own = Answered(field[run].stages + 1 if run in field else 1, answers[int(run)])
        if not is_over(run):
            go_on(run, now)
            continue
        ended[run] = own.stages, rules.standings(own.stages - 1, {run: own}).scores[run].value
        if not (waiting or looks) and slots > 1:  # whoever stopped it may have fallen behind since
            waiting = {run for run in order if not is_over(run)}

    last = sorted(own.stages for own in field.values())[-2]
    final = rules.standings(last - 1, {r: own for r, own in field.items() if own.stages >= last})
    best = [run for run in order if abilities[int(run)] == max(abilities)]
    answered, full = sum(sizes[own.stages] for own in field.values()), len(order) * sizes[-1]
    seconds = loads * LOAD_SECONDS + answered * PROBLEM_SECONDS
    return (
        np.mean([field[run].stages == len(rules.stages) for run in best]),
        bool(final.winner),
        answered / full,
        seconds / (len(order) * LOAD_SECONDS + full * PROBLEM_SECONDS),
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
    return [[_SCORES[x] for x in row] for row in (random.random(chances.shape) < chances).tolist()]


# With the targets for generations and time, where there are any.
FIELDS = {
    "rising, 1,000": (simulated(RISING), plain(1000), (0.30, 0.46)),
    "rising, 5,000": (simulated(RISING), plain(5000), (0.15, 0.20)),
    "peaked, 1,000": (simulated(PEAKED), plain(1000), (0.51, 0.62)),
    "peaked, 5,000": (simulated(PEAKED), plain(5000), (0.36, 0.40)),
    "plateau, 1,000": (simulated(PLATEAU), plain(1000), (0.86, 0.89)),
    "16 equal, 1,000": (simulated([0] * 16), plain(1000), (0.99, 0.99)),
    "real, 1,000": (real, plain(1000), (0.25, 0.42)),
    "rising, mixed": (simulated(RISING), MIXED, (1, 1)),
    "5 equal, 100": (simulated([0] * 5), plain(100), (1, 1)),
}


def main(trials: int = 150) -> None:
    print(f"{'field, problems':<18}" + "".join(f"{name:>12}" for name in ("slots", *Rates._fields)))
    missed = False
    for name, (field, tasks, (generations, time)) in FIELDS.items():
        for slots in (1, 4):
            rates = simulate(field, tasks, trials, slots)
            print(f"{name:<18}{slots:>12}{''.join(f'{x:>12.3f}' for x in rates)}", flush=True)
            is_slow = rates.generations > generations + 0.05 or rates.time > time + 0.05
            missed |= rates.kept < 0.95 or rates.time > 1.05 or (slots == 1 and is_slow)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
