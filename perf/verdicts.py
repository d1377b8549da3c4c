"""How often the overall verdict is right, in seeded simulations.

Difficulty is normal with a deviation of 2.5 logits, and a model is right with the chance
logistic(ability - difficulty). A lead of 0.37 logits is 5 points. In a clustered benchmark the
questions on a story share its difficulty, and each model has its own luck with each story.
"""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lm_eval_tasks.stats.standings import Part, Standings

LOGITS_A_POINT = 0.37 / 5
TRIALS = {2: 2000, 5: 600, 20: 200}
"""By the number of runs."""


class Shape(NamedTuple):
    stories: int
    questions: int = 1
    methods: int = 1


ONE = [Shape(1000)]
FOUR = [Shape(600)] * 4
CLUSTERED = [Shape(200), Shape(40, 6), Shape(70, 3, methods=2)]
LOPSIDED = [Shape(4), Shape(3, 4), Shape(300)]
SUITE = [Shape(1000), Shape(204), Shape(600), Shape(231), Shape(9600)]


class Rates(NamedTuple):
    any_winner: float
    first_wins: float
    first_contends: float


def simulate(abilities: Sequence[float], shapes: Sequence[Shape], trials: int) -> Rates:
    random, counts = np.random.default_rng(0), np.zeros(3)
    for _ in range(trials):
        standings = Standings([benchmark(random, abilities, shape) for shape in shapes])
        counts += (bool(standings.winner), standings.winner == "0", "0" in standings.contenders)
    return Rates(*counts / trials)


def benchmark(random: np.random.Generator, abilities: Sequence[float], shape: Shape) -> list[Part]:
    logits = np.array(abilities)[:, None] - random.normal(0, 2.5, shape.stories)
    if shape.questions > 1:
        logits = logits + random.normal(0, 2, logits.shape)
    chances = expit(np.repeat(logits, shape.questions, axis=1))
    clusters = np.repeat(range(shape.stories), shape.questions).tolist()
    draws = (random.random((shape.methods, *chances.shape)) < chances).astype(float).tolist()
    return [Part({str(at): row for at, row in enumerate(rows)}, clusters) for rows in draws]


def field(runs: int, points: float = 0) -> list[float]:
    """The first run leads the others, which are equal."""
    return [points * LOGITS_A_POINT, *[0.0] * (runs - 1)]


def main() -> None:
    missed = []

    def show(name: str, rate: float, trials: int, least: float = 0, most: float = 1) -> None:
        error = math.sqrt(rate * (1 - rate) / trials)
        print(f"{name:<64}{rate:>7.1%} ± {error:.1%} of {trials}", flush=True)
        if not least - 2 * error <= rate <= most + 2 * error:
            missed.append(name)

    for runs, points, name, shape, trials, least in (
        (20, 5, "1,000 problems", ONE, 1000, 0.33),
        (2, 3, "4 x 600", FOUR, 1000, 0.75),
        (2, 3, "the sizes of logic_suite", SUITE, 200, 0),
    ):
        wins = simulate(field(runs, points), shape, trials).first_wins
        show(f"{runs} runs, {name}: a lead of {points} points wins", wins, trials, least)
    shapes = {"1,000 problems": ONE, "clustered": CLUSTERED, "4 x 600": FOUR, "lopsided": LOPSIDED}
    for name, shape in shapes.items():
        for runs, trials in TRIALS.items():
            rates = simulate(field(runs), shape, trials)
            show(f"{runs} equal runs, {name}: a false winner", rates.any_winner, trials, most=0.05)
            show("    a given run stays a contender", rates.first_contends, trials)
    if missed:
        sys.exit(f"off target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
