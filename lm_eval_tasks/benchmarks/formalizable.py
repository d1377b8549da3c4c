"""What a benchmark adds for the methods that have a solver in the loop."""

import re
from abc import abstractmethod
from collections.abc import Sequence

from lm_eval_tasks.benchmarks.base import Benchmark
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
    loop_metrics: Sequence[Metric]

    @abstractmethod
    def statement(self, problem: Problem) -> str:
        """The problem and its question, with no examples."""

    @abstractmethod
    def language_guide(self) -> str:
        """How to write a program, with no examples."""

    def program_budget(self, problem: Problem) -> int:
        return 1024

    @abstractmethod
    def program_prompt(self, problem: Problem) -> Prompt: ...

    @abstractmethod
    def repair_prompt(self, problem: Problem, program: str, message: str) -> Prompt:
        """Logic-LM's prompt for a program that gave no verdict."""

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
