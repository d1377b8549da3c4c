"""What benchmarks have in common whose answer is an option's letter."""

from collections.abc import Sequence

from lm_eval_tasks.benchmarks.answers import LETTER
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.scorers import choice
from lm_eval_tasks.scorers.grades import Grade, Metric


class MultipleChoice(Benchmark):
    answers = LETTER
    metrics: Sequence[Metric] = choice.METRICS
    recheck = (
        "Go through the given statements one by one, test your answer, and correct any mistake."
    )
    restate = (
        'End with your final answer in the form "Answer: X", where X is one option\'s letter, even '
        "if nothing changes."
    )

    def choices(self, problem: Problem) -> Sequence[str]:
        """Each with its letter, as in `A) True`."""
        return list(problem["options"])

    def read(self, problem: Problem, text: str) -> str | None:
        return LETTER.read({"options": self.choices(problem)}, text)

    def grade(self, problem: Problem, reply: str) -> Grade:
        question = {"options": self.choices(problem), "answer": self.target(problem)}
        return choice.grade_choice(reply, question)
