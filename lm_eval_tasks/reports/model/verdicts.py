"""Standings in words: the winner, or the contenders and what it would take to part them."""

from typing import Any

from lm_eval_tasks.reports.tables import listed, number, rounded_up
from lm_eval_tasks.stats.standings import Standings


def verdict(standings: Standings | None, metric: str, *, percent: bool) -> str:
    if standings is None or not standings.leads:
        return f"Nothing to compare: fewer than two runs have a score for {metric}."
    rival, lead = next(iter(standings.leads.items()))
    value, *ends = lead.estimate
    bounds = sorted(end if value >= 0 else -end for end in ends if end is not None)
    reach = " to ".join(number(end, percent=percent) for end in bounds)
    gap, reach = _amount(abs(value), percent), reach and f" (95% interval {reach})"
    if standings.winner:
        return f"{standings.winner} is best: {gap} of {metric} ahead of {rival}{reach}."
    close = f"It is too close to call between {listed(standings.contenders)} on {metric}."
    return f"{close} {standings.ranking[0]} leads by {gap}{reach}." if value else close


def tie_record(standings: Standings | None, problems: int) -> dict[str, Any] | None:
    """For a tie, what it takes to part the leader from the rival that is hardest to rule out."""
    if standings is None or standings.winner or not standings.leads:
        return None
    leader, leads = standings.ranking[0], standings.leads
    rival = max(leads, key=lambda run: leads[run].p)
    resolution = standings.resolution(leader, rival)
    growth = resolution and resolution.growth
    more = rounded_up((growth - 1) * problems) if growth else None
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
        seen = f"With this many problems, a lead must be about {lead} to show reliably."
    if tie["more_problems"] is None:
        return f"{seen} {pair} are level."
    return (
        f"{seen} If the {_amount(tie['gap'], percent)} between {pair} are real, about "
        f"{tie['more_problems']:,} more problems would settle it."
    )


def _amount(value: float, percent: bool) -> str:
    digits = 1 if value >= 0.001 else 2
    return f"{number(value, percent=percent, digits=digits)} {'points' if percent else 'units'}"
