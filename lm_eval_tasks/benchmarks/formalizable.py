"""What a benchmark adds for the methods that have a solver in the loop."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.program_prompts import REPAIR
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.scorers.grades import Metric
from lm_eval_tasks.scorers.programs import ProgramGrade
from lm_eval_tasks.solvers.programs import Language

SEPARATOR = "------"
"""Stands between the examples of a prompt."""
EXECUTION = (Metric("exec_rate"), Metric("exec_acc", pooled=True))


class Formalizable(Benchmark):
    language: Language
    repair = REPAIR

    @property
    def loop_metrics(self) -> Sequence[Metric]:
        return (*self.metrics, *EXECUTION)

    def solver_metrics(self) -> Sequence[Metric]:
        """For benchmarks whose other metrics are about the model's prose, and not a verdict."""
        return (Metric(self.primary), *self.secondary, Metric("solver_acc"), *EXECUTION)

    @abstractmethod
    def statement(self, problem: Problem) -> str:
        """The problem and its question, with no examples."""

    @abstractmethod
    def language_guide(self) -> str:
        """How to write a program, with no examples."""

    def program_examples(self) -> str:
        """The prompts' worked examples, which are not the model's program if it repeats them."""
        return ""

    def program_budget(self, problem: Problem) -> int:
        return 1024

    @abstractmethod
    def program_prompt(self, problem: Problem) -> Prompt: ...

    def repair_prompt(self, problem: Problem, program: str, message: str) -> Prompt:
        """Logic-LM's prompt for a program that gave no verdict.

        The problem is shown again: "several solutions" can be mended only with it in sight.
        """
        first = self.program_prompt(problem)
        repair = fill(self.repair, program=program, error_message=message)
        return replace(first, text=f"{first.text}\n{repair}")

    @abstractmethod
    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        """A verdict as the reply that `grade` would read the same answer from."""

    @abstractmethod
    def guess(self, problem: Problem, draws: Draws) -> str:
        """A reply with a random answer."""


def fill(template: str, **slots: str) -> str:
    """Fill `[[SLOT NAME]]` in one pass, so that a model's text is never taken for a slot."""
    return re.sub(
        r"\[\[([A-Z ]+)\]\]", lambda slot: slots[slot[1].replace(" ", "_").lower()], template
    )
