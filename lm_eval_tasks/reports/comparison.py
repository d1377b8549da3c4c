"""Scores, paired differences and a verdict for each task."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.reports import comparable
from lm_eval_tasks.runs.grading import Graded, GradedTask, grade_tasks, groups_of
from lm_eval_tasks.runs.reward_model import RewardModel
from lm_eval_tasks.runs.saved import Run, SavedTask
from lm_eval_tasks.scorers import statistics
from lm_eval_tasks.scorers.grades import Metric, Score
from lm_eval_tasks.scorers.statistics import ALPHA, Estimate

FAILURES = ("wrong", "unreadable", "unfinished thinking", "empty")


@dataclass(frozen=True)
class Pair:
    ahead: str
    behind: str
    difference: Estimate
    p: float
    p_corrected: float

    @property
    def real(self) -> bool:
        return self.p_corrected < ALPHA


@dataclass(frozen=True)
class TaskComparison:
    name: str
    runs: Mapping[str, GradedTask]
    """By label. Each has a grade for every problem, in their order."""
    problems: Mapping[str, Problem]
    flags: Sequence[str]
    parts: int = 0
    """For a group, the number of its tasks."""
    wanted_metric: str | None = None
    verdicts: int = 1
    """How many tasks of the report share the chance of a false difference."""

    @property
    def saved(self) -> SavedTask:
        return next(iter(self.runs.values())).saved

    @property
    def title(self) -> str:
        return self.saved.method.title(self.name)

    @cached_property
    def metrics(self) -> list[Metric]:
        first, *others = self.runs.values()
        return [m for m in first.metrics if all(m in run.metrics for run in others)]

    @cached_property
    def metric(self) -> Metric:
        """The one that decides. For best-of-N it is the vote, as `pass_at_n` needs an oracle."""
        named = {metric.name: metric for metric in self.metrics}
        return named.get(self.wanted_metric or "") or named.get("majority_acc") or self.metrics[0]

    @cached_property
    def stories(self) -> list[str] | None:
        """Each question's story, if some questions share one."""
        stories = [
            str(problem.get("context", problem.get("puzzle"))) if "question" in problem else key
            for key, problem in self.problems.items()
        ]
        return stories if len(set(stories)) < len(stories) else None

    def grades(self, label: str) -> list[Graded]:
        return list(self.runs[label].grades.values())

    def column(self, label: str, metric: str) -> list[Score]:
        return [grade.scores[metric] for grade in self.grades(label)]

    @cached_property
    def scores(self) -> dict[str, dict[str, Estimate | None]]:
        return {
            label: {
                metric.name: statistics.estimate(self.column(label, metric.name), self.stories)
                for metric in self.metrics
            }
            for label in self.runs
        }

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        counts = {label: Counter(g.outcome for g in self.grades(label)) for label in self.runs}
        usual = ("right", *FAILURES)
        kinds = (*usual, *sorted({kind for count in counts.values() for kind in count} - {*usual}))
        return {label: {kind: count[kind] for kind in kinds} for label, count in counts.items()}

    @cached_property
    def ranking(self) -> list[str]:
        """Best first, without the runs for which the metric is undefined."""
        name = self.metric.name
        values = {label: e.value for label, row in self.scores.items() if (e := row[name])}
        return sorted(values, key=values.__getitem__, reverse=self.metric.higher_is_better)

    @cached_property
    def pairs(self) -> list[Pair]:
        labels = self.ranking
        columns = [self.column(label, self.metric.name) for label in labels]
        found = {
            (i, j): difference
            for i, j in combinations(range(len(labels)), 2)
            if (difference := statistics.difference(columns[i], columns[j], self.stories))
        }
        corrected = statistics.ryan({key: d.p for key, d in found.items()}, len(labels))
        return [
            Pair(labels[i], labels[j], d.estimate, d.p, min(1.0, corrected[i, j] * self.verdicts))
            for (i, j), d in found.items()
        ]

    @property
    def contenders(self) -> list[str]:
        """The leader, and those that it is not shown to beat."""
        beaten = {p.behind for p in self.pairs if p.real and p.ahead == self.ranking[0]}
        return [label for label in self.ranking if label not in beaten]

    @property
    def winner(self) -> str | None:
        return self.ranking[0] if self.pairs and len(self.contenders) == 1 else None

    @property
    def verdict(self) -> str:
        if not self.pairs:
            return f"Nothing to compare: fewer than two runs have a score for {self.metric.name}."
        if self.winner:
            closest = self.pairs[0]
            return (
                f"{self.winner} is best: {abs(closest.difference.value) * 100:.1f} points of "
                f"{self.metric.name} ahead of {closest.behind}."
            )
        *most, last = self.contenders
        return (
            f"It is too close to call between {', '.join(most)} and {last} on {self.metric.name}."
        )


@dataclass(frozen=True)
class Comparison:
    runs: Sequence[Run]
    tasks: Sequence[TaskComparison]
    notes: Sequence[str]


def compare(
    runs: Sequence[Run],
    *,
    metric: str | None = None,
    intersect: bool = False,
    reward: RewardModel | None = None,
    notes: Sequence[str] = (),
) -> Comparison:
    names = sorted({name for run in runs for name in run.tasks})
    saved = {name: {r.label: r.tasks[name] for r in runs if name in r.tasks} for name in names}
    if len(runs) > 1 and all(len(tasks) == 1 for tasks in saved.values()):
        held = "; ".join(f"{run.label} has {', '.join(run.tasks)}" for run in runs)
        raise LogicError(f"the runs have no task in common: {held}")
    for name, tasks in saved.items():  # before the slow part
        comparable.check_terms(name, tasks)
    labels = [run.label for run in runs]
    compared = [_compare(name, tasks, labels, intersect, reward) for name, tasks in saved.items()]
    compared = [*_groups(compared, labels), *compared]

    metrics = dict.fromkeys(m.name for task in compared for m in task.metrics)
    if metric and metric not in metrics:
        raise LogicError(f"no task has the metric {metric}; they have {', '.join(metrics)}")
    verdicts = sum(len(task.runs) > 1 for task in compared)
    notes = [*notes, *([f"The reward model is {reward.name}.", *reward.notes()] if reward else [])]
    if foreign := sorted({name for run in runs for name in run.foreign}):
        notes.append(f"Left out, as they are not tasks of lm-eval-logic: {', '.join(foreign)}.")
    return Comparison(
        runs, [replace(task, wanted_metric=metric, verdicts=verdicts) for task in compared], notes
    )


def _compare(
    name: str,
    tasks: Mapping[str, SavedTask],
    labels: Sequence[str],
    intersect: bool,
    reward: RewardModel | None,
) -> TaskComparison:
    graded, problems = grade_tasks(list(tasks.values()), reward)
    runs = dict(zip(tasks, graded, strict=True))
    shared = comparable.shared_problems(name, runs, intersect=intersect)
    flags = [*comparable.condition_flags(tasks), *_notes(runs)]
    if len(shared) < len(problems):
        flags.append(f"only the {len(shared):,} problems that all runs share are scored")
    if absent := [label for label in labels if label not in runs]:
        flags.append(f"not run by {', '.join(absent)}")
    problems = {key: problems[key] for key in shared}
    for run in graded:
        run.grades = {key: run.grades[key] for key in shared}
    flags += comparable.prompt_flags(name, runs, problems)
    return TaskComparison(name, runs, problems, flags)


def _notes(runs: Mapping[str, GradedTask]) -> Iterator[str]:
    owners: dict[str, list[str]] = {}
    for label, run in runs.items():
        for note in run.notes():
            owners.setdefault(note, []).append(label)
    for note, labels in owners.items():
        yield note if len(labels) == len(runs) else f"{', '.join(labels)}: {note}"


def _groups(tasks: Sequence[TaskComparison], labels: Sequence[str]) -> Iterator[TaskComparison]:
    groups = {label: groups_of(t.runs[label] for t in tasks if label in t.runs) for label in labels}
    for name in dict.fromkeys(name for own in groups.values() for name in own):
        runs = {label: own[name] for label, own in groups.items() if name in own}
        keys = next(iter(runs.values())).grades.keys()
        members = {t.name for t in tasks for run in t.runs.values() if run.saved.group == name}
        parts = [task for task in tasks if task.name in members]
        problems = {key: problem for part in parts for key, problem in part.problems.items()}
        flags = ["see the flags of its tasks"] if any(part.flags for part in parts) else []
        yield TaskComparison(name, runs, {key: problems[key] for key in keys}, flags, len(parts))
