"""One MathGAP family, in one of the paper's prompt regimes."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Scalable, sentences, settings_to_digest
from lm_eval_tasks.benchmarks.answers import NUMBER
from lm_eval_tasks.benchmarks.base import Description
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.benchmarks.custom.word_problems import WORD_PROBLEM
from lm_eval_tasks.benchmarks.formalizable import SEPARATOR, Formalizable, fill
from lm_eval_tasks.benchmarks.mathgap.prompts import (
    EQUATIONS_GUIDE,
    EQUATIONS_PROGRAM,
    EQUATIONS_REPAIR,
)
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import mathgap
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import LATEST
from lm_eval_tasks.generators.mathgap.families import budget_of_text
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.mathgap import (
    ACC_LENIENT,
    grade_number,
    grade_readings,
    metrics,
)
from lm_eval_tasks.scorers.programs import ProgramGrade
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.shallow import SHALLOW_RULES
from lm_eval_tasks.settings import Settings


class MathGap(Formalizable, Scalable):
    class Options(options.Options):
        seed: options.Seed = 0
        count: options.Count
        levels: options.Levels
        order: Literal["canonical", "shuffled"] = Field(
            "canonical", description="of the facts: canonical or shuffled"
        )
        distractors: Annotated[int, Field(ge=0, description="irrelevant sentences")] = 0
        numbers: options.Bounds = (2, 20)
        generator: options.Generator = LATEST

    name = "mathgap"
    gold = ("answer", "reasoning_trace", "steps", "program")
    answers = NUMBER
    secondary = (ACC_LENIENT,)
    language = "equations"
    repair = EQUATIONS_REPAIR
    recheck = "Go through the facts one by one, redo each step, and correct any mistake."
    restate = (
        'End with your final answer in the form "The answer is N.", with no other number after it, '
        "even if nothing changes."
    )

    def __init__(self, settings: Settings, family: str, regime: str | None = None) -> None:
        if family not in mathgap.ALL_FAMILIES:
            raise LogicError(f"the recipe's family is one of {', '.join(mathgap.ALL_FAMILIES)}")
        spec = mathgap.ALL_FAMILIES[family]
        super().__init__(settings.with_defaults(count=spec.count, levels=spec.levels))
        if self.options.order == "shuffled" and not spec.shuffles:
            self.caveats = (
                f"the order of {family} problems carries meaning, so it stays canonical.",
            )
            self.options = self.options.model_copy(update={"order": "canonical"})
        if family in mathgap.FAMILIES:  # the paper's, which have only one
            self.options = self.options.model_copy(update={"generator": 1})
        self.family, self._regime = family, regime
        self.levels, self.scale = self.options.levels, spec.measure
        self._style = mathgap.Style(
            self.options.order, self.options.distractors, self.options.numbers
        )
        mathgap.check_request(family, self.levels, self._style)
        self.metrics = metrics(self.levels)
        if not self.options.distractors:
            self.shallow_rule = SHALLOW_RULES.get(f"mathgap_{family}")
        self.shots = spec.shots if regime else 0

    @property
    def loop_metrics(self) -> Sequence[Metric]:
        by_level = [metric for metric in self.metrics if metric.pooled]
        return (*self.solver_metrics(), *by_level)

    def set_shots(self, shots: int) -> None:
        if self._regime:
            mathgap.check_examples(self.family, self._regime, shots)
        elif shots:
            raise LogicError(
                "it is zero-shot. --num_fewshot applies to the tasks that say where examples come "
                "from: those ending in _primitive, _range or _iid"
            )
        self.shots = shots

    def accept_own_problems(self) -> Shape:
        """With no metric for each level: a file's levels are not known until it is read."""
        if self._regime:
            raise LogicError(
                "setting 'problems': its examples are generated to match each problem. Use the "
                f"zero-shot task, mathgap_{self.family}"
            )
        self.levels, self.scale, self.metrics = (), "level", metrics(())
        return WORD_PROBLEM

    def generate(self, level: int, index: int, seed: int) -> Problem:
        return mathgap.generate_problem(
            self.family,
            level,
            seed=seed,
            index=index,
            style=self._style,
            generator=self.options.generator,
        )

    def facts(self, problem: Problem) -> frozenset[str]:
        """Those that the proof uses, so that distractors do not make it another problem."""
        return sentences(problem["problem"]) & sentences(problem["reasoning_trace"])

    def shape(self, level: int) -> object:
        """The paper's families share their wording: `moved` reorders a comparison of depth 5."""
        paper = mathgap.FAMILIES.get(self.family)
        return paper.width(level) if paper else (self.family, level)

    def digest(self) -> str:
        return digest_of("mathgap", mathgap.VERSION, self.family, settings_to_digest(self.options))

    def prompt(self, problem: Problem) -> Prompt:
        examples = []
        if self._regime:
            examples = mathgap.draw_examples(
                self.family,
                problem["level"],
                self._regime,
                self.shots,
                seed=self.options.seed,
                index=int(problem["id"].rpartition("-")[2]),
                style=self._style,
            )
        return Prompt(
            _question(self.statement(problem)),
            self.program_budget(problem),
            stop=("\nQ:",),
            examples=tuple(
                (_question(example["problem"]), example["reasoning_trace"]) for example in examples
            ),
        )

    def grade(self, problem: Problem, reply: str) -> Grade:
        return grade_number(reply, problem, self.levels)

    def grade_primary(self, problem: Problem, reply: str, *, secondary: bool = False) -> Grade:
        if secondary:
            return grade_readings(reply, problem)
        return NUMBER.compare(problem, reply, self.primary)

    def states_answer(self, problem: Problem, reply: str) -> bool:
        """A recheck that is cut off ends on some number too, but not on an answer."""
        return not Reply.of(reply).cut_off and super().states_answer(problem, reply)

    def describe(self, problem: Problem) -> Description:
        level = problem.get("level")
        return Description(
            problem["problem"],
            level=None if level is None else str(level),
            difficulty=level,
            solution=problem.get("reasoning_trace"),
            steps=len(problem.get("steps") or ()) or None,
        )

    def check_logged(self, problem: Problem) -> None:
        answer = problem.get("answer")
        is_text = isinstance(answer, str) and "/" not in answer  # JSON has no number for 1/3
        if is_text or isinstance(problem.get("level"), str):
            raise LogicError("the level or the answer is text, and must be a number")

    def statement(self, problem: Problem) -> str:
        return str(problem["problem"])

    def language_guide(self) -> str:
        return EQUATIONS_GUIDE

    def program_examples(self) -> str:
        return EQUATIONS_PROGRAM

    def program_budget(self, problem: Problem) -> int:
        """That of a worked solution, which is longer than the equations."""
        if not self.levels:  # a user's problems
            return budget_of_text(problem["problem"])
        return mathgap.token_budget(self.family, problem["level"], self._style)

    def program_prompt(self, problem: Problem) -> Prompt:
        text = fill(EQUATIONS_PROGRAM, problem=self.statement(problem))
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        return solved.verdict.answer or ""

    def guess(self, problem: Problem, draws: Draws) -> str:
        return str(draws.between(*self.options.numbers))


def _question(text: str) -> str:
    return f"Q: {text}\nA:"
