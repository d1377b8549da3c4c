"""Choose fresh problems from the results so far, to find where a model is right half the time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Benchmark, Description
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.methods.accounting import OUTPUT_TOKENS, TRUNCATED
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.methods.single_turn import SingleTurn
from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric, pool
from lm_eval_tasks.stats.frontier import Frontier, Trial, choose_rungs, stage_sizes

FRONTIER_METRICS = ("frontier", "frontier_low", "frontier_high")
"""These describe a whole task, and are not means over its problems."""


class FrontierSearch(SingleTurn):
    """Its ladder is the benchmark's levels."""

    class Options(options.Options):
        count: options.Count = 200

    requires = (Scalable,)
    adaptive = True
    benchmark: Scalable

    @property
    def metrics(self) -> Sequence[Metric]:
        return (Metric(self.benchmark.primary), NO_ANSWER)

    def grade(self, problem: Problem, response: str) -> Grade:
        grade = self.benchmark.grade_primary(problem, response)
        scores = {self.primary: float(grade.right), NO_ANSWER.name: float(grade.answer is None)}
        return Grade(scores, grade.outcome, answer=grade.answer)

    def stages(
        self, count: int, trials: Sequence[Trial], fits: Callable[[Problem], bool]
    ) -> Iterator[list[Problem]]:
        """Each stage's problems. The caller adds their results to `trials` before it goes on.

        The ladder ends below a problem that does not fit the context, and at the hardest one that
        the server did not refuse.
        """
        benchmark = self.benchmark
        ladder = sorted(benchmark.levels, key=lambda level: (benchmark.difficulty(level), level))
        used: Counter[Any] = Counter()

        def make(rung: int) -> Problem:
            while True:
                level = ladder[min(rung, len(ladder) - 1)]
                problem = benchmark.generate(level, used[level], benchmark.options.seed)
                if len(ladder) == 1 or fits(problem):
                    used[level] += 1
                    return problem
                del ladder[max(ladder.index(level), 1) :]

        for size in stage_sizes(count):
            rungs = choose_rungs(list(map(benchmark.difficulty, ladder)), trials, size)
            yield list(map(make, rungs))
            if trials:
                hardest = max(trial.difficulty for trial in trials)
                ladder[:] = [level for level in ladder if benchmark.difficulty(level) <= hardest]


def trial_of(method: Method[Benchmark], about: Description, grade: Grade) -> Trial | None:
    """From a logged grade. None if the problem has no difficulty, or the model never saw it."""
    if not about.difficulty or about.difficulty < 0 or grade.outcome == "refused":
        return None
    credit = pool([grade.scores[method.primary]]) or 0.0
    if not credit and grade.scores.get(NO_ANSWER.name) == 1:
        credit = about.chance
    tokens, truncated = (
        pool([grade.scores[metric.name]]) if metric.name in grade.scores else None
        for metric in (OUTPUT_TOKENS, TRUNCATED)
    )
    cut_off = bool(truncated) or grade.outcome == "unfinished thinking"
    return Trial(about.difficulty, credit, about.chance, about.level or "", tokens, cut_off)


def frontier_scores(found: Frontier | None) -> dict[str, float | None]:
    values = (found.value, found.low, found.high) if found else (None,) * 3
    return dict(zip(FRONTIER_METRICS, values, strict=True))
