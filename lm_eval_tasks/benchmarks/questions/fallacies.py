"""Which fallacies a model commits, told from its answers alone."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.base import Description
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions, LevelOptions
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import fallacies
from lm_eval_tasks.scorers.grades import Grade, Half, Metric, Score, Share
from lm_eval_tasks.scorers.shallow import SHALLOW_RULES
from lm_eval_tasks.settings import Settings

METRICS = {
    name: Metric(f"fallacy_{name}", pooled=True, higher_is_better=False, paired=True)
    for name in fallacies.FALLACIES
}
"""The share of lures that were answered with the bait, less the share of gaps answered so."""


class Fallacies(GeneratedQuestions):
    class Options(LevelOptions):
        count: Annotated[options.Count, Field(description="triplets per fallacy and level")]

    gold = (*GeneratedQuestions.gold, "bait", "arm", "fallacy", "triplet")
    secondary = tuple(METRICS.values())
    metrics = (*GeneratedQuestions.metrics, *secondary)
    shallow_rule = SHALLOW_RULES["logic_fallacies"]
    _version = fallacies.VERSION

    def __init__(self, settings: Settings, direct: bool = False) -> None:
        super().__init__(settings, "fallacies", direct)

    @property
    def per_level(self) -> int:
        return fallacies.PER_COUNT * super().per_level

    def generate(self, level: int, index: int, seed: int) -> Problem:
        return fallacies.generate_problem(level, seed=seed, index=index)

    def program_budget(self, problem: Problem) -> int:
        return fallacies.program_budget(self._level(problem))

    def accept_own_problems(self) -> Shape:
        raise LogicError("setting 'problems': a fallacy shows only in our own triplets")

    def describe(self, problem: Problem) -> Description:
        return replace(super().describe(problem), cluster=problem["triplet"])

    def grade(self, problem: Problem, reply: str) -> Grade:
        grade = super().grade(problem, reply)
        scores: dict[str, Score] = {metric.name: Share(0.0, 0) for metric in self.secondary}
        if problem["arm"] in ("lure", "gap"):
            baited, is_lure = grade.answer == problem["bait"], problem["arm"] == "lure"
            half = Half(float(baited if is_lure else -baited), is_lure * 1, problem["triplet"])
            scores[METRICS[problem["fallacy"]].name] = half
        return replace(grade, scores={**grade.scores, **scores})
