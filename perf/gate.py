"""How often the gate passes: python -m perf.gate"""

import sys
from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from lm_eval_tasks.data import leaderboard
from lm_eval_tasks.stats import gate

MARGIN = 0.01
SIZES = (20, 100, 200, 300, 500, 1000, 5000)


class Truth(NamedTuple):
    """The chances that a problem is lost and gained, on each benchmark."""

    rates: Sequence[tuple[float, float]]
    story: int = 1
    """Problems in a cluster."""
    together: float = 1.0
    """The share of a changed cluster's problems that change."""
    shares: Sequence[float] = (1,)
    """Of the problems, for each benchmark."""


_FOUR = (0.1, 0.2, 0.3, 0.4)
AT_THE_MARGIN = {
    "1% lost, none gained": Truth([(0.01, 0)]),
    "1.3% lost, 0.3% gained": Truth([(0.013, 0.003)]),
    "6% lost, 5% gained": Truth([(0.06, 0.05)]),
    "whole stories of 5, only lost": Truth([(0.01, 0)], 5),
    "stories of 5, 6% and 5%": Truth([(0.06, 0.05)], 5, 0.6),
    "4 benchmarks, only lost": Truth([(0.01, 0)] * 4, shares=_FOUR),
    "4 benchmarks, the smallest loses": Truth([(0.04, 0), *[(0, 0)] * 3], shares=_FOUR),
    "2 benchmarks, the smaller loses": Truth([(0.02, 0), (0, 0)], shares=(0.135, 0.865)),
    "4 benchmarks with stories": Truth([(0.06, 0.05)] * 4, 2, 0.8, _FOUR),
}
EQUAL = {
    "equal, 1% each way": (Truth([(0.01, 0.01)]), {1000: 69, 5000: 100}),
    "equal, 5% each way": (Truth([(0.05, 0.05)]), {1000: 26, 5000: 73}),
}


@cache
def _passes(tallies: tuple[tuple[int, ...], ...], margin: float) -> bool:
    """Each benchmark's clusters, counted by their net gain from all lost to all gained."""
    benchmarks = []
    for counts in map(np.array, tallies):
        reach = 1 / counts.sum() / len(tallies)
        values = np.linspace(-reach, reach, len(counts))
        benchmarks.append(gate.Gaps(values[counts > 0], counts[counts > 0].astype(float), reach))
    return gate.lower_bound(benchmarks) > -margin


def pass_rate(truth: Truth, size: int, trials: int) -> float:
    """In percent."""
    random, passed = np.random.default_rng(size), 0
    for _ in range(trials):
        tallies = []
        for (lost, gained), share in zip(truth.rates, truth.shares, strict=True):
            chances = np.array([lost, 0, gained]) / truth.together
            chances[1] = 1 - chances.sum()
            signs = random.choice([-1, 0, 1], max(1, round(size * share / truth.story)), p=chances)
            nets = signs * random.binomial(truth.story, truth.together, len(signs))
            tallies.append(tuple(np.bincount(nets + truth.story, minlength=2 * truth.story + 1)))
        passed += _passes(tuple(tallies), MARGIN)
    return 100 * passed / trials


def real_pass_rate(size: int, trials: int) -> float:
    """For pairs of published models 0.5 to 3 points apart, with their true gap as the margin."""
    solved = [np.array(list(own.values()), int) for own in leaderboard.solved_puzzles().values()]
    gaps = [gap for a, b in permutations(solved, 2) if -30 <= (gap := a - b).sum() <= -5]
    random, passed = np.random.default_rng(size), 0
    for gap in (gaps[at] for at in random.integers(len(gaps), size=trials)):
        tally = tuple(np.bincount(random.choice(gap, size) + 1, minlength=3))
        passed += _passes((tally,), -gap.mean())
    return 100 * passed / trials


def main(trials: int = 4000) -> bool:
    def row(name: str, rates: Sequence[float]) -> Sequence[float]:
        print(f"{name:<36}" + "".join(f"{rate:>8.1f}" for rate in rates), flush=True)
        return rates

    print(f"{'passes (%), by problems':<36}" + "".join(f"{size:>8,}" for size in SIZES))
    false = [row(k, [pass_rate(t, n, trials) for n in SIZES]) for k, t in AT_THE_MARGIN.items()]
    false.append(row("published models", [real_pass_rate(n, trials) for n in SIZES]))
    good = bool(np.max(false) <= 6 and np.mean(false) <= 5)
    for name, (truth, aims) in EQUAL.items():
        rates = row(name, [pass_rate(truth, size, trials) for size in SIZES])
        good &= all(rates[SIZES.index(size)] >= aim - 3 for size, aim in aims.items())
    return good


if __name__ == "__main__":
    sys.exit(not main())
