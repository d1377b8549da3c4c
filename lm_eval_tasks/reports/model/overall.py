"""One score for each run, over all the benchmarks, and one verdict."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from lm_eval_tasks.reports.model import verdicts
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.stats.standings import Part, Standings
from lm_eval_tasks.stats.weights import task_weights


class Weighted(NamedTuple):
    task: TaskComparison
    weight: float
    """Its share of its benchmark."""


@dataclass(frozen=True)
class Overall:
    benchmarks: Mapping[str, Sequence[Weighted]]
    """By title. It is empty if no task can count."""
    left_out: Mapping[str, str]
    """Why, by the task's name."""

    @property
    def tasks(self) -> list[TaskComparison]:
        return [task for own in self.benchmarks.values() for task, _ in own]

    @property
    def problems(self) -> int:
        return len({digest for task in self.tasks for digest in task.digests.values()})

    @property
    def repeats_problems(self) -> bool:
        return self.problems < sum(len(task.problems) for task in self.tasks)

    @property
    def percent(self) -> bool:
        return all(task.is_share(task.metric.name) for task in self.tasks)

    @property
    def name(self) -> str:
        """Of the score."""
        return self.tasks[0].metric.name if len(self.tasks) == 1 else "overall score"

    @cached_property
    def standings(self) -> Standings | None:
        return self._standings(self.benchmarks.values()) if self.benchmarks else None

    @property
    def scores(self) -> dict[str, Estimate]:
        """Best first."""
        standings = self.standings
        return {run: standings.scores[run] for run in standings.ranking} if standings else {}

    @cached_property
    def by_benchmark(self) -> dict[str, dict[str, Estimate]]:
        return {title: self._standings([own]).scores for title, own in self.benchmarks.items()}

    def mean(self, label: str, metric: str) -> float | None:
        """Another metric, weighted as the score is, over the tasks that have it.

        None if it is undefined in any of them: a mean of fewer tasks would not be comparable.
        """
        means = []
        for own in self.benchmarks.values():
            held = [(t.runs[label].total(metric), weight) for t, weight in own if t.has(metric)]
            terms = [total * weight for total, weight in held if total is not None]
            if len(terms) < len(held):
                return None
            if held:
                means.append(math.fsum(terms) / math.fsum(weight for _, weight in held))
        return fmean(means) if means else None

    @property
    def winner(self) -> str | None:
        return self.standings.winner if self.standings else None

    @property
    def contenders(self) -> list[str]:
        return self.standings.contenders if self.standings else []

    @property
    def verdict(self) -> str:
        if self.standings is None:
            return "There is no overall score: it takes an unassisted task that every run has."
        return verdicts.verdict(self.standings, self.name, percent=self.percent)

    @property
    def tie(self) -> dict[str, Any] | None:
        return verdicts.tie_record(self.standings, self.problems)

    @property
    def advice(self) -> str:
        return verdicts.tie_advice(self.tie, percent=self.percent)

    def _standings(self, benchmarks: Iterable[Sequence[Weighted]]) -> Standings:
        parts: list[list[Part]] = [
            [task.part._replace(weight=weight) for task, weight in own] for own in benchmarks
        ]
        return Standings(parts, self.tasks[0].metric.higher_is_better)


def overall_of(tasks: Iterable[TaskComparison], labels: Sequence[str]) -> Overall:
    """Groups add nothing, since their tasks are there too."""
    leaves = [task for task in tasks if not task.parts]
    left_out = {task.name: why for task in leaves if (why := _unfit(task, labels))}
    fit = [task for task in leaves if task.name not in left_out]
    # The scale of the metric that the user asked for, or else that of accuracies.
    scale = min(
        fit,
        key=lambda task: (task.metric.name != task.wanted_metric, _scale(task) is not None),
        default=None,
    )
    named: dict[str, list[TaskComparison]] = {}
    for task in fit:
        if scale and _scale(task) != _scale(scale):
            left_out[task.name] = f"{task.metric.name} is on another scale"
        else:
            named.setdefault(task.method.family, []).append(task)
    benchmarks = {
        name if len(own) > 1 else own[0].title: _weighted(own) for name, own in named.items()
    }
    return Overall(benchmarks, left_out)


def _unfit(task: TaskComparison, labels: Sequence[str]) -> str | None:
    if task.assisted:
        return "assisted"
    if len(task.runs) < len(labels):
        return "not in every run"
    return f"{task.metric.name} is undefined" if len(task.part.scores) < len(labels) else None


def _scale(task: TaskComparison) -> str | None:
    """All accuracies can be averaged, and any other metric only with itself."""
    metric = task.metric
    return None if metric.higher_is_better and task.is_share(metric.name) else metric.name


def _weighted(tasks: Sequence[TaskComparison]) -> list[Weighted]:
    by_name = {task.name: task for task in tasks}
    weights = task_weights({name: set(task.digests.values()) for name, task in by_name.items()})
    return [Weighted(by_name[name], weight) for name, weight in weights.items()]
