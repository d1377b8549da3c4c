"""Where a score stands among others, with the ranks that chance leaves open."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lm_eval_tasks.stats import intervals as statistics
from lm_eval_tasks.stats.intervals import ALPHA, Estimate


class Rank(NamedTuple):
    """From 1, with the run itself counted."""

    value: int
    low: int
    high: int


def rank_by_totals(score: Estimate, others: Sequence[float]) -> Rank:
    """The ranks at the ends of the score's own interval."""

    def at(value: float | None) -> int:
        return 1 + sum(other > (score.value if value is None else value) + 1e-9 for other in others)

    return Rank(at(score.value), at(score.high), at(score.low))


def rank_by_problems(own: Sequence[float], others: Iterable[Sequence[float]]) -> Rank:
    """Another is surely ahead or behind only if a paired test says so."""
    leads = [lead for other in others if (lead := statistics.difference(other, own))]
    return Rank(
        1 + sum(lead.estimate.value > 0 for lead in leads),
        1 + sum(lead.estimate.value > 0 and lead.p < ALPHA for lead in leads),
        1 + sum(lead.estimate.value > 0 or lead.p >= ALPHA for lead in leads),
    )
