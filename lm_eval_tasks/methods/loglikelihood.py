"""Choose the option whose letter the model finds most likely."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.choices import MultipleChoice
from lm_eval_tasks.conversation import Conversation, Loglikelihoods, Problem
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import Transcript
from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric

LETTER_TOKENS = 2


class Loglikelihood(Method[MultipleChoice]):
    requires = (MultipleChoice,)
    generates = False

    @property
    def metrics(self) -> Sequence[Metric]:
        return [metric for metric in self.benchmark.metrics if metric != NO_ANSWER]

    def converse(self, problem: Problem) -> Conversation[str]:
        letters = [option[0] for option in self.benchmark.choices(problem)]
        prompt = replace(self.benchmark.prompt(problem), budget=LETTER_TOKENS)
        scores = yield Loglikelihoods(prompt, letters)
        finite = {k: v for k, v in zip(letters, scores, strict=True) if math.isfinite(v)}
        return Transcript([], notes={"loglikelihoods": finite}).write()

    def grade(self, problem: Problem, response: str) -> Grade:
        scores = Transcript.read(response).notes["loglikelihoods"]
        letter = max(scores, key=scores.get, default="")  # the first of equals, as in the harness
        return self.benchmark.grade(problem, letter).only(self.metrics)
