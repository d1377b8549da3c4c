"""A group of tasks as one task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lm_eval_tasks.runs.grading import Graded, GradedTask
from lm_eval_tasks.runs.saved import Group
from lm_eval_tasks.scorers.grades import Share, as_share


def groups_of(
    groups: Mapping[str, Group], tasks: Mapping[str, GradedTask]
) -> dict[str, GradedTask]:
    """Those whose tasks are all there, and have an accuracy of the same name."""
    found = {
        name: _joined(name, [tasks[task] for task in group.tasks], group.by_size)
        for name, group in groups.items()
        if set(group.tasks) <= tasks.keys()
    }
    return {name: task for name, task in found.items() if task}


def key_in_group(task: str, problem: str) -> str:
    """Two tasks of a group may hold the same problem."""
    return f"{task}/{problem}"


def _joined(name: str, parts: Sequence[GradedTask], by_size: bool) -> GradedTask | None:
    first = parts[0]
    metrics = [m for m in first.metrics if not m.pooled and all(m in p.metrics for p in parts)]
    accuracies = [metric.name for metric in metrics if metric.higher_is_better]
    if not accuracies or any(part.saved.method.adaptive for part in parts):
        return None
    even = by_size or len({len(part.grades) for part in parts}) == 1
    return GradedTask(
        name,
        first.saved,
        metrics,
        primary=first.primary if first.primary in accuracies else accuracies[0],
        labels=[label for part in parts for label in part.labels],
        grades={
            key_in_group(part.name, key): grade if even else _weighted(grade, 1 / len(part.grades))
            for part in parts
            for key, grade in part.grades.items()
        },
    )


def _weighted(grade: Graded, weight: float) -> Graded:
    shares = {name: as_share(score) for name, score in grade.scores.items()}
    scores = {name: Share(s.value * weight, s.weight * weight) for name, s in shares.items()}
    return replace(grade, scores=scores)
