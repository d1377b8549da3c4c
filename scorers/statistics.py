"""Intervals, paired tests and their correction, for scores between 0 and 1."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

from lm_eval_tasks.scorers.grades import Score, as_share, pool

ALPHA = 0.05
Clusters = Sequence[Hashable] | None
"""For each problem, what it shares with others, such as its story. None if they are independent."""


class Estimate(NamedTuple):
    """A value and its 95% interval, which is None where the data cannot give one."""

    value: float
    low: float | None
    high: float | None


class Difference(NamedTuple):
    estimate: Estimate
    p: float


class _Column(NamedTuple):
    value: float
    residuals: NDArray[np.float64]
    """Each cluster's part in the error of the value."""
    counted: NDArray[np.bool_]
    """The clusters that have any weight."""
    binary: bool
    weight: float


def estimate(scores: Sequence[Score], clusters: Clusters = None) -> Estimate | None:
    """The pooled score with Wilson's interval; if not binomial, at the effective sample size."""
    column = _column(scores, clusters)
    if column is None:
        return None
    value, units = column.value, int(column.counted.sum())
    variance = _variance(column.residuals, units)
    size, quantile = float(units), stats.norm.ppf(1 - ALPHA / 2)
    if variance and not (column.binary and units == column.weight):
        size = value * (1 - value) / variance
        size = min(size, column.weight) if column.binary else size  # clusters never narrow it
        quantile = stats.t.ppf(1 - ALPHA / 2, units - 1)
    pull = quantile**2 / size
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, centre - reach), min(1.0, centre + reach)
    return Estimate(value, float(min(low, value)), float(max(high, value)))


def difference(
    first: Sequence[Score], second: Sequence[Score], clusters: Clusters = None
) -> Difference | None:
    """First less second, on the same problems in the same order.

    Right-or-wrong scores on independent problems get McNemar's exact test, and all others a paired
    t-test with a cluster-robust standard error.
    """
    a, b = _column(first, clusters), _column(second, clusters)
    if a is None or b is None:
        return None
    gap, units = a.value - b.value, int((a.counted | b.counted).sum())
    error = math.sqrt(_variance(a.residuals - b.residuals, units))
    interval, p = Estimate(gap, None, None), float(gap == 0)
    if error:
        reach = float(stats.t.ppf(1 - ALPHA / 2, units - 1)) * error
        interval = Estimate(gap, max(-1.0, gap - reach), min(1.0, gap + reach))
        p = 2 * float(stats.t.sf(abs(gap) / error, units - 1))

    pairs = list(zip(map(as_share, first), map(as_share, second), strict=True))
    changed = [at for at, (x, y) in enumerate(pairs) if x != y]
    if not changed:
        return Difference(interval, 1.0)
    if a.binary and b.binary and units == a.weight == b.weight:
        wins = sum(x.value > y.value for x, y in pairs)
        return Difference(interval, float(stats.binomtest(wins, len(changed)).pvalue))
    # A t-test takes three equal gaps for certainty, but three coins agree one time in four.
    coins = len(changed if clusters is None else {clusters[at] for at in changed})
    return Difference(interval, max(p, 0.5 ** (coins - 1)))


def ryan(p_values: Mapping[tuple[int, int], float], runs: int) -> dict[tuple[int, int], float]:
    """Correct the p-values of all pairs `(i, j)`, `i < j`, of runs numbered in order of score.

    This is Ryan's step-down procedure. Like Holm's it bounds the chance of any false difference,
    but it asks less of neighbours, which is where a winner is decided.
    """
    adjusted: dict[tuple[int, int], float] = {}
    for i, j in sorted(combinations(range(runs), 2), key=lambda pair: pair[0] - pair[1]):
        wider = adjusted.get((i - 1, j), 0.0), adjusted.get((i, j + 1), 0.0)
        adjusted[i, j] = min(1.0, max(p_values[i, j] * runs * (j - i) / 2, *wider))
    return adjusted


def error_per_step(steps: Sequence[int], right: Sequence[bool]) -> Estimate:
    """The likeliest `e` if a problem is solved with chance `(1 - e) ** steps`; profile interval."""
    lengths, solved = np.asarray(steps, dtype=float), np.asarray(right, dtype=bool)

    def deviance(rate: float) -> float:
        log_chance = special.xlog1py(lengths, -rate)
        return -2 * float(log_chance[solved].sum() + np.log(-np.expm1(log_chance[~solved])).sum())

    least, most = 1e-12, 1 - 1e-12
    best = optimize.minimize_scalar(
        deviance, bounds=(least, most), method="bounded", options={"xatol": 1e-9}
    )
    limit = best.fun + stats.chi2.ppf(1 - ALPHA, 1)

    def bound(end: float) -> float:
        if deviance(end) <= limit:
            return float(round(end))
        return float(optimize.brentq(lambda rate: deviance(rate) - limit, end, best.x))

    value = 0.0 if solved.all() else float(best.x) if solved.any() else 1.0
    return Estimate(value, bound(least), bound(most))


def _column(scores: Sequence[Score], clusters: Clusters) -> _Column | None:
    shares = list(map(as_share, scores))
    if (value := pool(shares)) is None:
        return None
    values = np.array([share.value for share in shares], dtype=float)
    weights = np.array([share.weight for share in shares], dtype=float)
    binary = bool(np.isin(values, (0, 1)).all() and np.isin(weights, (0, 1)).all())
    if clusters is not None:
        numbers: dict[Hashable, int] = {}
        places = [numbers.setdefault(cluster, len(numbers)) for cluster in clusters]
        values, weights = (np.bincount(places, part).astype(float) for part in (values, weights))
    weight = float(weights.sum())
    return _Column(value, (values - value * weights) / weight, weights > 0, binary, weight)


def _variance(residuals: NDArray[np.float64], units: int) -> float:
    squares = float(residuals @ residuals)
    return squares * units / (units - 1) if units > 1 and squares > 1e-24 else 0.0
