"""FOLIO, ProofWriter and AR-LSAT, as Logic-LM prepared them and with its prompts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.formalizable import SEPARATOR, fill
from lm_eval_tasks.benchmarks.program_prompts import RULES_REPAIR
from lm_eval_tasks.benchmarks.questions.base import StoryQuestions
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.data import files
from lm_eval_tasks.data.sources import SOURCES
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.choice.errata import ACC_CORRECTED, corrected_score
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.shallow import SHALLOW_RULES
from lm_eval_tasks.settings import Settings


class Questions(StoryQuestions):
    class Options(options.Options):
        split: Literal["dev", "test"] = "dev"

    def __init__(self, settings: Settings, dataset: str, direct: bool = False) -> None:
        super().__init__(settings, dataset, direct)
        self._file = f"{dataset}/{self.options.split}.json"
        if self._file not in SOURCES:
            raise LogicError(f"split: {dataset} has only a dev split, not {self.options.split}")
        if not settings.given.get("problems"):  # these are facts about the published ones
            self.shallow_rule = SHALLOW_RULES.get(f"{dataset}/{self.options.split}")
            if dataset == "ar_lsat":
                self.secondary = (ACC_CORRECTED,)
                self.metrics = (*self.metrics, ACC_CORRECTED)

    def problems(self) -> Sequence[Problem]:
        return files.read_rows(self._file)

    def digest(self) -> str:
        return files.digest(self._file)

    def grade(self, problem: Problem, reply: str) -> Grade:
        grade = super().grade(problem, reply)
        if ACC_CORRECTED not in self.metrics:
            return grade
        corrected = {ACC_CORRECTED.name: corrected_score(problem, grade.answer)}
        return replace(grade, scores={**grade.scores, **corrected})

    def repair_prompt(self, problem: Problem, program: str, message: str) -> Prompt:
        text = fill(self.templates["refine"], program=program, error_message=message)
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def program_examples(self) -> str:
        return f"{self.templates['program']}\n{SEPARATOR}\n{self.templates['refine']}"

    @cached_property
    def templates(self) -> Mapping[str, str]:
        """All at once, so that a missing file stops a run at its start and not in a later round."""
        prefix = f"{self.name}/prompt_"
        return {"refine": RULES_REPAIR} | {
            name.removeprefix(prefix).removesuffix(".txt"): files.read_text(name)
            for name in SOURCES
            if name.startswith(prefix)
        }
