"""Fresh FOLIO, ProofWriter and AR-LSAT questions, with our own vocabulary and prompts."""

from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Protocol, cast

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Scalable, sentences, settings_to_digest
from lm_eval_tasks.benchmarks.datasets import question_set
from lm_eval_tasks.benchmarks.questions.base import StoryQuestions
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.levels import LATEST
from lm_eval_tasks.settings import Settings

PROMPT = """\
{meaning} {instruction}

Context:
[[CONTEXT]]

Question: [[QUESTION]]

Options:
[[OPTIONS]]

{opening}"""
COT = {
    "instruction": (
        'Reason step by step, and end with the line "The correct option is: " and one letter.'
    ),
    "opening": "Reasoning:",
}
DIRECT = {
    "instruction": "Answer with the letter of the correct option, and nothing else.",
    "opening": "The correct option is:",
}


class QuestionGenerator(Protocol):
    """What the module `generators.<dataset>` exports."""

    LEVELS: tuple[int, ...]
    COUNT: int

    def check_level(self, level: int) -> None: ...
    def generate_problem(self, level: int, *, seed: int, index: int, generator: int) -> Problem: ...
    def token_budget(self, level: int) -> int: ...
    def program_budget(self, level: int, generator: int) -> int: ...


class LevelOptions(options.Options):
    seed: options.Seed = 0
    count: options.Count
    levels: options.Levels


class GeneratedQuestions(StoryQuestions, Scalable):
    class Options(LevelOptions):
        generator: options.Generator = LATEST

    def __init__(self, settings: Settings, dataset: str, direct: bool = False) -> None:
        generator = cast(QuestionGenerator, import_module(question_set(dataset).generator))
        settings = settings.with_defaults(count=generator.COUNT, levels=generator.LEVELS)
        super().__init__(settings, dataset, direct)
        self._generator = generator
        self.levels, self.scale = self.options.levels, self.dataset.scale
        for level in self.levels:
            generator.check_level(level)

    @property
    def _version(self) -> int:
        return int(self.options.generator)

    def generate(self, level: int, index: int, seed: int) -> Problem:
        return self._generator.generate_problem(
            level, seed=seed, index=index, generator=self.options.generator
        )

    def facts(self, problem: Problem) -> frozenset[str]:
        return sentences(problem["context"])

    def digest(self) -> str:
        return digest_of(self.name, self._version, settings_to_digest(self.options))

    def budget(self, problem: Problem) -> int:
        return self._generator.token_budget(self._level(problem))

    def program_budget(self, problem: Problem) -> int:
        return self._generator.program_budget(self._level(problem), self.options.generator)

    def _level(self, problem: Problem) -> int:
        """A user's problem may have none, or one that is not on our scale."""
        try:
            self._generator.check_level(level := int(problem["level"]))
        except (KeyError, LogicError):
            return max(self._generator.LEVELS)
        return level

    def check_solvable(self, problem: Problem) -> None:
        super().check_solvable(problem)
        level = self._level(problem)
        if level > (highest := self.dataset.solver_level or level):
            raise LogicError(
                f"levels: the solver takes programs up to level {highest}, not {level}. "
                "Methods without a solver go higher"
            )

    @cached_property
    def templates(self) -> Mapping[str, str]:
        prompts = import_module(self.dataset.prompts)
        return {
            "cot": PROMPT.format(meaning=prompts.MEANING, **COT),
            "direct": PROMPT.format(meaning=prompts.MEANING, **DIRECT),
            "program": getattr(prompts, f"PROGRAM_{self._version}", prompts.PROGRAM),
        }
