"""What official and generated zebra puzzles have in common: the answer is a grid."""

import json
from collections.abc import Sequence

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.scorers import zebra
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.solvers.zebra import Size

BUDGET = 4096


class GridBenchmark(Benchmark):
    gold = ("solution",)
    metrics = zebra.METRICS

    def without_gold(self, problem: Problem) -> Problem:
        return {**super().without_gold(problem), "attributes": attributes_of(problem)}

    def target(self, problem: Problem) -> str:
        return self.reply_with(problem, [row[1:] for row in problem["solution"]["rows"]])

    def grade(self, problem: Problem, reply: str) -> Grade:
        return zebra.grade_grid(reply, problem)

    def reply_with(self, problem: Problem, rows: Sequence[Sequence[str]]) -> str:
        return json.dumps({"solution": write_grid(rows, attributes_of(problem))})


def attributes_of(problem: Problem) -> list[str]:
    """The answer's column names, from a problem with or without its gold."""
    return list(problem.get("attributes") or problem["solution"]["header"][1:])


def answer_template(problem: Problem) -> str:
    attributes = attributes_of(problem)
    blanks = [["___"] * len(attributes)] * Size.parse(problem["size"]).houses
    return json.dumps({"reasoning": "___", "solution": write_grid(blanks, attributes)}, indent=4)
