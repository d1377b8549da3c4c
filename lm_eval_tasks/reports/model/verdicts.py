"""Standings in words: the winner, or the contenders and what it would take to part them."""

import math
from typing import Any

from lm_eval_tasks.reports.tables import listed, number
from lm_eval_tasks.stats.standings import Standings


def verdict(standings: Standings | None, metric: str, *, percent: bool) -> str:
    if standings is None or not standings.leads:
        return f"Nothing to compare: fewer than two runs have a score for {metric}."
    if not standings.winner:
        return f"It is too close to call between {listed(standings.contenders)} on {metric}."
    rival, lead = next(iter(standings.leads.items()))
    gap = _amount(abs(lead.estimate.value), percent)
    return f"{standings.winner} is best: {gap} of {metric} ahead of {rival}."


def tie_record(standings: Standings | None, problems: int) -> dict[str, Any] | None:
    """For a tie, what it takes to part the leader from the rival that is hardest to rule out."""
    if standings is None or standings.winner or not standings.leads:
        return None
    leader, leads = standings.ranking[0], standings.leads
    rival = max(leads, key=lambda run: leads[run].p)
    resolution = standings.resolution(leader, rival)
    more = None
    if resolution and resolution.growth:
        exact = max(1.0, (resolution.growth - 1) * problems)
        step = 10 ** max(0, math.floor(math.log10(exact)) - 1)  # two digits are all that is known
        more = math.ceil(exact / step) * step
    return {
        "run": leader,
        "versus": rival,
        "gap": abs(leads[rival].estimate.value),
        "detectable_lead": resolution and resolution.lead,
        "more_problems": more,
    }


def tie_advice(tie: dict[str, Any] | None, *, percent: bool) -> str:
    if tie is None:
        return ""
    pair = f"{tie['run']} and {tie['versus']}"
    if tie["detectable_lead"] is None:
        return f"{pair} score the same everywhere, so these problems cannot tell them apart."
    if percent and tie["detectable_lead"] >= 1:
        seen = "These problems are too few to show any lead reliably."
    else:
        lead = _amount(tie["detectable_lead"], percent)
        seen = f"These problems would show a lead of {lead} four times in five."
    if tie["more_problems"] is None:
        return f"{seen} {pair} are level; four times as many problems would show half that lead."
    return (
        f"{seen} If the {_amount(tie['gap'], percent)} between {pair} are real, about "
        f"{tie['more_problems']:,} more problems would settle it."
    )


def _amount(value: float, percent: bool) -> str:
    digits = 1 if value >= 0.001 else 2
    return f"{number(value, percent=percent, digits=digits)} {'points' if percent else 'units'}"
