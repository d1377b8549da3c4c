"""Intervals, paired tests and their correction."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lm_eval_tasks.scorers.grades import Half, Score, Share, as_shares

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


class Column(NamedTuple):
    """One run's scores, summed within each cluster."""

    values: NDArray[np.float64]
    weights: NDArray[np.float64]
    binary: bool
    """Whether each problem is right or wrong."""
    bounded: bool
    """Whether each score is between 0 and 1, unlike a count of tokens."""
    signed: bool = False
    """Whether it is a difference of shares, from -1 to 1."""

    @classmethod
    def of(cls, scores: Sequence[Score], clusters: Clusters = None) -> "Column | None":
        """None if no problem counts."""
        kinds = set(map(type, scores))
        if kinds & {Share, Half}:
            values, weights = np.array(list(zip(*as_shares(scores), strict=True)), dtype=float)
        else:
            values, weights = np.array(scores, dtype=float), np.ones(len(scores))
        if not weights.any():
            return None
        if Half in kinds:  # a difference, even where it happens to be all 0 or 1
            column = cls(values, weights, binary=False, bounded=False, signed=True)
            return column if clusters is None else column.summed(numbered(clusters))
        binary = bool(np.isin(values, (0, 1)).all() and np.isin(weights, (0, 1)).all())
        bounded = bool(((values >= 0) & (values <= weights)).all())
        column = cls(values, weights, binary, bounded)
        return column if clusters is None else column.summed(numbered(clusters))

    def summed(self, places: NDArray[np.intp]) -> "Column":
        """Within clusters, given the number of each problem's."""
        values, weights = (np.bincount(places, x).astype(float) for x in self[:2])
        return self._replace(values=values, weights=weights)

    @property
    def weight(self) -> float:
        return float(self.weights.sum())

    @property
    def value(self) -> float:
        return math.fsum(self.values) / self.weight

    @property
    def residuals(self) -> NDArray[np.float64]:
        """Each cluster's part in the error of the value."""
        return (self.values - self.value * self.weights) / self.weight

    def estimate(self) -> Estimate:
        """With Wilson's interval; if not binomial, at the effective sample size."""
        value, units = self.value, int(np.count_nonzero(self.weights))
        variance = cluster_variance(self.residuals, units)
        if not self.bounded:
            return t_interval(value, math.sqrt(variance), units - 1, 1 if self.signed else math.inf)
        if not variance or (self.binary and units == self.weight):
            return wilson(value, units)
        size = value * (1 - value) / variance
        size = min(size, self.weight) if self.binary else size  # clusters never narrow it
        return wilson(value, size, units - 1)

    def less(self, other: "Column") -> Difference:
        """On the same problems in the same order.

        Right-or-wrong scores on independent problems get McNemar's exact test, and all others a
        paired t-test with a cluster-robust standard error.
        """
        gap, units = self.value - other.value, int(np.count_nonzero(self.weights + other.weights))
        error = math.sqrt(cluster_variance(self.residuals - other.residuals, units))
        limit = 1.0 if self.bounded and other.bounded else math.inf
        interval = t_interval(gap, error, units - 1, limit)
        changed = int(((self.values != other.values) | (self.weights != other.weights)).sum())
        if not changed:
            return Difference(interval, 1.0)
        if self.binary and other.binary and units == self.weight == other.weight:
            wins = int((self.values > other.values).sum())
            tail = special.bdtr(min(wins, changed - wins), changed, 0.5)
            return Difference(interval, min(1.0, 2 * float(tail)))
        # A t-test takes three equal gaps for certainty, but three coins agree one time in four.
        return Difference(interval, max(t_test(gap, error, units - 1), 0.5 ** (changed - 1)))


def numbered(clusters: Sequence[Hashable]) -> NDArray[np.intp]:
    """From 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(cluster, len(numbers)) for cluster in clusters], np.intp)


def estimate(scores: Sequence[Score], clusters: Clusters = None) -> Estimate | None:
    column = Column.of(scores, clusters)
    return None if column is None else column.estimate()


def difference(
    first: Sequence[Score], second: Sequence[Score], clusters: Clusters = None
) -> Difference | None:
    a, b = Column.of(first, clusters), Column.of(second, clusters)
    return None if a is None or b is None else a.less(b)


def wilson(value: float, size: float, freedom: float = math.inf) -> Estimate:
    pull = _quantile(freedom) ** 2 / size
    centre = (value + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, centre - reach), min(1.0, centre + reach)
    return Estimate(value, min(low, value), max(high, value))


def t_interval(value: float, error: float, freedom: float, limit: float = 1.0) -> Estimate:
    if not error:
        return Estimate(value, None, None)
    reach = _quantile(freedom) * error
    return Estimate(value, max(-limit, value - reach), min(limit, value + reach))


def t_test(gap: float, error: float, freedom: float) -> float:
    """The two-sided p-value."""
    return 2 * float(special.stdtr(freedom, -abs(gap) / error)) if error else float(gap == 0)


def cluster_variance(residuals: NDArray[np.float64], units: int) -> float:
    squares = float(residuals @ residuals)
    return squares * units / (units - 1) if units > 1 and squares > 1e-24 else 0.0


def ryan(p_values: Mapping[tuple[int, int], float], runs: int) -> dict[tuple[int, int], float]:
    """Correct the p-values of all pairs `(i, j)`, `i < j`, of runs numbered in order of score.

    This is Ryan's step-down procedure. Like Holm's it bounds the chance of any false difference,
    but it asks less of neighbours.
    """
    adjusted: dict[tuple[int, int], float] = {}
    for i, j in sorted(combinations(range(runs), 2), key=lambda pair: pair[0] - pair[1]):
        wider = adjusted.get((i - 1, j), 0.0), adjusted.get((i, j + 1), 0.0)
        adjusted[i, j] = min(1.0, max(p_values[i, j] * runs * (j - i) / 2, *wider))
    return adjusted


def error_per_step(steps: Sequence[int], right: Sequence[bool]) -> Estimate:
    """The likeliest `e` if a problem is solved with chance `(1 - e) ** steps`; profile interval."""
    from scipy import optimize  # it takes longer to import than a small comparison takes

    lengths, solved = np.asarray(steps, dtype=float), np.asarray(right, dtype=bool)

    def deviance(rate: float) -> float:
        log_chance = special.xlog1py(lengths, -rate)
        return -2 * float(log_chance[solved].sum() + np.log(-np.expm1(log_chance[~solved])).sum())

    least, most = 1e-12, 1 - 1e-12
    best = optimize.minimize_scalar(
        deviance, bounds=(least, most), method="bounded", options={"xatol": 1e-9}
    )
    limit = best.fun + _quantile(math.inf) ** 2

    def bound(end: float) -> float:
        if deviance(end) <= limit:
            return float(round(end))
        return float(optimize.brentq(lambda rate: deviance(rate) - limit, end, best.x))

    value = 0.0 if solved.all() else float(best.x) if solved.any() else 1.0
    return Estimate(value, bound(least), bound(most))


def _quantile(freedom: float) -> float:
    level = 1 - ALPHA / 2
    return float(special.ndtri(level) if math.isinf(freedom) else special.stdtrit(freedom, level))
