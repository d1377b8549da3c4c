"""A solver's effort on the problems of a report, with a bound on the work that it takes."""

from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.progress import progress
from lm_eval_tasks.reports.model.task_comparison import TaskComparison

MAX_PROBLEMS = 500
MAX_MISSES = 3
"""Once this many problems took too much work, the harder ones are not tried."""
_MEASURED_FOR_A_MISS = 20
"""So many that were measured allow one miss more: a large set has more outliers."""


class Measured(NamedTuple):
    efforts: dict[str, float]
    """By id."""
    sampled: int
    """How many problems were drawn. Those without an effort took too much work."""


class Efforts:
    """Each problem is measured once, however many tasks have it."""

    def __init__(self) -> None:
        self._known: dict[bytes, float | None] = {}

    def of(self, task: TaskComparison) -> Measured:
        benchmark = task.method.benchmark
        sample = Draws("efforts").shuffled(sorted(task.problems))[:MAX_PROBLEMS]
        sample.sort(key=lambda key: task.descriptions[key].difficulty or 0)
        efforts, misses = {}, 0
        for key in progress(sample, f"counting {benchmark.effort_scale}"):
            if (digest := task.digests[key]) not in self._known:
                self._known[digest] = benchmark.effort(task.problems[key])
            if (effort := self._known[digest]) is not None:
                efforts[key] = effort
            elif (misses := misses + 1) >= MAX_MISSES + len(efforts) // _MEASURED_FOR_A_MISS:
                break
        return Measured(efforts, len(sample))
