"""One MathGAP family, in one of the paper's prompt regimes."""

import logging
from collections.abc import Sequence

from lm_eval_tasks.benchmarks.base import Benchmark, Generated, digest_of
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import mathgap
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.mathgap import grade_number, metrics
from lm_eval_tasks.settings import Settings

logger = logging.getLogger(__name__)


class MathGap(Benchmark):
    uses = ("seed", "count", "levels", "order", "distractors", "numbers")
    gold = ("answer", "reasoning_trace", "steps")

    def __init__(self, settings: Settings, family: str, regime: str | None = None) -> None:
        spec = mathgap.FAMILIES[family]
        if settings.order == "shuffled" and not spec.shuffles:
            logger.warning(
                "The order of %s problems carries meaning, so it stays canonical.", family
            )
            settings = settings.model_copy(update={"order": "canonical"})
        super().__init__(settings.with_defaults(count=400, levels=spec.levels))
        self._family, self._regime = family, regime
        self._style = mathgap.Style(settings.order, settings.distractors, settings.numbers)
        mathgap.check_request(family, self.settings.levels, self._style)
        self.metrics = metrics(self.settings.levels)
        self.shots = spec.shots if regime else 0

    def set_shots(self, shots: int) -> None:
        if self._regime:
            mathgap.check_examples(self._family, self._regime, shots)
        elif shots:
            raise LogicError(
                "it is zero-shot. --num_fewshot applies to the tasks that say where examples come "
                "from: those ending in _primitive, _range or _iid"
            )
        self.shots = shots

    def problems(self) -> Sequence[Problem]:
        return Generated(self.settings.levels, self.settings.count, self._generate)

    def digest(self) -> str:
        settings = self.settings.model_dump(include=set(self.uses))
        return digest_of("mathgap", mathgap.VERSION, self._family, settings)

    def prompt(self, problem: Problem) -> Prompt:
        level, seed = problem["level"], self.settings.seed
        examples = []
        if self._regime:
            index = int(problem["id"].rpartition("-")[2])
            examples = mathgap.draw_examples(
                self._family,
                level,
                self._regime,
                self.shots,
                seed=seed,
                index=index,
                style=self._style,
            )
        return Prompt(
            _question(problem),
            mathgap.token_budget(self._family, level, self._style),
            stop=("\nQ:",),
            examples=tuple(
                (_question(example), example["reasoning_trace"]) for example in examples
            ),
        )

    def grade(self, problem: Problem, reply: str) -> Grade:
        return grade_number(reply, problem, self.settings.levels)

    def _generate(self, level: int, index: int) -> Problem:
        seed = self.settings.seed
        return mathgap.generate_problem(
            self._family, level, seed=seed, index=index, style=self._style
        )


def _question(problem: Problem) -> str:
    return f"Q: {problem['problem']}\nA:"


BENCHMARK = MathGap
