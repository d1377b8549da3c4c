"""Runs of one model that differ only in their sampling seed."""

from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.runs.saved import Run, SavedTask


def averaged(runs: Sequence[Run]) -> list[Run]:
    """Each set of such runs as one, whose tasks hold the others as `repeats`."""
    kept: list[Run] = []
    for run in runs:
        at = next((at for at, other in enumerate(kept) if is_repeat(run, other)), None)
        if at is None:
            kept.append(run)
            continue
        tasks = {
            name: replace(task, repeats=[*task.repeats, *_each(run.tasks[name])])
            for name, task in kept[at].tasks.items()
        }
        kept[at] = replace(kept[at], files=[*kept[at].files, *run.files], tasks=tasks)
    return kept


def is_repeat(run: Run, other: Run) -> bool:
    return _setup(run) == _setup(other) and not any(
        a.seeds == b.seeds
        for name, task in run.tasks.items()
        for a in _each(task)
        for b in _each(other.tasks[name])
    )


def _each(task: SavedTask) -> list[SavedTask]:
    return [replace(task, repeats=()), *task.repeats]


def _setup(run: Run) -> object:
    tasks = {
        name: (task.terms, task.method.labels, {**task.conditions, "seed": None})
        for name, task in run.tasks.items()
    }
    return run.model, run.label, run.engine, tasks
