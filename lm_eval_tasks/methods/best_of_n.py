"""Sample many replies to one prompt."""

from collections.abc import Sequence

from lm_eval_tasks.benchmarks.grids import GridBenchmark
from lm_eval_tasks.conversation import Ask, Conversation, Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import read_transcript, write_transcript
from lm_eval_tasks.scorers import voting
from lm_eval_tasks.scorers.grades import Grade, Metric


class BestOfN(Method[GridBenchmark]):
    uses = ("samples",)
    temperature = 1.0

    @property
    def metrics(self) -> Sequence[Metric]:
        return voting.metrics(self.settings.samples)

    def converse(self, problem: Problem) -> Conversation[str]:
        prompt = self.benchmark.prompt(problem)
        replies = yield Ask(prompt, self.settings.samples)
        return write_transcript(prompt=prompt.text, samples=replies)

    def grade(self, problem: Problem, response: str) -> Grade:
        return voting.grade_samples(read_transcript(response)["samples"], problem)


METHOD = BestOfN
