"""Sample many replies to one prompt: avg@k, pass@k and self-consistency."""

from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Ask, Conversation, Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import SAMPLE, Transcript, Turn
from lm_eval_tasks.scorers import voting
from lm_eval_tasks.scorers.grades import Grade, Metric, mean_score
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.settings import Settings


class BestOfN(Method[Benchmark]):
    class Options(options.Options):
        samples: options.Samples = 32

    temperature = 1.0

    def __init__(self, benchmark: Benchmark, settings: Settings) -> None:
        super().__init__(benchmark, settings)
        self.samples = self.options.samples

    @property
    def metrics(self) -> Sequence[Metric]:
        return (*voting.metrics(self.samples, self.benchmark.primary), *self.benchmark.secondary)

    @property
    def primary(self) -> str:
        return "majority_acc"  # pass_at_n needs an oracle

    def check(self, problem: Problem) -> None:
        self.benchmark.check_readable(problem)

    def follow_ups(self, problem: Problem) -> Sequence[int]:
        return ()

    def converse(self, problem: Problem) -> Conversation[str]:
        prompt = self.benchmark.prompt(problem)
        replies = yield Ask(prompt, self.samples)
        return self.log(problem, [Turn(SAMPLE, prompt.text, Reply.of(text)) for text in replies])

    def final(self, problem: Problem, turns: Sequence[Turn]) -> int | None:
        return self.benchmark.vote([self.benchmark.read(problem, turn.reply) for turn in turns])

    def grade(self, problem: Problem, response: str) -> Grade:
        benchmark, turns = self.benchmark, Transcript.read(response).turns
        grades = [benchmark.grade_primary(problem, turn.reply, secondary=True) for turn in turns]
        voted = voting.grade_samples(grades, benchmark.vote, benchmark.primary)
        means = {
            metric.name: mean_score([grade.scores[metric.name] for grade in grades])
            for metric in benchmark.secondary
        }
        return replace(voted, scores={**voted.scores, **means})
