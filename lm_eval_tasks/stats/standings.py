"""Runs ranked by their mean score over benchmarks, and whether the leader is really the best."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lm_eval_tasks.scorers.grades import Score
from lm_eval_tasks.stats import intervals as statistics
from lm_eval_tasks.stats.intervals import ALPHA, Column, Difference, Estimate

POWER = 0.8
_Vector = NDArray[np.float64]


class Part(NamedTuple):
    """One way in which a benchmark was run. A benchmark's parts share its weight."""

    scores: Mapping[str, Sequence[Score]]
    """Of each run, on the same problems in the same order. Some problem must count for each."""
    clusters: Sequence[Hashable]
    """For each problem, its story or else its id. It holds across the parts of a benchmark."""
    weight: float = 1.0
    """Relative to the benchmark's other parts."""


class Resolution(NamedTuple):
    """What it takes to tell two runs apart, with a chance of POWER."""

    lead: float
    """The least lead that these problems show."""
    growth: float | None
    """The factor on the number of problems that shows the lead that was seen; None for no lead."""


class _Stratum(NamedTuple):
    """A run on one benchmark. The vectors hold each cluster's part in the overall score."""

    values: _Vector
    residuals: _Vector
    weights: _Vector


class Standings:
    """The overall score is the unweighted mean over benchmarks.

    One benchmark with one part gets the tests of `statistics`.
    """

    def __init__(self, benchmarks: Sequence[Sequence[Part]], higher_is_better: bool = True) -> None:
        self._higher_is_better = higher_is_better
        self._columns: dict[str, list[Column]] = {run: [] for run in benchmarks[0][0].scores}
        self._strata: dict[str, list[_Stratum]] = {run: [] for run in self._columns}
        for parts in benchmarks:
            self._add(parts, 1 / len(benchmarks) / sum(part.weight for part in parts))
        self._bounded = all(column.bounded for own in self._columns.values() for column in own)

    def _add(self, parts: Sequence[Part], weight: float) -> None:
        numbers: dict[Hashable, int] = {}
        places = [
            np.array(
                [numbers.setdefault(key, len(numbers)) for key in dict.fromkeys(part.clusters)]
            )
            for part in parts
        ]
        clusters = [statistics.numbered(part.clusters) for part in parts]
        for run, strata in self._strata.items():
            sums = np.zeros((3, len(numbers)))
            for part, own, at in zip(parts, clusters, places, strict=True):
                if (column := Column.of(part.scores[run])) is None:
                    raise ValueError(f"{run} has no score")
                column = column.summed(own)
                self._columns[run].append(column)
                total = column.weight
                vectors = (column.values / total, column.residuals, column.weights / total)
                sums[:, at] += np.multiply(vectors, part.weight)
            strata.append(_Stratum(*(sums * weight)))

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        return {run: self._estimate(run) for run in self._strata}

    @cached_property
    def ranking(self) -> list[str]:
        """Best first. Equal runs keep their order."""
        values = {run: round(score.value, 12) for run, score in self.scores.items()}
        return sorted(values, key=values.__getitem__, reverse=self._higher_is_better)

    @cached_property
    def leads(self) -> dict[str, Difference]:
        """The leader's score less each rival's."""
        leader, *rivals = self.ranking
        return {rival: self.difference(leader, rival) for rival in rivals}

    @property
    def winner(self) -> str | None:
        """It beats every rival. That is one claim, so its tests need no correction."""
        beats_all = self.leads and all(lead.p < ALPHA for lead in self.leads.values())
        return self.ranking[0] if beats_all else None

    @property
    def contenders(self) -> list[str]:
        """The runs that may be the best, which any of its rivals could outscore by luck.

        Ruling one out therefore takes a one-sided test at ALPHA over the number of rivals.
        """
        if self.winner:
            return [self.winner]
        level = min(ALPHA, 2 * ALPHA / max(1, len(self.leads)))
        return [self.ranking[0], *(run for run, lead in self.leads.items() if lead.p >= level)]

    def difference(self, first: str, second: str) -> Difference:
        """First less second, paired and clustered within each benchmark; `p` is two-sided."""
        if len(self._columns[first]) == 1:
            return self._columns[first][0].less(self._columns[second][0])
        gaps = self._gaps(first, second)
        variance, freedom = _variance(gaps)
        gap, error = self.scores[first].value - self.scores[second].value, math.sqrt(variance)
        p = statistics.t_test(gap, error, freedom)
        # A small benchmark weighs as much as a large one, and its few gaps may all agree by luck.
        p = max(p, _sign_flip_test(np.concatenate([stratum.values for stratum in gaps])))
        limit = 1.0 if self._bounded else math.inf
        return Difference(statistics.t_interval(gap, error, freedom, limit), p)

    def resolution(self, first: str, second: str) -> Resolution | None:
        """None if the runs have the same score in every cluster."""
        gaps = np.concatenate([stratum.values for stratum in self._gaps(first, second)])
        if (error := math.sqrt(gaps @ gaps)) < 1e-12:
            return None
        lead = error * float(special.ndtri(1 - ALPHA / 2) + special.ndtri(POWER))
        seen = abs(float(gaps.sum()))
        return Resolution(lead, (lead / seen) ** 2 if seen > 1e-12 else None)

    def cluster_gaps(self, first: str, second: str) -> list[tuple[_Vector, _Vector]]:
        """For each benchmark, each cluster's part in the difference, and its weight."""
        return [(gaps.values, gaps.weights / 2) for gaps in self._gaps(first, second)]

    def _estimate(self, run: str) -> Estimate:
        if len(self._columns[run]) == 1:
            return self._columns[run][0].estimate()
        strata = self._strata[run]
        value = math.fsum(float(stratum.values.sum()) for stratum in strata)
        variance, freedom = _variance(strata)
        if not self._bounded:
            return statistics.t_interval(value, math.sqrt(variance), freedom, math.inf)
        value = min(1.0, value)
        if not 1e-12 < value < 1 - 1e-12:  # Kish's effective sample size
            return statistics.wilson(value, 1 / sum(float(s.weights @ s.weights) for s in strata))
        # A few problems that all went one way show no variance, but are no certainty.
        variance += math.fsum(_unseen_variance(stratum) for stratum in strata)
        return statistics.wilson(value, value * (1 - value) / variance, freedom)

    def _gaps(self, first: str, second: str) -> list[_Stratum]:
        return [
            _Stratum(a.values - b.values, a.residuals - b.residuals, a.weights + b.weights)
            for a, b in zip(self._strata[first], self._strata[second], strict=True)
        ]


def _variance(strata: Iterable[_Stratum]) -> tuple[float, float]:
    """The cluster-robust variance of a sum over benchmarks, with Satterthwaite's freedom."""
    found = []
    for stratum in strata:
        units = int(np.count_nonzero(stratum.weights))
        if variance := statistics.cluster_variance(stratum.residuals, units):
            found.append((variance, units - 1))
    total = math.fsum(variance for variance, _ in found)
    spread = math.fsum(variance**2 / freedom for variance, freedom in found)
    return total, total**2 / spread if found else math.inf


def _unseen_variance(stratum: _Stratum) -> float:
    """If no variance was seen, that of one more right and one more wrong cluster."""
    if _variance([stratum])[0]:
        return 0.0
    rare = 1 / (int(np.count_nonzero(stratum.weights)) + 2)
    return rare * (1 - rare) * float(stratum.weights @ stratum.weights)


def _sign_flip_test(gaps: _Vector) -> float:
    """If either run is as likely to win each cluster. For equal gaps it is McNemar's test."""
    sizes = np.abs(gaps)
    if not (sizes := sizes[sizes > 1e-15]).size:
        return 1.0
    excess = max(0.0, abs(gaps.sum()) - sizes.min())  # the continuity correction
    return 2 * float(special.ndtr(-excess / math.sqrt(sizes @ sizes)))
