"""Grades, and how they add up to a task's metrics."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple

from lm_eval_tasks.scorers.thinking import is_unfinished


class Share(NamedTuple):
    """One problem's part in a pooled metric: `value` out of `weight`."""

    value: float
    weight: float

    @classmethod
    def when(cls, counts: bool, value: float) -> "Share":
        """A share in a metric over some of the problems, such as those of one level."""
        return cls(float(value), 1) if counts else cls(0.0, 0)


class Half(NamedTuple):
    """A share that counts only if the other problem of its pair is there too."""

    value: float
    weight: float
    pair: str


Score = float | Share | Half


@dataclass(frozen=True)
class Metric:
    name: str
    pooled: bool = False
    higher_is_better: bool = True
    unit: Literal["share", "count"] = "share"
    """Reports show a share as a percentage."""
    paired: bool = False
    """Whether it is pooled from halves, and so has the error of paired differences."""


NO_ANSWER = Metric("no_answer", higher_is_better=False)
WITHHELD = "(withheld)"
"""Stands for the gold where only a grade's answer is wanted."""


@dataclass(frozen=True)
class Grade:
    scores: Mapping[str, Score]
    outcome: str
    """`right`, or the kind of failure."""
    notes: Mapping[str, object] = field(default_factory=dict)
    """Findings that are logged beside the problem and not averaged."""
    answer: Any = None
    """What was read from the reply: a letter, a number or a grid. None if nothing was."""

    @property
    def right(self) -> bool:
        return self.outcome == "right"

    def only(self, metrics: Iterable[Metric]) -> "Grade":
        return replace(self, scores={metric.name: self.scores[metric.name] for metric in metrics})


def outcome_of(reply: str, *, answered: bool, right: bool) -> str:
    if answered:
        return "right" if right else "wrong"
    if is_unfinished(reply):
        return "unfinished thinking"
    return "unreadable" if reply.strip() else "empty"


def as_share(score: Score) -> Share:
    if isinstance(score, Half):
        return Share(score.value, score.weight)
    return score if isinstance(score, Share) else Share(score, 1)


def as_shares(scores: Iterable[Score]) -> list[Share]:
    """Of all the problems that are scored. A limit or a race may have parted a pair."""
    scores = list(scores)
    halves = Counter(score.pair for score in scores if isinstance(score, Half))
    return [
        Share(0.0, 0) if isinstance(score, Half) and halves[score.pair] < 2 else as_share(score)
        for score in scores
    ]


def paired_error(scores: Iterable[Score]) -> float | None:
    """The standard error of a paired metric."""
    pairs: dict[str, list[float]] = {}
    for half in (score for score in scores if isinstance(score, Half)):
        pairs.setdefault(half.pair, []).append(half.value)
    gaps = [sum(own) for own in pairs.values() if len(own) == 2]
    return stdev(gaps) / math.sqrt(len(gaps)) if len(gaps) > 1 else None


def mean_score(scores: Sequence[Score]) -> Score:
    """The mean over the samples for one problem. That of shares is a share."""
    value, weight = (fmean(part) for part in zip(*map(as_share, scores), strict=True))
    if isinstance(scores[0], Half):
        return Half(value, weight, scores[0].pair)
    return Share(value, weight) if isinstance(scores[0], Share) else value


def pool(scores: Iterable[Score]) -> float | None:
    """All values over all weights, or None when nothing counts."""
    shares = as_shares(scores)
    weight = sum(share.weight for share in shares)
    return math.fsum(share.value for share in shares) / weight if weight else None
