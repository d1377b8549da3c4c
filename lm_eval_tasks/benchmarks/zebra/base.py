"""What official and generated zebra puzzles have in common: the answer is a grid."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

from lm_eval_tasks.benchmarks.abilities import Checkable, Explained
from lm_eval_tasks.benchmarks.answers import GRID, attributes_of, grid_reply
from lm_eval_tasks.benchmarks.base import Description, MarkedGrid
from lm_eval_tasks.benchmarks.custom.puzzles import GRID_PROBLEM
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.benchmarks.formalizable import SEPARATOR, Formalizable, fill
from lm_eval_tasks.benchmarks.program_prompts import ZEBRA_GUIDE, ZEBRA_PROGRAM, ZEBRA_REPAIR
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.scorers import zebra
from lm_eval_tasks.scorers.grades import Grade, Metric, Share
from lm_eval_tasks.scorers.grid import Grid, write_grid
from lm_eval_tasks.scorers.grid.lenient import read_grid_leniently
from lm_eval_tasks.scorers.programs import ProgramGrade, zebra_declarations
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.solvers.zebra import Puzzle, Size, cached_puzzle
from lm_eval_tasks.solvers.zebra.conflicts import estimate_conflicts
from lm_eval_tasks.solvers.zebra.departure import Departure, first_wrong_step
from lm_eval_tasks.solvers.zebra.explanation import explain
from lm_eval_tasks.solvers.zebra.puzzle import Attribute
from lm_eval_tasks.solvers.zebra.wording import Narrator

SCALE = "log10 search space"
BUDGET = 4096
PROGRAM_BUDGET = 2048
_OFFICIAL_CELLS = 36


class GridBenchmark(Formalizable, Checkable, Explained):
    name = "zebralogic"
    gold = ("solution",)
    answers = GRID
    metrics: Sequence[Metric] = zebra.METRICS
    scale = SCALE
    effort_scale = "Z3 conflicts"
    language = "constraints"
    repair = ZEBRA_REPAIR
    recheck = (
        "Go through the clues one by one, test your grid against each, and correct any mistake."
    )
    restate = (
        "End with your complete final answer in the same JSON format, even if nothing changes."
    )

    def without_gold(self, problem: Problem) -> Problem:
        return {**super().without_gold(problem), "attributes": attributes_of(problem)}

    def prompt_fields(self, problem: Problem) -> Problem:
        return {**super().prompt_fields(problem), "answer_template": answer_template(problem)}

    def accept_own_problems(self) -> Shape:
        """`clue_acc` is then over the puzzles whose clues can be read."""
        self.metrics = [replace(m, pooled=m.pooled or m.name == "clue_acc") for m in self.metrics]
        return GRID_PROBLEM

    def check_solvable(self, problem: Problem) -> None:
        try:
            cached_puzzle(problem["puzzle"])
        except LogicError as error:
            raise LogicError(
                f"the method needs to read the puzzle {problem['id']}, and {error}"
            ) from None

    def target(self, problem: Problem) -> str:
        return GRID.write(problem)

    def grade(self, problem: Problem, reply: str) -> Grade:
        grade = zebra.grade_grid(reply, problem)
        if zebra.readable_puzzle(problem["puzzle"]):
            return grade
        return replace(grade, scores={**grade.scores, "clue_acc": Share(0.0, 0)})

    def grade_primary(self, problem: Problem, reply: str, *, secondary: bool = False) -> Grade:
        return GRID.compare(problem, reply, self.primary)

    def states_answer(self, problem: Problem, reply: str) -> bool:
        """Even a grid that cannot be scored: the model has withdrawn its earlier one."""
        text = answer_text(reply)
        if '"solution"' in text:
            return True
        attributes = attributes_of(problem)  # a grid is found by its keys, whatever its values
        blank = tuple(Attribute(name, ()) for name in attributes)
        puzzle = Puzzle(Size.parse(problem["size"]).houses, blank, ())
        return bool(read_grid_leniently(text, puzzle, attributes))

    def describe(self, problem: Problem) -> Description:
        size = Size.parse(problem["size"])
        return Description(
            problem["puzzle"],
            level=str(size),
            difficulty=math.log10(size.search_space),
            band=size.bucket,
            sides=size._asdict(),
        )

    def effort(self, problem: Problem) -> float | None:
        try:
            return estimate_conflicts(cached_puzzle(problem["puzzle"]))
        except LogicError:  # a user's puzzle, in words that we cannot read
            return None

    def mark(self, problem: Problem, reply: str) -> MarkedGrid | None:
        if (grid := self.read(problem, reply)) is None:
            return None
        attributes = attributes_of(problem)
        rows = [
            [(str(house), None)]
            + [
                (given or "(blank)", None if given == gold else gold)
                for given, gold in zip(*pair, strict=True)
            ]
            for house, pair in enumerate(zip(grid, zebra.gold_grid(problem), strict=True), 1)
        ]
        try:
            puzzle = cached_puzzle(problem["puzzle"])
        except LogicError:
            return MarkedGrid(["House", *attributes], rows, [])
        broken = zebra.broken_clues(puzzle, attributes, grid)
        clues = [(line, at in broken) for at, line in enumerate(puzzle.clue_lines)]
        return MarkedGrid(["House", *attributes], rows, clues)

    def worked_solution(self, problem: Problem) -> str | None:
        try:
            puzzle = cached_puzzle(problem["puzzle"])
            return Narrator(puzzle).solution(explain(puzzle))
        except LogicError:  # too much work, or a user's puzzle that we cannot read or solve
            return None

    def worked_reply(self, problem: Problem, solution: str) -> str:
        rows = [row[1:] for row in problem["solution"]["rows"]]
        return _in_format(solution, rows, problem)

    def departure(self, problem: Problem, answer: Grid) -> Departure | None:
        try:
            puzzle = cached_puzzle(problem["puzzle"])
            return first_wrong_step(puzzle, zebra.cells_of(puzzle, attributes_of(problem), answer))
        except LogicError:
            return None

    def feedback(self, problem: Problem, reply: str) -> str | None:
        grid = self.read(problem, reply)
        if grid is None:
            return "A checker could not find a grid in your reply."
        puzzle, attributes = cached_puzzle(problem["puzzle"]), attributes_of(problem)
        placement = zebra.placement_of(puzzle, attributes, grid)
        findings = []
        if broken := zebra.broken_clues(puzzle, attributes, grid):
            clues = "\n".join(puzzle.clue_lines[index] for index in broken)
            findings.append(f"A checker found that your grid breaks these clues:\n{clues}\n")
        if lost := [v for v, house in zip(puzzle.values, placement, strict=True) if house is None]:
            findings.append(f"These values are not in exactly one house: {', '.join(lost)}.\n")
        return "\n".join([*findings, "Correct the grid."]) if findings else None

    def statement(self, problem: Problem) -> str:
        declarations = zebra_declarations(cached_puzzle(problem["puzzle"]))
        return f"{problem['puzzle']}\n{declarations}"

    def language_guide(self) -> str:
        return ZEBRA_GUIDE

    def program_examples(self) -> str:
        return ZEBRA_PROGRAM

    def program_budget(self, problem: Problem) -> int:
        return scaled(PROGRAM_BUDGET, problem)

    def program_prompt(self, problem: Problem) -> Prompt:
        text = fill(ZEBRA_PROGRAM, problem=self.statement(problem))
        return Prompt(text, self.program_budget(problem), (SEPARATOR,))

    def reply_from(self, problem: Problem, solved: ProgramGrade) -> str:
        return grid_reply(problem, solved.rows or [])

    def guess(self, problem: Problem, draws: Draws) -> str:
        attributes = cached_puzzle(problem["puzzle"]).attributes
        columns = [draws.shuffled(attribute.values) for attribute in attributes]
        return grid_reply(problem, list(zip(*columns, strict=True)))


def scaled(budget: int, problem: Problem) -> int:
    """The budget, once more for every 36 cells beyond the largest official puzzle."""
    size = Size.parse(problem["size"])
    return budget * math.ceil(size.houses * size.attributes / _OFFICIAL_CELLS)


def answer_template(problem: Problem) -> str:
    blanks = [["___"] * len(attributes_of(problem))] * Size.parse(problem["size"]).houses
    return _in_format("___", blanks, problem)


def _in_format(reasoning: str, rows: Sequence[Sequence[str]], problem: Problem) -> str:
    solution = write_grid(rows, attributes_of(problem))
    return json.dumps({"reasoning": reasoning, "solution": solution}, indent=4)
