"""A worker's part in a race: answer in the race's order, and stop once a rival is better."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lm_eval_tasks.engine.jobs import Job
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backends.base import HarnessBackend
from lm_eval_tasks.harness.race_problems import rules_for
from lm_eval_tasks.methods.accounting import grade_logged
from lm_eval_tasks.runs.assignment import RaceEntry, RaceScores
from lm_eval_tasks.scorers.grades import Share, as_share

if TYPE_CHECKING:
    from lm_eval_tasks.harness.task import LogicTask

_SPARE_REFUSALS = 3
"""A few refusals that a full run would bear can be a large share of a stage."""


class Racer:
    def __init__(
        self, entry: RaceEntry, tasks: Sequence["LogicTask"], backend: HarnessBackend
    ) -> None:
        self._entry, self._backend = entry, backend
        self._tasks = {task.task_name: task for task in tasks}
        self._rules = rules_for({task: task.asked for task in tasks})
        left = {
            (task.task_name, task.asked[request.doc_id]): request.job
            for task in tasks
            for request in task.instances
        }
        self._added: list[dict[tuple[str, int], Job]] = []
        for stage in self._rules.stages:
            keys = [(name, place) for name, places in stage.items() for place in places]
            self._added.append({key: left.pop(key) for key in keys if key in left})
        self.stages: Sequence[Sequence[Job]] = [list(jobs.values()) for jobs in self._added]
        # A back end that answers in batches would answer every stage before the first look.
        self.overlaps = backend.streams and all(task.method.generates for task in tasks)
        self._scores: dict[str, dict[int, Share]] = {name: {} for name in self._tasks}
        self._refused = dict.fromkeys(self._tasks, 0.0)

    def goes_on(self, stage: int) -> bool:
        graded = [self._grade(*key, job) for key, job in self._added[stage].items()]
        everyone = self._backend.gather(graded)
        for name, place, score, refused in (each for rank in everyone for each in rank):
            self._scores[name][place] = score
            self._refused[name] += refused
        if not self._backend.max_over_ranks(bool(everyone) and self._is_beaten(stage)):
            return True
        for name, task in self._tasks.items():
            task.keep_only(self._rules.stages[stage][name])
        return False

    def _grade(self, name: str, place: int, job: Job) -> tuple[str, int, Share, float]:
        task = self._tasks[name]
        grade = grade_logged(task.method, task.problem(place), job.response, job.endings)
        return name, place, as_share(grade.scores[task.method.primary]), job.lost

    def _is_beaten(self, stage: int) -> bool:
        for name, refused in self._refused.items():
            most, size = self._tasks[name].settings.max_refused, len(self._scores[name])
            if refused > most * size + _SPARE_REFUSALS:  # or the server would decide the race
                raise LogicError(
                    f"{name}: the server has refused {refused:.3g} of the first {size:,} problems, "
                    f"which is past max_refused ({most})"
                )
        if stage + 1 < self._entry.least_stages:
            return False
        folder, own = self._entry.folder, RaceScores(stages=stage + 1, scores=self._scores)
        own.write(folder)
        field = RaceScores.of_all(folder.parent) | {folder.name: own}
        return bool(self._rules.beaten_by(folder.name, field, self._entry.rivals))
