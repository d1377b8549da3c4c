"""What official and generated zebra puzzles have in common: the answer is a grid."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.formalizable import EXECUTION, SEPARATOR, Formalizable, fill
from lm_eval_tasks.benchmarks.program_prompts import ZEBRA_GUIDE, ZEBRA_PROGRAM, ZEBRA_REPAIR
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.scorers import zebra
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.grid import write_grid
from lm_eval_tasks.scorers.programs import ProgramGrade, zebra_declarations
from lm_eval_tasks.solvers.zebra import Size, cached_puzzle

BUDGET = 4096
PROGRAM_BUDGET = 2048
_OFFICIAL_CELLS = 36


class GridBenchmark(Formalizable):
    gold = ("solution",)
    metrics = zebra.METRICS
    loop_metrics = (*zebra.METRICS, *EXECUTION)
    language = "constraints"

    def without_gold(self, problem: Problem) -> Problem:
        return {**super().without_gold(problem), "attributes": attributes_of(problem)}

    def target(self, problem: Problem) -> str:
        return _reply_with(problem, [row[1:] for row in problem["solution"]["rows"]])

    def grade(self, problem: Problem, reply: str) -> Grade:
        return zebra.grade_grid(reply, problem)

    def statement(self, problem: Problem) -> str:
        declarations = zebra_declarations(cached_puzzle(problem["puzzle"]))
        return f"{problem['puzzle']}\n{declarations}"

    def language_guide(self) -> str:
        return ZEBRA_GUIDE

    def program_budget(self, problem: Problem) -> int:
        return scaled(PROGRAM_BUDGET, problem)

    def program_prompt(self, problem: Problem) -> Prompt:
        text = fill(ZEBRA_PROGRAM, problem=self.statement(problem))
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def repair_prompt(self, problem: Problem, program: str, message: str) -> Prompt:
        # "Several solutions" can be mended only with the clues in sight, so they are shown again.
        first = self.program_prompt(problem)
        repair = fill(ZEBRA_REPAIR, program=program, error_message=message)
        return replace(first, text=f"{first.text}\n{repair}")

    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        return _reply_with(problem, solved.rows or [])

    def guess(self, problem: Problem, draws: Draws) -> str:
        attributes = cached_puzzle(problem["puzzle"]).attributes
        columns = [draws.shuffled(attribute.values) for attribute in attributes]
        return _reply_with(problem, list(zip(*columns, strict=True)))


def scaled(budget: int, problem: Problem) -> int:
    """The budget, once more for every 36 cells beyond the largest official puzzle."""
    size = Size.parse(problem["size"])
    return budget * math.ceil(size.houses * size.attributes / _OFFICIAL_CELLS)


def _reply_with(problem: Problem, rows: Sequence[Sequence[str]]) -> str:
    return json.dumps({"solution": write_grid(rows, attributes_of(problem))})


def attributes_of(problem: Problem) -> list[str]:
    """The answer's column names, from a problem with or without its gold."""
    return list(problem.get("attributes") or problem["solution"]["header"][1:])


def answer_template(problem: Problem) -> str:
    attributes = attributes_of(problem)
    blanks = [["___"] * len(attributes)] * Size.parse(problem["size"]).houses
    return json.dumps({"reasoning": "___", "solution": write_grid(blanks, attributes)}, indent=4)
