"""Advance every conversation as soon as its reply or its verdict is there."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from lm_eval_tasks.conversation import Ask, Loglikelihoods, Solve
from lm_eval_tasks.engine.backend import Backend, Call, Completion
from lm_eval_tasks.engine.diagnostics import advice
from lm_eval_tasks.engine.diagnostics.guards import Guards
from lm_eval_tasks.engine.diagnostics.progress import Progress
from lm_eval_tasks.engine.diagnostics.tally import Tally
from lm_eval_tasks.engine.jobs import Job, Race, Workload
from lm_eval_tasks.engine.journal import JournalStore, Store, WriteOnly
from lm_eval_tasks.engine.queue import CallQueue, loglikelihoods
from lm_eval_tasks.scorers.programs import ProgramGrade, lost_program
from lm_eval_tasks.solvers.programs import limits
from lm_eval_tasks.solvers.workers import Lost, Workers

logger = logging.getLogger(__name__)

_POLL, _WAIT = 0.005, 0.5  # seconds on the model while solvers run too, and while none does


@dataclass(eq=False)
class _Asked:
    """A request for replies, and those that have come."""

    job: Job
    calls: list[Call]
    got: dict[int, Completion] = field(default_factory=dict)


class Driver:
    def __init__(self, backend: Backend, stores: Sequence[Store], progress: Progress) -> None:
        self._backend, self._stores, self._progress = backend, stores, progress
        self._queue = CallQueue(backend, stores, self._deliver, progress)
        self._solvers: Workers[Job, ProgramGrade] = Workers(
            Solve.run, seconds=limits.WORKER_SECONDS, memory=limits.WORKER_MEMORY
        )
        self._guards = Guards()
        self._unfinished: dict[Job, tuple[int, Workload]] = {}
        """With each job's place in the run."""
        self._started = 0
        self._asked: dict[Call, _Asked] = {}
        self._to_score: list[tuple[Job, list[tuple[Call, str]]]] = []
        self._marker_shows: bool | None = None
        self._in_doubt: list[_Asked] = []
        """Replies whose reading depends on whether any other shows the user's think_end_token."""
        self._warned_of_budget = self._racing = False

    def run(self, works: Sequence[Workload], race: Race | None = None) -> None:
        self._racing = race is not None
        try:
            with self._solvers:
                self._race(works, race) if race else self._answer_all(works)
        except Exception:
            if self._backend.pays and self._backend.streams and self._queue.busy:
                logger.warning(
                    "Stopping, once the requests in flight have ended. Ctrl-C gives them up."
                )
            self._queue.drain()
            raise
        self._summarize(works)

    def _answer_all(self, works: Sequence[Workload]) -> None:
        # Every opening prompt is checked against the context before the model sees any.
        for work in works:
            self._start(self._enrol(work))
        self._progress.follows_up = self._started < self._progress.problems
        self._warn_of_other_models()
        self._advance(works, self._unfinished.__len__)

    def _race(self, works: Sequence[Workload], race: Race) -> None:
        for work in works:
            self._enrol(work)
        if race.overlaps:
            self._start([job for jobs in race.stages for job in jobs])
        for stage, jobs in enumerate(race.stages):
            if not race.overlaps:
                self._start(jobs)
            self._advance(works, partial(self._any_unfinished, list(jobs)))
            if not race.goes_on(stage):
                self._queue.drain()
                return

    def _any_unfinished(self, jobs: list[Job]) -> bool:
        """It shortens the list, so that no finished job is looked at twice."""
        while jobs and jobs[-1] not in self._unfinished:
            jobs.pop()
        return bool(jobs)

    def _advance(self, works: Sequence[Workload], unfinished: Callable[[], int]) -> None:
        while self._backend.max_over_ranks(unfinished()):
            self._warn_of_budget(works)
            self._score_options()
            if self._backend.streams:
                self._stream()
            else:
                self._batch()
            if self._in_doubt and not (len(self._queue) or self._solvers.unfinished):
                self._decide_marker(shows=False)
            self._progress.show(len(self._queue))

    def _stream(self) -> None:
        self._queue.fill()
        solving = self._solvers.unfinished > 0
        if self._queue.busy:
            self._queue.exchange(_POLL if solving else _WAIT)
        if solving:
            self._take_verdicts(0 if len(self._queue) else _WAIT)

    def _batch(self) -> None:
        """One call to the model, with the same requests whichever solver was quickest."""
        while True:
            while self._solvers.unfinished:
                self._take_verdicts(_WAIT)
            self._queue.sort(lambda call: (call.turn, self._unfinished[self._asked[call].job][0]))
            self._queue.fill()
            if not self._solvers.unfinished:
                break
        if self._backend.max_over_ranks(self._queue.busy):
            self._queue.exchange(_WAIT)

    def _enrol(self, work: Workload) -> Sequence[Job]:
        """The jobs of its next stage."""
        jobs = next(work.stages, ())
        work.unfinished = len(jobs)
        for job in jobs:
            self._unfinished[job] = (self._started, work)
            self._started += 1
        return jobs

    def _start(self, jobs: Sequence[Job]) -> None:
        self._guards.watch(jobs)
        for job in jobs:
            self._follow(job)

    def _answer(self, job: Job, result: object) -> None:
        job.answer(result)
        self._follow(job)

    def _follow(self, job: Job) -> None:
        """Act on the job's request."""
        request, work = job.request, self._unfinished[job][1]
        if isinstance(request, Ask):
            calls = [] if job.refused else work.decoding.calls(job.problem_id, job.turn, request)
            self._progress.follows_up |= job.turn > 0
            job.turn += 1
            if not calls:
                self._answer(job, [])
                return
            job.first_call = job.first_call or calls[0]
            self._asked |= dict.fromkeys(calls, _Asked(job, calls))
            # A look waits for whole conversations, so those that have begun go first.
            self._queue.add(calls, first=self._racing and job.turn > 1)
        elif isinstance(request, Solve):
            self._solvers.submit(job, request)
        elif isinstance(request, Loglikelihoods):
            pairs = work.decoding.continuations(job.problem_id, request)
            job.first_call = job.first_call or pairs[0][0]
            self._to_score.append((job, pairs))
        else:
            del self._unfinished[job]
            self._progress.done += 1
            work.unfinished -= 1
            if not work.unfinished:
                self._start(self._enrol(work))

    def _deliver(self, call: Call, completion: Completion) -> None:
        asked = self._asked.pop(call)
        asked.got[call.sample] = completion
        decoding = self._unfinished[asked.job][1].decoding
        if self._backend.think_marker and (
            completion.reasoning or decoding.thinking.shows_marker(completion.text)
        ):
            decoding.tally.counts["marked"] += 1
            if self._marker_shows is None:
                self._decide_marker(shows=True)
        if len(asked.got) < len(asked.calls):
            return
        if self._marker_shows is None and any(
            decoding.thinking.in_doubt(got.reply, got.reasoning) for got in asked.got.values()
        ):
            self._in_doubt.append(asked)
        else:
            self._settle(asked)

    def _decide_marker(self, *, shows: bool) -> None:
        self._marker_shows = shows
        while self._in_doubt:
            self._settle(self._in_doubt.pop())

    def _settle(self, asked: _Asked) -> None:
        job, call = asked.job, asked.calls[0]
        work = self._unfinished[job][1]
        completions = [asked.got[sample] for sample in range(len(asked.calls))]
        replies = work.decoding.replies(completions, marker_shows=bool(self._marker_shows))
        work.decoding.tally.count_replies(call, completions, replies)
        for reply, completion in zip(replies, completions, strict=True):
            job.endings.append({"tokens": reply.tokens, "finish": reply.finish})
            if (counted := completion.input_tokens or call.input_tokens) is not None:
                job.endings[-1]["input_tokens"] = counted
        if call.turn == 0:
            job.changes = completions[0].changes
        self._guards.check(work, job, completions)
        if warning := self._guards.early_warning(work, self._backend):
            logger.warning("%s: %s", work.decoding.task, warning)
        is_needed = call.turn == 0 or (isinstance(job.request, Ask) and job.request.needed)
        if not is_needed and all(reply.finish == "refused" for reply in replies):
            replies = []
        self._answer(job, replies)

    def _take_verdicts(self, timeout: float) -> None:
        for job, result in self._solvers.collect(timeout):
            assert isinstance(job.request, Solve)
            if isinstance(result, Lost):
                result = lost_program(result, job.request.problem)
            self._answer(job, result)

    def _score_options(self) -> None:
        waiting, self._to_score = self._to_score, []
        journals = (store for store in self._stores if isinstance(store, (JournalStore, WriteOnly)))
        scores = loglikelihoods(self._backend, next(journals, None), [own for _, own in waiting])
        for (job, _), own in zip(waiting, scores, strict=True):
            self._answer(job, own)

    def _warn_of_other_models(self) -> None:
        for store in self._stores:
            if isinstance(store, JournalStore) and store.holds_only_others(self._queue.waiting):
                logger.warning(
                    "The journal %s holds only another model's replies, so all are generated. If "
                    "it is the same model at a new address, give it one model_id in every job.",
                    store.journal.path,
                )

    def _warn_of_budget(self, works: Sequence[Workload]) -> None:
        if self._warned_of_budget:
            return
        if lowered := [work.decoding for work in works if work.decoding.tally.lowered_to]:
            self._warned_of_budget = True
            logger.warning(
                "%s: the token budget is lowered from %d to as little as %d, to fit the prompts "
                "into a context of %d. Raise %s in --model_args to lift it.",
                ", ".join(decoding.task for decoding in lowered),
                max(max(decoding.tally.wanted) for decoding in lowered),
                min(min(decoding.tally.lowered_to) for decoding in lowered),
                self._backend.context,
                self._backend.context_setting,
            )

    def _summarize(self, works: Sequence[Workload]) -> None:
        everyone = self._backend.gather([work.decoding.tally for work in works])
        for at, work in enumerate(works):
            work.decoding.tally = Tally()
            for tallies in everyone:
                work.decoding.tally.add(tallies[at])
            for warning in advice.warnings(work.decoding, self._backend):
                logger.warning("%s: %s", work.decoding.task, warning)
