"""The problems of a race's tasks, as the sweep and each of its workers work them out."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Generated
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.stats.racing import Pool, Rules
from lm_eval_tasks.stats.weights import task_weights

if TYPE_CHECKING:
    from lm_eval_tasks.harness.task import LogicTask


def rules_for(tasks: Mapping["LogicTask", Sequence[int]]) -> Rules:
    """From each task with the places of its problems.

    They are weighted as in the overall score, from which assisted tasks stay out unless all are.
    """
    for task, places in tasks.items():
        _check(task, places)
    deciding = [task for task in tasks if not task.method.assisted] or list(tasks)
    weights: dict[str, float] = {}
    for family in {task.method.family for task in deciding}:
        own = {t.task_name: _keys(t, tasks[t]) for t in deciding if t.method.family == family}
        weights |= {name: share / len(own[name]) for name, share in task_weights(own).items()}
    return Rules(
        {
            task.task_name: Pool(
                task.method.family,
                _levels(task, places),
                cache(partial(_cluster, task)),
                weights.get(task.task_name, 0),
            )
            for task, places in tasks.items()
        }
    )


def _check(task: "LogicTask", places: Sequence[int]) -> None:
    method, why = task.method, None
    if method.adaptive:
        why = "it chooses its problems by each model's answers, and a race needs the same for all"
    elif not next(m for m in method.metrics if m.name == method.primary).higher_is_better:
        why = f"a race needs an accuracy, and its primary metric is {method.primary}"
    if why:
        raise LogicError(f"{task.task_name} cannot be raced: {why}. Sweep it without --race")
    if not places:
        raise LogicError(f"{task.task_name} has no problems to race on")


def _keys(task: "LogicTask", places: Sequence[int]) -> set[Hashable]:
    """Tasks that open with the same problem are taken for methods on the same problems."""
    first = digest_of(task.problem(places[0]))
    return {(first, place) for place in places}


def _levels(task: "LogicTask", places: Sequence[int]) -> list[list[int]]:
    problems, levels = task.test_docs(), dict[Hashable, list[int]]()
    for place in places:
        level: Hashable
        if isinstance(task.benchmark, Scalable) and isinstance(problems, Generated):
            level = problems.level_number(place)  # without making the problem
        else:
            level = task.benchmark.describe(task.problem(place)).level
        levels.setdefault(level, []).append(place)
    return list(levels.values())


def _cluster(task: "LogicTask", place: int) -> Hashable:
    about = task.benchmark.describe(task.problem(place))
    return about.cluster or about.statement
