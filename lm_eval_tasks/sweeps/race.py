"""The plan of a race: who runs next, and who is out.

A worker stops itself once it is beaten. The same rule is applied here to all that the folders hold,
so a race that was killed, or joined later, keeps its guarantee.
"""

from collections.abc import Sequence

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.race_problems import rules_for
from lm_eval_tasks.runs.assignment import RaceEntry, RaceScores
from lm_eval_tasks.runs.grading import grade_tasks
from lm_eval_tasks.runs.race_record import Entrant, RaceRecord
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.scorers.grades import Share, as_share
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.stats.racing import next_to_run, size_of
from lm_eval_tasks.sweeps.entries import Entry
from lm_eval_tasks.sweeps.folder import Stored
from lm_eval_tasks.sweeps.scheduler import Plan
from lm_eval_tasks.sweeps.sweep import Sweep

WATCHED_RIVALS = 100
"""Allowed for from the start where more will come, so that none has to be loaded again."""


class Race(Plan):
    def __init__(self, sweep: Sweep, *, watching: bool) -> None:
        super().__init__(sweep)
        self._fewest_rivals = WATCHED_RIVALS if watching else 0
        try:
            self._tasks = sweep.options.selection.load()
        except LogicError as error:
            raise LogicError(f"--race: {error}") from None
        self._rules = rules_for({t: sweep.options.places(t) for t in self._tasks.values()})
        self._sizes = list(map(size_of, self._rules.stages))
        self._taken: dict[str, Stored | None] = {}
        self._answered: dict[str, RaceScores] = {}
        self._scores: dict[str, list[float]] = {}
        self._beaten: dict[str, str] = {}
        self._stale = True
        self._earlier: dict[str, Entrant] = {}

    def enter(self, checkpoints: Sequence[str]) -> None:
        """With those that are already in the race."""
        super().enter(checkpoints)
        output, earlier = self._sweep.output, self.entries.earlier_race
        for name in RaceScores.of_all(output):  # of a killed worker, or of other weights
            RaceScores.withdraw(output / name)
        if not earlier:
            return
        self._earlier = earlier.entrants
        entered = [name for name in earlier.entrants if name in self.entries.sources]
        named = {entry.name for entry in self.entries}
        if not self.entries.has_terms(earlier.terms):
            if others := [self.entries.sources[n].checkpoint for n in entered if n not in named]:
                raise LogicError(
                    f"{output} holds a race with other options: name {', '.join(others)} too, or "
                    "choose another --output"
                )
            self._earlier = {}
        for name in entered:
            self.entries.add_earlier(name)

    def waiting(self) -> list[Entry]:
        self._decide()
        return [entry for entry in self.entries if entry.can_run and not self._is_settled(entry)]

    def next(self) -> Entry | None:
        if not (waiting := {entry.name: entry for entry in self.waiting()}):
            return None
        leader = max(self._scores, key=lambda n: (len(s := self._scores[n]), s[-1]), default=None)
        return waiting[next_to_run([entry.name for entry in self.entries], waiting, leader)]

    def take(self, entry: Entry) -> None:
        entry.folder.claim(entry.checkpoint)  # or an interruption would withdraw it
        name, stored = entry.name, None if entry.failure else entry.stored
        if name not in self._taken or self._taken[name] is not stored:
            self._taken[name] = stored
            self._answered.pop(name, None)
            self._scores.pop(name, None)
            if stored and (answered := self._answers_of(stored.run)).stages:
                self._answered[name], self._scores[name] = answered, self._rules.scores(answered)
            elif stored and entry.tried and not entry.deleted:
                entry.failure = "lm_eval ran other problems than the race chose"
        if name in self._answered:
            self._answered[name].write(entry.folder.path)
        else:
            RaceScores.withdraw(entry.folder.path)
        self._stale = True

    def race_entry(self, entry: Entry) -> RaceEntry:
        # A rival that is still running may have stopped it before, and has since fallen behind.
        least = len(self._scores.get(entry.name, ())) + entry.is_sound
        folder = entry.folder.path.absolute()
        return RaceEntry(
            folder=folder, rivals=self._rivals, least_stages=min(least, len(self._sizes))
        )

    def stage_size(self, entry: Entry) -> int | None:
        if not (answered := RaceScores.read(entry.folder.path)):
            raise LogicError("lm_eval took no part in the race: does it have lm-eval-logic?")
        return None if answered.stages == len(self._sizes) else self._sizes[answered.stages - 1]

    def outcome(self, entry: Entry) -> str:
        self._decide()
        stages = len(self._scores.get(entry.name, ()))
        if not 0 < stages < len(self._sizes):
            return "finished"
        rival = self._beaten.get(entry.name)
        after = f"after {self._sizes[stages - 1]:,} problems"
        return f"dropped {after}, behind {rival}" if rival else f"stopped {after}"

    @property
    def _rivals(self) -> int:
        return max(len(self.entries) - 1, self._fewest_rivals)

    def _is_settled(self, entry: Entry) -> bool:
        stages = len(self._scores.get(entry.name, ()))
        is_over = stages == len(self._sizes) or entry.name in self._beaten
        # The rival that stopped it may still be running, and then its scores are not yet here.
        awaits = stages and entry.tried and any(other.running for other in self.entries)
        return entry.is_sound and bool(is_over or awaits)

    def _decide(self) -> None:
        if not self._stale:
            return
        self._stale, self._beaten = False, {}
        # Once all have ended these are the scores in `_answered`.
        field = RaceScores.of_all(self._sweep.output) | self._answered
        for name in self._answered:
            if rival := self._rules.beaten_by(name, field, self._rivals):
                self._beaten[name] = rival
        if self._answered and self._beaten.keys() == field.keys():  # in a circle, at other looks
            del self._beaten[max(self._scores, key=lambda name: len(self._scores[name]))]
        for entry in self.entries:  # it cannot go on, however strict the test has become
            earlier = self._earlier.get(entry.name)
            if entry.deleted and entry.name in self._answered and earlier and earlier.dropped_by:
                self._beaten.setdefault(entry.name, earlier.dropped_by)
        self._record()

    def _record(self) -> None:
        entrants = {
            entry.name: self._entrant(entry)
            for entry in self.entries
            if not entry.deleted or entry.name in self._answered
        }
        if entrants:
            self._earlier = entrants
            RaceRecord(
                terms=self._sweep.terms(),
                tasks=[task for task, pool in self._rules.pools.items() if pool.weight],
                stages=self._sizes,
                entrants=entrants,
                ended=not any(
                    e.running or (e.can_run and not self._is_settled(e)) for e in self.entries
                ),
            ).write(self._sweep.output)

    def _entrant(self, entry: Entry) -> Entrant:
        scores, rival = self._scores.get(entry.name, []), self._beaten.get(entry.name)
        marker = entry.folder.marker if scores else None
        is_stuck = entry.deleted and len(scores) < len(self._sizes) and not rival
        earlier = self._earlier.get(entry.name)
        return Entrant(
            checkpoint=without_login(entry.checkpoint),
            fingerprint=marker.fingerprint if marker else "",
            files=max(bool(entry.files), earlier.files if earlier else 0),
            scores=scores,
            dropped_by=rival,
            failed=bool(entry.failure or is_stuck),
        )

    def _answers_of(self, run: Run) -> RaceScores:
        """On the stages that it has whole."""
        scores: dict[str, dict[int, Share]] = {name: {} for name in self._tasks}
        graded = {name: grade_tasks([saved]) for name, saved in run.tasks.items()}
        for stages, stage in enumerate(self._rules.stages):
            for name, task in self._tasks.items():
                own, problems = graded.get(name, ([], {}))
                for place in stage[name].keys() - scores[name].keys():
                    problem, about = task.problem(place), task.benchmark.describe
                    asked = problems.get(str(problem["id"]))
                    # A later release may make other problems under the same ids.
                    if not asked or about(asked).statement != about(problem).statement:
                        return RaceScores(stages=stages, scores=scores)
                    grade = own[0].grades[str(problem["id"])]
                    scores[name][place] = as_share(grade.scores[task.method.primary])
        return RaceScores(stages=len(self._sizes), scores=scores)
