"""FOLIO, ProofWriter and AR-LSAT, as Logic-LM prepared them and with its prompts."""

from collections.abc import Sequence
from functools import cached_property

from lm_eval_tasks.benchmarks.formalizable import EXECUTION, SEPARATOR, Formalizable, fill
from lm_eval_tasks.benchmarks.program_prompts import GUIDES, RULES_REPAIR
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.data.sources import SOURCES
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.scorers import choice
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.programs import ProgramGrade
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.programs import Language

LANGUAGES: dict[str, Language] = {"folio": "fol", "proofwriter": "rules", "ar_lsat": "constraints"}
BUDGET, DIRECT_BUDGET = 1024, 16


class Questions(Formalizable):
    uses = ("split",)
    metrics = choice.METRICS
    loop_metrics = (Metric("acc"), Metric("solver_acc"), *EXECUTION)

    def __init__(self, settings: Settings, dataset: str, direct: bool = False) -> None:
        super().__init__(settings)
        self.language = LANGUAGES[dataset]
        self._dataset, self._direct = dataset, direct
        self._file = f"{dataset}/{settings.split}.json"
        if self._file not in SOURCES:
            raise LogicError(f"split: {dataset} has only a dev split, not {settings.split}")

    def problems(self) -> Sequence[Problem]:
        return files.read_rows(self._file)

    def digest(self) -> str:
        return files.digest(self._file)

    def prompt(self, problem: Problem) -> Prompt:
        text = fill(
            self._templates["direct" if self._direct else "cot"],
            context=problem["context"].strip(),
            question=problem["question"].strip(),
            options=_options(problem),
        )
        return Prompt(text, DIRECT_BUDGET if self._direct else BUDGET, (SEPARATOR,))

    def grade(self, problem: Problem, reply: str) -> Grade:
        return choice.grade_choice(reply, problem)

    def statement(self, problem: Problem) -> str:
        context, question = problem["context"].strip(), problem["question"].strip()
        return f"{context}\nQuestion: {question}\n{_options(problem)}"

    def language_guide(self) -> str:
        return GUIDES[self.language]

    def program_prompt(self, problem: Problem) -> Prompt:
        text = fill(
            self._templates["program"],
            problem=problem["context"],
            question=problem["question"].strip(),
            choices=_options(problem, before="("),
        )
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def repair_prompt(self, problem: Problem, program: str, message: str) -> Prompt:
        template = self._templates.get("refine", RULES_REPAIR)
        text = fill(template, program=program, error_message=message)
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        return solved.verdict.answer or ""

    def guess(self, problem: Problem, draws: Draws) -> str:
        return str(draws.pick(problem["options"])[0])

    @cached_property
    def _templates(self) -> dict[str, str]:
        """All at once, so that a missing file stops a run at its start and not in a later round."""
        prefix = f"{self._dataset}/prompt_"
        return {
            name.removeprefix(prefix).removesuffix(".txt"): files.read_text(name)
            for name in SOURCES
            if name.startswith(prefix)
        }


def _options(problem: Problem, before: str = "") -> str:
    return "\n".join(before + option.strip() for option in problem["options"])


BENCHMARK = Questions
