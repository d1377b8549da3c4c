"""Choose the option whose letter the model finds most likely."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem, Weigh
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.transcript import read_transcript, write_transcript
from lm_eval_tasks.scorers.grades import Grade, Metric, outcome_of

LETTER_TOKENS = 2


class Loglikelihood(Method[Benchmark]):
    @property
    def metrics(self) -> Sequence[Metric]:
        return (Metric("acc"),)

    def converse(self, problem: Problem) -> Conversation[str]:
        letters = [option[0] for option in problem["options"]]
        scores = yield Weigh(replace(self.benchmark.prompt(problem), budget=LETTER_TOKENS), letters)
        finite = {k: v for k, v in zip(letters, scores, strict=True) if math.isfinite(v)}
        return write_transcript(loglikelihoods=finite)

    def grade(self, problem: Problem, response: str) -> Grade:
        scores = read_transcript(response)["loglikelihoods"]
        letter = max(scores, key=scores.get, default="")  # the first of equals, as in the harness
        right = letter == problem["answer"]
        return Grade({"acc": float(right)}, outcome_of(letter, answered=bool(letter), right=right))


METHOD = Loglikelihood
