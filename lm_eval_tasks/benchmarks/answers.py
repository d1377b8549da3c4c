"""The kinds of answer: a letter, a number and a grid."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Any, ClassVar, Generic, TypeVar

from lm_eval_tasks.benchmarks.custom.puzzles import solution_columns
from lm_eval_tasks.benchmarks.custom.questions import options_and_answer
from lm_eval_tasks.benchmarks.custom.rows import Row
from lm_eval_tasks.benchmarks.custom.word_problems import answer_number
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.choice import read_choice
from lm_eval_tasks.scorers.grades import Grade, outcome_of
from lm_eval_tasks.scorers.grid import Grid, read_grid, write_grid
from lm_eval_tasks.scorers.mathgap import gold_number, read_number
from lm_eval_tasks.scorers.number.numbers import Number
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.scorers.voting import majority, plurality
from lm_eval_tasks.scorers.zebra import gold_grid, right_cells
from lm_eval_tasks.solvers.zebra import Size

A = TypeVar("A")


class AnswerKind(ABC, Generic[A]):
    keys: ClassVar[tuple[str, ...]]
    """Those of a problem that grading needs. The last is the gold."""

    @abstractmethod
    def read(self, problem: Problem, reply: str) -> A | None:
        """It does not look at the gold."""

    @abstractmethod
    def gold(self, problem: Problem) -> A:
        """As `read` gives a right answer."""

    @abstractmethod
    def write(self, problem: Problem) -> str:
        """The gold as a reply, in the form that our prompts ask for."""

    @abstractmethod
    def parse_gold(self, row: Row) -> Problem:
        """A user's cells under `keys` as a problem to grade. It raises LogicError if in doubt."""

    def compare(self, problem: Problem, reply: str, metric: str) -> Grade:
        answer = self.read(problem, reply)
        right = answer == self.gold(problem)
        outcome = outcome_of(reply, answered=answer is not None, right=right)
        return Grade({metric: float(right)}, outcome, answer=answer)

    def partial_credit(self, problem: Problem, answer: A | None) -> float:
        return float(answer == self.gold(problem))

    def vote(self, answers: Sequence[Any]) -> int | None:
        return plurality(answers)


class Letter(AnswerKind[str]):
    keys = ("options", "answer")

    def read(self, problem: Problem, reply: str) -> str | None:
        return read_choice(reply, problem["options"])

    def gold(self, problem: Problem) -> str:
        return str(problem["answer"])

    def write(self, problem: Problem) -> str:
        return f"The correct option is: {self.gold(problem)}"

    def parse_gold(self, row: Row) -> Problem:
        if "options" not in row.cells:
            raise LogicError(
                "a reply may give an option's words, so it must be such as "
                '{"options": ["A) True", "B) False"], "answer": "B"}'
            )
        if type(answer := row.value("answer")) in (int, float):
            raise LogicError(f"its answer {answer} could count from 0 or from 1: give the letter")
        options, right = options_and_answer(row)
        lettered = [f"{letter}) {words}" for letter, words in zip(LETTERS, options, strict=False)]
        return {"options": lettered, "answer": LETTERS[right]}


class LastNumber(AnswerKind[Number]):
    keys = ("problem", "answer")

    def read(self, problem: Problem, reply: str) -> Number | None:
        return read_number(reply, problem)

    def gold(self, problem: Problem) -> Number:
        return gold_number(problem)

    def write(self, problem: Problem) -> str:
        return str(problem["answer"])

    def parse_gold(self, row: Row) -> Problem:
        return {**row.optional_texts("problem"), "answer": answer_number(row)}


class FilledGrid(AnswerKind[Grid]):
    keys = ("solution",)

    def read(self, problem: Problem, reply: str) -> Grid | None:
        houses = Size.parse(problem["size"]).houses
        return read_grid(answer_text(reply), houses, attributes_of(problem))

    def gold(self, problem: Problem) -> Grid:
        return gold_grid(problem)

    def write(self, problem: Problem) -> str:
        return grid_reply(problem, [row[1:] for row in problem["solution"]["rows"]])

    def parse_gold(self, row: Row) -> Problem:
        columns = solution_columns(row)
        houses = enumerate(zip(*columns.values(), strict=True), 1)
        rows = [[str(number), *house] for number, house in houses]
        solution = {"header": ["House", *columns], "rows": rows}
        return {"size": f"{len(rows)}*{len(columns)}", "solution": solution}

    def partial_credit(self, problem: Problem, answer: Grid | None) -> float:
        cells = right_cells(answer, self.gold(problem))
        return cells.value / cells.weight

    def vote(self, answers: Sequence[Grid | None]) -> int | None:
        return majority(answers)


LETTER, NUMBER, GRID = Letter(), LastNumber(), FilledGrid()


def attributes_of(problem: Problem) -> list[str]:
    """A grid's column names, from a problem with or without its gold."""
    return list(problem.get("attributes") or problem["solution"]["header"][1:])


def grid_reply(problem: Problem, rows: Sequence[Sequence[str]]) -> str:
    return json.dumps({"solution": write_grid(rows, attributes_of(problem))})
