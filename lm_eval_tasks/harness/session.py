"""Answer all the requests of a run's logic tasks."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lm_eval_tasks.engine.diagnostics.progress import Extent, Progress
from lm_eval_tasks.engine.driver import Driver
from lm_eval_tasks.harness.backends import connect
from lm_eval_tasks.harness.output import check_output
from lm_eval_tasks.harness.pitfalls import stray_settings, unused_settings
from lm_eval_tasks.harness.racer import Racer
from lm_eval_tasks.harness.saving import open_stores
from lm_eval_tasks.recipe import settings_in_force
from lm_eval_tasks.runs.assignment import Assignment
from lm_eval_tasks.settings import Settings

if TYPE_CHECKING:
    from lm_eval_tasks.harness.task import LogicTask

logger = logging.getLogger(__name__)


def converse(lm: Any, tasks: Sequence["LogicTask"]) -> None:
    outside = tasks[0].layers.outside
    backend = connect(lm, outside)
    works = [task.work(backend) for task in tasks]

    used = {task.task_name: settings_in_force(task.method) for task in tasks}
    warnings = [*stray_settings(outside, backend.model)]
    for task, work in zip(tasks, works, strict=True):
        warnings += unused_settings(task.layers.typed, used)
        for layer in task.layers.defaults:
            warnings += unused_settings(Settings.for_task(task.task_name, layer).given, used)
        warnings += (f"{task.task_name}: {caveat}" for caveat in task.benchmark.caveats)
        if task.method.generates:
            backend.check(work.decoding)
            warnings += (*backend.warnings(work.decoding), *work.decoding.thinking.warnings())
    warnings += check_output()
    plan = sum((task.extent() for task in tasks if task.method.generates), Extent())
    warnings += backend.advice_for(plan.tokens)
    for warning in dict.fromkeys(warnings):
        logger.warning(warning)

    path = tasks[0].layers.assignment
    assignment = Assignment.read(Path(path)) if path else None
    race = None
    if assignment:
        assignment.check_weights()
        race = Racer(assignment.race, tasks, backend) if assignment.race else None
    size = sum(work.size for work in works)
    with (
        open_stores(backend, [work.decoding for work in works], assignment) as stores,
        closing(backend),
        closing(Progress(size, shown=lm.rank == 0, watched=bool(assignment))) as progress,
    ):
        progress.announce(sum(backend.gather(plan), Extent()))
        Driver(backend, stores, progress).run(works, race)
