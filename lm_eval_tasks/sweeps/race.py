"""Race a sweep's checkpoints.

Every call decides the race again from its first stage, and runs only what no folder has. So a race
that was killed, or joined later, ends as if all its checkpoints had run in one go.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Benchmark, Generated
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.runs.checkpoints import in_step_order
from lm_eval_tasks.runs.grading import grade_tasks
from lm_eval_tasks.runs.race_record import Entrant, RaceRecord
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.runs.stamps import Stamp
from lm_eval_tasks.scorers.grades import Score
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.stats import racing
from lm_eval_tasks.stats.racing import Answers, Pool, Stage
from lm_eval_tasks.stats.weights import task_weights
from lm_eval_tasks.sweeps.sweep import Portion, Sweep

_SPARE_REFUSALS = 3


class Course:
    """The problems of one task."""

    def __init__(self, task: Any, places: Sequence[int]) -> None:
        self.method: Method[Benchmark] = task.method
        self._problems, self._places = task.test_docs(), places
        self._max_refused: float = task.settings.max_refused
        self.problem: Callable[[int], Problem] = cache(self._problems.__getitem__)
        first = digest_of(self.problem(places[0]))
        self.keys = {(first, place) for place in places}
        """Tasks that open with the same problem are taken for methods on the same problems."""

    def max_refused(self, size: int) -> float:
        """For a stage. A few refusals that a full run would bear can be a large share of one."""
        most = min(
            self._max_refused * len(self._places), self._max_refused * size + _SPARE_REFUSALS
        )
        return min(1.0, most / size)

    def levels(self) -> list[list[int]]:
        levels: dict[Hashable, list[int]] = {}
        for place in self._places:
            levels.setdefault(self._level(place), []).append(place)
        return list(levels.values())

    def cluster(self, place: int) -> Hashable:
        about = self.method.benchmark.describe(self.problem(place))
        return about.cluster or about.statement

    def _level(self, place: int) -> Hashable:
        if isinstance(self.method.benchmark, Scalable) and isinstance(self._problems, Generated):
            return self._problems.level_number(place)  # a race may never need the problem itself
        return self.method.benchmark.describe(self.problem(place)).level


class Race:
    def __init__(
        self, sweep: Sweep, checkpoints: Sequence[str], say: Callable[[str], None]
    ) -> None:
        self._sweep, self._say = sweep, say
        earlier = RaceRecord.read(sweep.output)
        self._checkpoints = _field(sweep, checkpoints, earlier)
        self._courses = _courses(sweep)
        self._pools = _pools(self._courses)
        self._stages = racing.plan_stages(self._pools)
        known = earlier.entrants if earlier and earlier.terms == sweep.terms else {}
        self._deleted: set[str] = set()
        self._record = RaceRecord(
            terms=sweep.terms,
            tasks=[task for task, pool in self._pools.items() if pool.weight],
            stages=list(map(racing.size_of, self._stages)),
            entrants={name: self._entrant(name, known.get(name)) for name in self._checkpoints},
        )
        self._scores: dict[str, dict[str, dict[str, Score]]] = {}
        self.runs: dict[str, Run] = {}
        self.failures: list[str] = []

    @property
    def names(self) -> list[str]:
        return list(self._checkpoints)

    def run(self) -> None:
        record, output = self._record, self._sweep.output
        record.write(output)
        for look in racing.race(self.names, self._pools, self._stages, self._answer):
            leader = next(iter(look.scores))
            for name, score in look.scores.items():
                record.entrants[name].scores.append(score)
            for name in look.dropped:
                record.entrants[name].dropped_by = leader
                behind = 100 * (look.scores[leader] - look.scores[name])
                self._say(f"{name} is dropped: {behind:.1f} points behind {leader}")
            record.write(output)
        record.ended = True
        record.write(output)

    def _entrant(self, name: str, earlier: Entrant | None) -> Entrant:
        checkpoint = self._checkpoints[name]
        digest, files = self._sweep.fingerprint(checkpoint)
        if earlier and files < earlier.files:  # trainers delete old checkpoints
            self._deleted.add(name)
            digest, files = earlier.fingerprint, earlier.files
        return Entrant(checkpoint=without_login(checkpoint), fingerprint=digest, files=files)

    def _answer(self, names: Sequence[str], stage: Stage) -> dict[str, Answers]:
        sizes, answers = self._record.stages, {}
        number = sizes.index(size := racing.size_of(stage)) + 1
        for at, name in enumerate(names, 1):
            heading = f"[stage {number}/{len(sizes)}, {size:,} problems; {at}/{len(names)}] {name}"
            try:
                answers[name] = self._answers_of(name, stage, heading)
            except (LogicError, OSError) as error:
                self._record.entrants[name].failed = True
                self.failures.append(f"{name} failed in stage {number}: {error}")
                self._say(self.failures[-1])
        return answers

    def _answers_of(self, name: str, stage: Stage, heading: str) -> Answers:
        checkpoint, fingerprint = self._checkpoints[name], self._record.entrants[name].fingerprint
        if name not in self.runs:
            saved = self._sweep.finished(checkpoint, fingerprint, self._record.stages[0])
            if saved:
                self._take(name, saved)
        if (answers := self._on(stage, name)) is not None:
            self._say(f"{heading}: already answered")
            return answers
        if name in self._deleted:
            raise LogicError(f"it has to answer more problems, but {checkpoint} is no longer there")
        self._say(f"{heading}: running")
        self._take(name, self._sweep.evaluate(checkpoint, fingerprint, self._portion(stage)))
        if (answers := self._on(stage, name)) is None:
            raise LogicError("lm_eval ran other problems than the race chose")
        return answers

    def _portion(self, stage: Stage) -> Portion | None:
        """None for the last stage, which is run as a plain sweep would run it."""
        if stage is self._stages[-1]:
            return None
        return Portion(
            {task: sorted(places) for task, places in stage.items()},
            {t: {"max_refused": self._courses[t].max_refused(len(p))} for t, p in stage.items()},
        )

    def _take(self, name: str, run: Run) -> None:
        self.runs[name], self._scores[name] = run, {}
        for task, saved in run.tasks.items():
            (graded,), _ = grade_tasks([saved])
            primary = saved.method.primary
            self._scores[name][task] = {key: g.scores[primary] for key, g in graded.grades.items()}

    def _on(self, stage: Stage, name: str) -> Answers | None:
        """None if the checkpoint has not answered all of the stage."""
        answers = {}
        for task, places in stage.items():
            scores, problem = self._scores.get(name, {}).get(task, {}), self._courses[task].problem
            if not all(problem(place)["id"] in scores for place in places):
                return None
            answers[task] = {place: scores[problem(place)["id"]] for place in places}
        return answers


def _field(sweep: Sweep, checkpoints: Sequence[str], earlier: RaceRecord | None) -> dict[str, str]:
    """By the names of their folders: the checkpoints given, and those already in the race."""
    given = {sweep.folder(checkpoint).name: checkpoint for checkpoint in checkpoints}
    entered = {
        name: entrant.checkpoint
        for name, entrant in (earlier.entrants if earlier else {}).items()
        if Stamp.read(sweep.output / name)
    }
    if earlier and earlier.terms != sweep.terms and (others := sorted(entered.keys() - given)):
        raise LogicError(
            f"{sweep.output} holds a race with other options, or of another release: name "
            f"{', '.join(entered[name] for name in others)} too, or choose another --output"
        )
    field = entered | given
    order = in_step_order(
        [*(name for name in entered if name not in given), *given], field.__getitem__
    )
    return {name: field[name] for name in order}


def _courses(sweep: Sweep) -> dict[str, Course]:
    try:
        tasks: dict[str, Any] = sweep.options.selection.load()
    except LogicError as error:
        raise LogicError(f"--race: {error}") from None
    courses = {}
    for name, task in tasks.items():
        if why := _obstacle(task.method):
            raise LogicError(f"{name} cannot be raced: {why}. Sweep it without --race")
        if not (places := sweep.options.places(task)):
            raise LogicError(f"{name} has no problems to race on")
        courses[name] = Course(task, places)
    return courses


def _obstacle(method: Method[Benchmark]) -> str | None:
    if method.adaptive:
        return "it chooses its problems by each model's answers, and a race needs the same for all"
    if not next(m for m in method.metrics if m.name == method.primary).higher_is_better:
        return f"a race needs an accuracy, and its primary metric is {method.primary}"
    return None


def _pools(courses: Mapping[str, Course]) -> dict[str, Pool]:
    """Weighted as in the overall score, from which assisted tasks stay out unless all are."""
    deciding = {task: c for task, c in courses.items() if not c.method.assisted} or courses
    weights: dict[str, float] = {}
    for family in {course.method.family for course in deciding.values()}:
        own = {task: c.keys for task, c in deciding.items() if c.method.family == family}
        weights |= {task: share / len(own[task]) for task, share in task_weights(own).items()}
    return {
        task: Pool(c.method.family, c.levels(), cache(c.cluster), weights.get(task, 0))
        for task, c in courses.items()
    }
