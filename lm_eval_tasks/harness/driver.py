"""Advance every conversation in lockstep, with one batched call to the model per step."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lm_eval_tasks.conversation import Ask, Conversation, Request, Solve, T, Weigh
from lm_eval_tasks.harness.backend import Backend, Call
from lm_eval_tasks.harness.decoding import Decoding
from lm_eval_tasks.harness.pitfalls import setup_warnings
from lm_eval_tasks.harness.ranks import Ranks
from lm_eval_tasks.harness.replies import Replies
from lm_eval_tasks.harness.tally import Tally
from lm_eval_tasks.scorers.programs import score_programs

logger = logging.getLogger(__name__)


@dataclass
class Job:
    """One problem's conversation, and the request on which it waits."""

    task: str
    problem_id: str
    conversation: Conversation[str]
    request: Request | None
    turn: int = 0
    first_call: Call | None = None
    response: str = ""

    def answer(self, result: Any) -> None:
        try:
            self.request = self.conversation.send(result)
        except StopIteration as end:
            self.request, self.response = None, end.value


class Driver:
    def __init__(
        self, backend: Backend, decodings: Mapping[str, Decoding], model_args: Mapping[str, Any]
    ) -> None:
        self._backend, self._decodings = backend, decodings
        self._ranks = Ranks(backend)
        self._replies = Replies(backend, self._ranks, decodings, model_args)
        self._warned_of_budget = False

    def run(self, jobs: Sequence[Job]) -> None:
        if first := next(_waiting(jobs, Ask), None):
            for warning in setup_warnings(self._backend, self._decodings[first[0].task]):
                logger.warning(warning)
        with self._replies:
            while self._ranks.most(sum(job.request is not None for job in jobs)):
                # Every prompt of a step is checked against the context before the model sees any.
                asked = [(job, self._calls(job, ask)) for job, ask in _waiting(jobs, Ask)]
                weighed = [(job, self._endings(job, weigh)) for job, weigh in _waiting(jobs, Weigh)]
                self._warn_of_budget()
                self._weigh(weighed)
                self._generate(asked)
                _solve(jobs)
        self._sum_up()

    def _calls(self, job: Job, ask: Ask) -> list[Call]:
        calls = self._decodings[job.task].calls(job.problem_id, job.turn, ask)
        job.first_call = job.first_call or calls[0]
        job.turn += 1
        return calls

    def _generate(self, asked: list[tuple[Job, list[Call]]]) -> None:
        replies = iter(self._replies.get([call for _, calls in asked for call in calls]))
        for job, calls in asked:
            job.answer(self._decodings[job.task].finish(list(islice(replies, len(calls)))))

    def _endings(self, job: Job, weigh: Weigh) -> list[tuple[Call, str]]:
        decoding = self._decodings[job.task]
        prompt = decoding.chat.render(weigh.prompt)
        if self._backend.fit(prompt, weigh.prompt.budget) < weigh.prompt.budget:
            raise decoding.too_long(job.problem_id, prompt)
        job.first_call = Call(job.task, job.problem_id, 0, 0, prompt, {})
        space = "" if decoding.chat.template else " "
        return [(job.first_call, space + ending) for ending in weigh.continuations]

    def _weigh(self, weighed: list[tuple[Job, list[tuple[Call, str]]]]) -> None:
        if weighed:
            scores = iter(self._backend.weigh([pair for _, pairs in weighed for pair in pairs]))
            for job, pairs in weighed:
                job.answer(list(islice(scores, len(pairs))))

    def _warn_of_budget(self) -> None:
        lowered = [d for d in self._decodings.values() if d.tally.counts["lowered"]]
        if lowered and not self._warned_of_budget:
            self._warned_of_budget = True
            logger.warning(
                "%s: the token budget is lowered from %d to as little as %d, to fit the prompts "
                "into a context of %d. Raise %s in --model_args to lift it.",
                ", ".join(decoding.task for decoding in lowered),
                max(max(decoding.tally.wanted) for decoding in lowered),
                min(min(decoding.tally.budgets) for decoding in lowered),
                self._backend.context,
                self._backend.context_setting,
            )

    def _sum_up(self) -> None:
        everyone = self._ranks.gather({task: d.tally for task, d in self._decodings.items()})
        for task, decoding in self._decodings.items():
            decoding.tally = Tally()
            for tallies in everyone:
                decoding.tally.add(tallies[task])
            for warning in decoding.tally.warnings(
                thinking=decoding.thinking.on,
                prefilled=decoding.thinking.prefilled,
                context_setting=self._backend.context_setting,
            ):
                logger.warning("%s: %s", task, warning)


def _waiting(jobs: Sequence[Job], kind: type[T]) -> Iterator[tuple[Job, T]]:
    return ((job, job.request) for job in jobs if isinstance(job.request, kind))


def _solve(jobs: Sequence[Job]) -> None:
    """Run programs until every conversation waits for the model again."""
    while waiting := list(_waiting(jobs, Solve)):
        grades = score_programs([(s.program, s.problem, s.language) for _, s in waiting])
        for (job, _), grade in zip(waiting, grades, strict=True):
            job.answer(grade)
