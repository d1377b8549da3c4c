"""Several runs of one task or group: scores, paired differences and a verdict."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from lm_eval_tasks.benchmarks.abilities import Explained
from lm_eval_tasks.benchmarks.base import Benchmark, Description
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.reports.model import verdicts
from lm_eval_tasks.runs.checkpoints import natural_key
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.scorers.grades import Metric, Score, as_share
from lm_eval_tasks.solvers.zebra.departure import NEEDS, Departure
from lm_eval_tasks.stats import intervals as statistics
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.stats.standings import Part, Standings
from lm_eval_tasks.stats.weights import sharing_problems

K = TypeVar("K")
T = TypeVar("T")
FAILURES = ("wrong", "unreadable", "unfinished thinking", "empty")
FIRST_WRONG_STEP = "first_wrong_step"
_LEAST_BUDGET_POWER = 4


@dataclass(frozen=True)
class Pair:
    ahead: str
    behind: str
    difference: Estimate
    p: float
    p_corrected: float


class Changes(NamedTuple):
    """The ids of the problems that only this run solved, and that only the baseline solved."""

    fixed: Sequence[str]
    regressed: Sequence[str]

    @property
    def counts(self) -> dict[str, int]:
        return {"fixed": len(self.fixed), "regressed": len(self.regressed)}


@dataclass(frozen=True)
class TaskComparison:
    name: str
    runs: Mapping[str, GradedTask]
    """By label. Each has a grade for every problem."""
    problems: Mapping[str, Problem]
    descriptions: Mapping[str, Description]
    flags: Sequence[str]
    parts: int = 0
    """For a group, the number of its tasks."""
    wanted_metric: str | None = None
    verdicts: int = 1
    """How many tasks of the report share the chance of a false difference."""
    baseline: str | None = None
    rivals: Sequence[str] = ()
    """The runs whose changes against the baseline are counted."""

    @property
    def first(self) -> GradedTask:
        return next(iter(self.runs.values()))

    @property
    def method(self) -> Method[Benchmark]:
        return self.first.saved.method

    @property
    def title(self) -> str:
        return self.first.title

    @property
    def assisted(self) -> bool:
        return "assisted" in self.first.labels

    @property
    def cautions(self) -> list[str]:
        return [] if self.parts else list(self.first.cautions())

    @cached_property
    def metrics(self) -> list[Metric]:
        return [m for m in self.first.metrics if all(m in r.metrics for r in self.runs.values())]

    def has(self, metric: str) -> bool:
        return any(own.name == metric for own in self.metrics)

    @cached_property
    def metric(self) -> Metric:
        """The one that decides."""
        named = {metric.name: metric for metric in self.metrics}
        return named.get(self.wanted_metric or "") or named.get(self.first.primary, self.metrics[0])

    def is_share(self, metric: str) -> bool:
        """Whether it reads as a percentage, unlike a count."""
        return metric in self._shares

    @cached_property
    def _shares(self) -> set[str]:
        """A package that was written before metrics had units may leave a count undeclared."""
        return {
            metric.name
            for metric in self.metrics
            if metric.unit == "share"
            and all(abs(run.total(metric.name) or 0) <= 1 for run in self.runs.values())
        }

    @cached_property
    def digests(self) -> dict[str, bytes]:
        """What tells a problem from others, in any task."""
        return {key: self.first.grades[key].problem_digest for key in self.problems}

    @cached_property
    def clusters(self) -> dict[str, Hashable]:
        """What each problem shares with others, such as its story; or else the problem itself."""
        return {key: about.cluster or self.digests[key] for key, about in self.descriptions.items()}

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """The ids at each level, in numeric order."""
        levels = grouped({key: about.level for key, about in self.descriptions.items()})
        return {level: levels[level] for level in sorted(levels, key=natural_key)}

    def column(self, label: str, metric: str, keys: Iterable[str] | None = None) -> list[Score]:
        grades = self.runs[label].grades
        return [grades[key].scores[metric] for key in (self.problems if keys is None else keys)]

    def estimate(
        self, label: str, metric: str, keys: Iterable[str] | None = None
    ) -> Estimate | None:
        """On all the problems, or on some."""
        keys = list(self.problems if keys is None else keys)
        clusters = [self.clusters[key] for key in keys]
        return statistics.estimate(self.column(label, metric, keys), clusters)

    @cached_property
    def scores(self) -> dict[str, dict[str, Estimate | None]]:
        return {
            label: {metric.name: self.estimate(label, metric.name) for metric in self.metrics}
            for label in self.runs
        }

    @cached_property
    def by_budget(self) -> dict[str, dict[int, Estimate | None]]:
        """For each run, the share of problems that it solved with no reply longer than a budget."""
        if self.parts or self.method.samples > 1:  # a vote could change without its long replies
            return {}
        curves = {label: self._by_budget(run) for label, run in self.runs.items()}
        return {label: curve for label, curve in curves.items() if curve}

    def _by_budget(self, run: GradedTask) -> dict[int, Estimate | None]:
        own = run.saved.conditions.get("max_gen_toks")
        if not isinstance(own, int) or any(a.longest is None for a in run.attempts()):
            return {}
        clusters = [self.clusters[key] for key in self.problems]

        def solved(budget: float) -> Estimate | None:
            scores = [
                fmean(
                    as_share(a.scores[run.primary]).value * ((a.longest or 0) <= budget)
                    for a in run.grades[key].attempts
                )
                for key in self.problems
            ]
            return statistics.estimate(scores, clusters)

        lower = [2**power for power in range(_LEAST_BUDGET_POWER, (own - 1).bit_length())]
        return {budget: solved(budget) for budget in lower} | {own: solved(math.inf)}

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        counts = {
            label: Counter(grade.outcome for grade in run.attempts())
            for label, run in self.runs.items()
        }
        return _tallies(counts, ("right", *FAILURES))

    @cached_property
    def shown_outcomes(self) -> dict[str, dict[str, int]]:
        counts = {
            label: Counter(grade.shown_outcome for grade in run.attempts())
            for label, run in self.runs.items()
        }
        return _tallies(counts, ("right", *FAILURES))

    @cached_property
    def changes(self) -> dict[str, Changes]:
        if self.baseline is None or self.baseline not in self.runs:
            return {}
        solved = {
            label: set(filter(run.is_right, self.problems))
            for label, run in self.runs.items()
            if label == self.baseline or label in self.rivals
        }
        before = solved.pop(self.baseline)
        return {
            label: Changes(sorted(now - before), sorted(before - now))
            for label, now in solved.items()
        }

    @cached_property
    def departures(self) -> dict[str, dict[str, Departure | None]]:
        """For each run's wrong answers, where they leave the worked solution."""
        benchmark = self.method.benchmark
        if self.parts or not isinstance(benchmark, Explained):
            return {}
        found: dict[str, dict[str, Departure | None]] = {label: {} for label in self.runs}
        for key, problem in self.problems.items():  # all runs in turn, while its steps are cached
            for label, run in self.runs.items():
                if (answer := run.grades[key].wrong_answer) is not None:
                    found[label][key] = benchmark.departure(problem, answer)
        return found

    @cached_property
    def counted(self) -> dict[str, dict[str, dict[str, int]]]:
        """How often each note had each value: by note, run and value."""
        counts: dict[str, dict[str, Counter[str]]] = {}
        for label, run in self.runs.items():
            for grade in run.attempts():
                for note, value in grade.counted:
                    if note not in counts:
                        counts[note] = {label: Counter() for label in self.runs}
                    counts[note][label][value] += 1
        tallies = {note: _tallies(by_run, ()) for note, by_run in counts.items()}
        if any(self.departures.values()):
            needed = {
                label: Counter(found.needed if found else "none found" for found in own.values())
                for label, own in self.departures.items()
            }
            tallies[FIRST_WRONG_STEP] = _tallies(needed, NEEDS)
        return tallies

    @cached_property
    def part(self) -> Part:
        """The deciding scores of the runs for which they are defined."""
        columns = {label: self.column(label, self.metric.name) for label in self.runs}
        defined = {k: c for k, c in columns.items() if any(as_share(s).weight for s in c)}
        return Part(defined, [self.clusters[key] for key in self.problems])

    @cached_property
    def standings(self) -> Standings | None:
        return Standings([[self.part]], self.metric.higher_is_better) if self.part.scores else None

    @cached_property
    def pairs(self) -> list[Pair]:
        if self.standings is None:
            return []
        labels = self.standings.ranking
        found = {
            (i, j): self.standings.difference(labels[i], labels[j])
            for i, j in combinations(range(len(labels)), 2)
        }
        corrected = statistics.ryan({key: d.p for key, d in found.items()}, len(labels))
        return [
            Pair(labels[i], labels[j], d.estimate, d.p, min(1.0, corrected[i, j] * self.verdicts))
            for (i, j), d in found.items()
        ]

    @property
    def contenders(self) -> list[str]:
        return self.standings.contenders if self.standings else []

    @property
    def winner(self) -> str | None:
        return self.standings.winner if self.standings else None

    @property
    def verdict(self) -> str:
        name = self.metric.name
        return verdicts.verdict(self.standings, name, percent=self.is_share(name))

    @property
    def tie(self) -> dict[str, Any] | None:
        return verdicts.tie_record(self.standings, len(self.problems))

    @property
    def advice(self) -> str:
        return verdicts.tie_advice(self.tie, percent=self.is_share(self.metric.name))


def on_the_same_problems(tasks: Iterable[TaskComparison]) -> list[list[TaskComparison]]:
    """The tasks in sets. Those of a set share problems with its first, the plainest."""
    by_name = {task.name: task for task in sorted(tasks, key=_plainness)}
    sets = sharing_problems({name: set(task.digests.values()) for name, task in by_name.items()})
    return [[by_name[name] for name in names] for names in sorted(sets)]


def _plainness(task: TaskComparison) -> tuple[bool, int, str]:
    return task.assisted, len(task.name), task.name


def grouped(values: Mapping[K, T | None]) -> dict[T, list[K]]:
    """The keys that have each value, but for None."""
    groups: dict[T, list[K]] = {}
    for key, value in values.items():
        if value is not None:
            groups.setdefault(value, []).append(key)
    return groups


def _tallies(counts: Mapping[str, Counter[str]], usual: Sequence[str]) -> dict[str, dict[str, int]]:
    kinds = (*usual, *sorted({kind for count in counts.values() for kind in count} - {*usual}))
    return {label: {kind: count[kind] for kind in kinds} for label, count in counts.items()}
