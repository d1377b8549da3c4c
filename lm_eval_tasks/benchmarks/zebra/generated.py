"""Fresh zebra puzzles with our own vocabulary and prompt."""

import math
from dataclasses import replace

from lm_eval_tasks import options
from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.zebra.base import BUDGET, GridBenchmark, answer_template, scaled
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.generators import zebra
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size

PROMPT = """\
Work out which values belong to which house. Exactly one arrangement fits all the clues.
"Directly left" means in the house numbered one lower; "somewhere to the left" means in any \
lower-numbered house.

# Puzzle

{puzzle}
# Answer format

End your reply with this JSON object. Put your reasoning in the first blank, and fill every other \
blank with a value spelled as in the lists above.

{template}
"""


class GeneratedZebra(GridBenchmark, Scalable):
    class Options(options.Options):
        seed: options.Seed = 0
        count: options.Count = 40
        sizes: options.Sizes = tuple(map(str, zebra.OFFICIAL_SIZES))

    # The harness averages a group's tasks by metric name, so puzzle_acc is also `acc`.
    metrics = (*GridBenchmark.metrics, Metric("acc"))

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.levels = [Size.parse(size) for size in self.options.sizes]
        for size in self.levels:
            zebra.check_size(size)

    def generate(self, level: Size, index: int, seed: int) -> Problem:
        return zebra.generate_puzzle(level, seed=seed, index=index)

    def difficulty(self, level: Size) -> float:
        return math.log10(level.search_space)

    def facts(self, problem: Problem) -> frozenset[str]:
        """The solution, which covers every order and wording of the clues."""
        rows = problem["solution"]["rows"]
        return frozenset(f"{house} {value}" for house, *values in rows for value in values)

    def digest(self) -> str:
        return digest_of("zebra", zebra.VERSION, self.options.model_dump())

    def grade(self, problem: Problem, reply: str) -> Grade:
        grade = super().grade(problem, reply)
        return replace(grade, scores={**grade.scores, "acc": grade.scores["puzzle_acc"]})

    def prompt(self, problem: Problem) -> Prompt:
        text = PROMPT.format(puzzle=problem["puzzle"], template=answer_template(problem))
        return Prompt(text, scaled(BUDGET, problem))
