"""Which fallacies each run commits."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lm_eval_tasks.benchmarks.questions.fallacies import METRICS
from lm_eval_tasks.generators.fallacies import FALLACIES
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import Block, Section, Table, interval
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.scorers.grades import Half
from lm_eval_tasks.stats import intervals as statistics
from lm_eval_tasks.stats.intervals import ALPHA, Estimate

if TYPE_CHECKING:
    from lm_eval_tasks.reports.figures.drawing import Picture, Styles

_LEGEND = (
    "Each figure is how much more often, in points, the run drew the tempting conclusion from a "
    "lure than from a plain gap. A fallacy is named if that is significant at 5%, corrected for "
    "all runs and fallacies."
)
_MAX_NAMED = 12


class Finding(NamedTuple):
    estimate: Estimate
    p: float
    """One-sided, and not yet corrected."""


Profile = Mapping[str, Finding]


def finding(halves: Sequence[Half]) -> Finding | None:
    """From the halves of one fallacy. A triplet counts if it has both its lure and its gap."""
    lures, gaps = ({h.pair: abs(h.value) for h in halves if h.weight == w} for w in (1, 0))
    if not (pairs := [pair for pair in lures if pair in gaps]):
        return None
    found = statistics.difference([lures[p] for p in pairs], [gaps[p] for p in pairs])
    assert found is not None
    p = found.p / 2 if found.estimate.value > 0 else 1.0
    return Finding(_interval(tuple(sorted(lures[pair] - gaps[pair] for pair in pairs))), p)


@lru_cache(maxsize=1024)
def _interval(differences: tuple[float, ...]) -> Estimate:
    """The gate's, since a t interval has no width where all triplets agree, as they often do."""
    from lm_eval_tasks.stats.gate import Gaps, bounds  # it is slow to import

    weights = np.full(len(differences), 1 / len(differences))
    return bounds([Gaps.of(weights * differences, weights)], ALPHA / 2)


def fallacies_section(tasks: Sequence[TaskComparison], runs: Sequence[Run]) -> Section | None:
    profiled = [
        (task, {label: _profile(task, label) for label in task.runs})
        for task in tasks
        if not task.parts and all(task.has(metric.name) for metric in METRICS.values())
    ]
    if not (tests := sum(len(own) for _, profiles in profiled for own in profiles.values())):
        return None
    blocks: list[Block] = []
    record: dict[str, dict[str, Any]] = {}
    facts = []
    for task, profiles in profiled:
        named = []
        for label, profile in profiles.items():
            for name, (estimate, p) in profile.items():
                figures = {**estimate._asdict(), "p": p, "p_corrected": min(1.0, p * tests)}
                said = _in_words(label, name, estimate) if p * tests < ALPHA else ""
                named += [said] if said else []
                own = record.setdefault(task.name, {}).setdefault(label, {})
                own[name] = figures | {"significant": bool(said)}
                about = {"kind": "fallacy", "task": task.name, "run": label, "name": name}
                facts.append(about | figures | {"text": said})
        more = [f"And {len(named) - _MAX_NAMED} more."] * (len(named) > _MAX_NAMED)
        blocks += [_table(task, profiles), *named[:_MAX_NAMED], *more]
        blocks += [] if named else ["No fallacy is shown. That does not rule out a rare one."]
    pictures = partial(_pictures, profiled, runs)
    return Section("fallacies", "Fallacies", [*blocks, _LEGEND], record, facts, pictures)


def _profile(task: TaskComparison, label: str) -> Profile:
    columns = {name: task.column(label, metric.name) for name, metric in METRICS.items()}
    found = {n: finding([s for s in own if isinstance(s, Half)]) for n, own in columns.items()}
    return {name: own for name, own in found.items() if own}


def _in_words(label: str, name: str, estimate: Estimate) -> str:
    value, space, ends = interval(estimate, digits=0).partition(" ")
    return f"{label} {FALLACIES[name].does}: {value}%{space}{ends}"


def _table(task: TaskComparison, profiles: Mapping[str, Profile]) -> Table:
    rows = [
        [label, *(interval(own[n].estimate if n in own else None, digits=0) for n in METRICS)]
        for label, own in profiles.items()
    ]
    return Table(task.title, ["run", *METRICS], rows)


def _pictures(
    profiled: Sequence[tuple[TaskComparison, Mapping[str, Profile]]],
    runs: Sequence[Run],
    styles: "Styles",
) -> Iterator["Picture"]:
    from lm_eval_tasks.reports.figures.fallacies import fallacy_figures

    for task, profiles in profiled:
        estimates = {k: {n: f.estimate for n, f in own.items()} for k, own in profiles.items()}
        yield from fallacy_figures(task.title, estimates, runs, styles)
