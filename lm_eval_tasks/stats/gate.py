"""Bounds on a paired difference that hold also when few problems differ, or none.

This is Tango's score test, extended to clusters and to a mean over benchmarks. A bound is the true
difference from which the observed one lies just far enough. The variance is that of the likeliest
distribution with this difference, which may give weight to what was not seen: a whole cluster lost.
For right-or-wrong scores on one benchmark it is Tango's own.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from lm_eval_tasks.stats.intervals import ALPHA, Estimate

Verdict = Literal["pass", "fail", "undecided"]
MAX_PROBLEMS = 1_000_000
_NO_VARIANCE = 1e-16
_Vector = NDArray[np.float64]


class Gaps(NamedTuple):
    """Of one benchmark: each distinct part that a cluster has in the difference, and how often."""

    values: _Vector
    counts: _Vector
    reach: float
    """The part of a cluster that is wholly won."""

    @classmethod
    def of(cls, gaps: _Vector, weights: _Vector) -> "Gaps":
        values, counts = np.unique(gaps[weights > 0].round(15), return_counts=True)
        typical = float(weights @ weights / weights.sum())
        return cls(values, counts.astype(float), max(typical, float(np.abs(values).max())))

    def grown(self, factor: float) -> "Gaps":
        return Gaps(self.values / factor, self.counts * factor, self.reach / factor)

    def mirrored(self) -> "Gaps":
        return self._replace(values=-self.values)


def bounds(benchmarks: Sequence[Gaps], alpha: float = ALPHA) -> Estimate:
    """Each end is one-sided at `alpha`."""
    high = -lower_bound([gaps.mirrored() for gaps in benchmarks], alpha)
    return Estimate(_total(benchmarks), lower_bound(benchmarks, alpha), high + 0.0)


def verdict(low: float, high: float, margin: float) -> Verdict:
    return "pass" if low > -margin else "fail" if high < -margin else "undecided"


def growth(benchmarks: Sequence[Gaps], margin: float) -> float | None:
    """The factor on the problems that decides, if the new ones go as these did."""
    if _total(benchmarks) < -margin:
        benchmarks, margin = [gaps.mirrored() for gaps in benchmarks], -margin

    def room(factor: float) -> float:
        return lower_bound([gaps.grown(factor) for gaps in benchmarks]) + margin

    most = max(1.0, MAX_PROBLEMS / math.fsum(gaps.counts.sum() for gaps in benchmarks))
    if room(most) <= 0:
        return None
    return 1.0 if room(1) > 0 else float(optimize.brentq(room, 1, most, rtol=1e-4))


def lower_bound(benchmarks: Sequence[Gaps], alpha: float = ALPHA) -> float:
    seen, z = _total(benchmarks), float(special.ndtri(1 - alpha))
    size = math.fsum(gaps.counts.sum() for gaps in benchmarks)

    def excess(log_pull: float) -> float:
        mean, variance = _likeliest(benchmarks, math.exp(log_pull))
        return (seen - mean) / math.sqrt(variance + _NO_VARIANCE) - z

    weak, strong = math.log(1e-3), math.log(1e4 * size)
    if excess(strong) <= 0:  # every problem was lost
        return -1.0
    pull = math.exp(optimize.brentq(excess, weak, strong, xtol=1e-7))
    bound = _likeliest(benchmarks, pull)[0]
    if all(gaps.values.max() <= 0 for gaps in benchmarks):
        bound = min(bound, _if_only_lost(benchmarks, alpha))
    return max(-1.0, bound)


def _if_only_lost(benchmarks: Sequence[Gaps], alpha: float) -> float:
    """Clopper and Pearson's bound. With so skewed a count the score test passes up to 7%."""
    size = 1 / max(gaps.reach for gaps in benchmarks)  # all may be lost where they weigh most
    lost = -_total(benchmarks) * size
    return -float(special.betaincinv(lost + 1, size - lost, 1 - alpha)) if lost < size else -1.0


def _likeliest(benchmarks: Sequence[Gaps], pull: float) -> tuple[float, float]:
    """The mean and variance of the difference, if `pull` is the price of a unit of it."""
    mean = variance = 0.0
    for values, counts, reach in benchmarks:
        size = float(counts.sum())
        costs = pull * size * (values + reach)

        def spare(offset: float, counts: _Vector = counts, costs: _Vector = costs) -> float:
            return 1 - float((counts / (offset + costs)).sum())

        least = 1e-9
        offset = least if spare(least) >= 0 else optimize.brentq(spare, least, 2 * size)
        chances, unseen = counts / (offset + costs), max(0.0, spare(offset))
        own = float(chances @ values) - unseen * reach
        mean += size * own
        variance += size * (float(chances @ (values - own) ** 2) + unseen * (reach + own) ** 2)
    return mean, variance


def _total(benchmarks: Sequence[Gaps]) -> float:
    return round(math.fsum(float(gaps.values @ gaps.counts) for gaps in benchmarks), 11) + 0.0
