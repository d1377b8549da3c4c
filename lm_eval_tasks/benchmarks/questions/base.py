"""What published and generated FOLIO, ProofWriter and AR-LSAT questions have in common."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from lm_eval_tasks.benchmarks.base import Description
from lm_eval_tasks.benchmarks.choices import MultipleChoice
from lm_eval_tasks.benchmarks.custom.questions import STORY_QUESTION
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.benchmarks.datasets import question_set
from lm_eval_tasks.benchmarks.formalizable import SEPARATOR, Formalizable, fill
from lm_eval_tasks.benchmarks.program_prompts import GUIDES
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.scorers.grades import Metric
from lm_eval_tasks.scorers.programs import ProgramGrade
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.programs import check_options

BUDGET, DIRECT_BUDGET = 1024, 16


class StoryQuestions(MultipleChoice, Formalizable):
    gold: ClassVar[tuple[str, ...]] = ("answer", "program", "reasoning_trace")

    def __init__(self, settings: Settings, dataset: str, direct: bool = False) -> None:
        super().__init__(settings)
        self.dataset, self._direct = question_set(dataset), direct
        self.language = self.dataset.language

    @property
    def name(self) -> str:
        return self.dataset.family

    @property
    def loop_metrics(self) -> Sequence[Metric]:
        return self.solver_metrics()

    @property
    @abstractmethod
    def templates(self) -> Mapping[str, str]:
        """The prompts `cot`, `direct` and `program`."""

    def accept_own_problems(self) -> Shape:
        return STORY_QUESTION

    def budget(self, problem: Problem) -> int:
        return BUDGET

    def prompt(self, problem: Problem) -> Prompt:
        text = fill(
            self.templates["direct" if self._direct else "cot"],
            context=problem["context"].strip(),
            question=problem["question"].strip(),
            options=_options(problem),
        )
        return Prompt(text, DIRECT_BUDGET if self._direct else self.budget(problem), (SEPARATOR,))

    def describe(self, problem: Problem) -> Description:
        level = problem.get("level")
        return Description(
            self.statement(problem),
            cluster=problem["context"] or problem["question"],
            level=None if level is None else str(level),
            difficulty=level,
            chance=1 / len(problem["options"]),
            solution=problem.get("reasoning_trace"),
        )

    def statement(self, problem: Problem) -> str:
        context, question = problem["context"].strip(), problem["question"].strip()
        return f"{context}\nQuestion: {question}\n{_options(problem)}"

    def check_solvable(self, problem: Problem) -> None:
        check_options(problem["options"], self.language)

    def language_guide(self) -> str:
        return GUIDES[self.language]

    def program_examples(self) -> str:
        return self.templates["program"]

    def program_prompt(self, problem: Problem) -> Prompt:
        text = fill(
            self.templates["program"],
            problem=problem["context"],
            question=problem["question"].strip(),
            choices=_options(problem, before="("),
        )
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        return solved.verdict.answer or ""

    def guess(self, problem: Problem, draws: Draws) -> str:
        return str(draws.pick(problem["options"])[0])


def _options(problem: Problem, before: str = "") -> str:
    return "\n".join(before + option.strip() for option in problem["options"])
