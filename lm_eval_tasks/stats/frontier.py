"""The difficulty at which a model is right half the time, and where to look for it next.

The curve is logistic in the logarithm of the difficulty. It starts below 1, since any model
lapses, and ends at the chance of a guess. The posterior is computed on a grid.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_STEP, _MARGIN = 0.0125, 1.0  # of the frontier's grid, and its reach past the problems
_SLOPES = np.geomspace(0.6, 100, 15)
_LAPSES = np.array([0, 0.02, 0.05, 0.1, 0.17, 0.28])
# Recorded models have slopes of 3 to 6; a program that fails at a fixed size has a step.
_SLOPE_PRIOR = 1 / (1 + np.log(_SLOPES / 3) ** 2) ** 2
_PRIOR = np.log(np.outer(_SLOPE_PRIOR, [0.3, 0.22, 0.2, 0.14, 0.09, 0.05]))
# Real curves are not quite logistic. Counting each reply for less keeps the interval honest.
_TRUST = 0.85
_SPREAD = 0.7  # logits on either side of the frontier: without them the slope stays unknown
_NEAR = math.log(1.5)
_BUDGET_SHARE = 1 / 3
BY_BUDGET = (
    "a third or more of the failures near the frontier were truncated, so this is where the token "
    "budget runs out, and maybe not the model's reasoning. Raise max_gen_toks, or the context."
)

Grid = NDArray[np.floating]


class Trial(NamedTuple):
    """One problem's result."""

    difficulty: float
    credit: float
    """1 if it was right. No answer counts as a guess would."""
    chance: float = 0.0
    level: str = ""
    tokens: float | None = None
    truncated: bool = False


@dataclass(frozen=True)
class Frontier:
    """Beyond the easiest or the hardest problem there is no value, and only one bound."""

    value: float | None
    low: float | None
    high: float | None
    """The ends of the 95% interval."""
    level: str
    """The nearest, in the user's terms."""
    tokens: float | None
    """The mean of the replies near it."""
    by_budget: bool
    """Many of the failures near it were cut off."""
    centre: float
    slope: float
    lapses: float

    def __str__(self) -> str:
        if self.value is not None:
            return f"about {self.level}"
        return f"beyond {self.level}" if self.high is None else f"below {self.level}"

    @property
    def figures(self) -> str:
        if self.value is not None:
            return f"{self.value:.3g} [{self.low:.3g}, {self.high:.3g}]"
        return f"at least {self.low:.3g}" if self.high is None else f"at most {self.high:.3g}"

    def in_full(self, scale: str | None) -> str:
        spent = "" if self.tokens is None else f", where a reply takes {self.tokens:,.0f} tokens"
        return f"{self} ({scale or 'difficulty'}: {self.figures}){spent}"

    def curve(self, difficulty: float, chance: float = 0.0) -> float:
        """The fitted chance of a right answer."""
        distance = math.log(self.centre / difficulty)
        return float(_right(np.array(distance), self.slope, self.lapses, chance))


def estimate(trials: Sequence[Trial]) -> Frontier:
    """Difficulties must be above 0."""
    places, weights = _posterior(trials)
    low, centre, high = np.exp(_quantiles(places, weights, [0.025, 0.5, 0.975])).tolist()
    easiest, hardest = _ends(trials)
    bounds: tuple[float | None, float | None, float | None] = (centre, low, high)
    if centre > hardest:
        bounds = (None, min(low, hardest), None)
    elif centre < easiest:
        bounds = (None, None, max(high, easiest))

    stated = next(filter(None, bounds))

    def distance(trial: Trial) -> float:
        return abs(math.log(trial.difficulty / stated))

    nearest = min(trials, key=lambda trial: (distance(trial), trial.level))
    near = [trial for trial in trials if distance(trial) <= distance(nearest) + _NEAR]
    tokens = [trial.tokens for trial in near if trial.tokens is not None]
    cut_off = [trial.truncated for trial in near if trial.credit < 1]
    by_budget = centre <= hardest and bool(cut_off) and fmean(cut_off) >= _BUDGET_SHARE
    lapses = float(weights.sum(axis=(0, 1)) @ _LAPSES)
    spent = fmean(tokens) if tokens else None
    return Frontier(*bounds, nearest.level, spent, by_budget, centre, _slope(weights), lapses)


def clearly_beyond(first: Frontier, second: Frontier) -> bool:
    """At the 5% level, for independent runs: the gap exceeds the two margins added in squares."""
    if first.low is None or second.high is None:
        return False
    ahead, behind = first.value or first.low, second.value or second.high
    margin = math.hypot(math.log(ahead / first.low), math.log(second.high / behind))
    return math.log(ahead / behind) > margin


def stage_sizes(count: int) -> list[int]:
    """24, 40, 56 and 80 of 200. Smaller stages would leave a GPU idle."""
    sizes: list[int] = []
    for share in (0.12, 0.2, 0.28, 1):
        sizes.append(min(max(24, round(share * count)), count - sum(sizes)))
    return list(filter(None, sizes))


def choose_rungs(ladder: Sequence[float], trials: Sequence[Trial], count: int) -> list[int]:
    """Places in a ladder of difficulties: spread evenly at first, and then around the frontier."""
    rungs = np.log(ladder)
    aims = np.linspace(rungs.min(), rungs.max(), count)
    if trials:
        places, weights = _posterior(trials)
        aims = _quantiles(places, weights, (np.arange(count) + 0.5) / count)
        # Where guesses can be right, a somewhat easier problem tells more.
        logits = np.resize([-_SPREAD, 0, _SPREAD], count) - trials[0].chance
        aims += logits / _slope(weights)
    return [int(np.abs(rungs - aim).argmin()) for aim in aims]


def _posterior(trials: Sequence[Trial]) -> tuple[Grid, Grid]:
    """The frontier's places, and the weight of each place, slope and rate of lapses."""
    ends = _ends(trials)
    credits: defaultdict[tuple[float, float], list[float]] = defaultdict(list)
    for trial in trials:
        credits[round(math.log(trial.difficulty), 2), trial.chance].append(trial.credit)
    weights = np.broadcast_to(_PRIOR, (len(_places(ends)), *_PRIOR.shape)).copy()
    for rung, earned in sorted(credits.items()):
        right, wrong = _log_chances(ends, *rung)
        credit = math.fsum(earned)
        weights += _TRUST * (credit * right + (len(earned) - credit) * wrong)
    weights = np.exp(weights - weights.max())
    return _places(ends), weights / weights.sum()


def _ends(trials: Sequence[Trial]) -> tuple[float, float]:
    return min(trial.difficulty for trial in trials), max(trial.difficulty for trial in trials)


def _places(ends: tuple[float, float]) -> Grid:
    return np.arange(math.log(ends[0]) - _MARGIN, math.log(ends[1]) + _MARGIN, _STEP)


@lru_cache(maxsize=64)
def _log_chances(ends: tuple[float, float], rung: float, chance: float) -> tuple[Grid, Grid]:
    right = _right(_places(ends)[:, None, None] - rung, _SLOPES[:, None], _LAPSES, chance)
    right = right.clip(1e-6, 1 - 1e-6)
    return np.log(right).astype(np.float32), np.log1p(-right).astype(np.float32)


def _right(distance: Grid, slope: Grid | float, lapses: Grid | float, chance: float) -> Grid:
    """At a distance of 0 from the frontier, the model knows half of the answers."""
    logistic = (1 + np.tanh((slope * distance - np.log(1 - 2 * lapses)) / 2)) / 2
    return np.asarray(chance + (1 - chance) * (1 - lapses) * logistic)


def _quantiles(places: Grid, weights: Grid, shares: Sequence[float] | Grid) -> Grid:
    return np.asarray(np.interp(shares, weights.sum(axis=(1, 2)).cumsum(), places + _STEP / 2))


def _slope(weights: Grid) -> float:
    return math.exp(weights.sum(axis=(0, 2)) @ np.log(_SLOPES))
