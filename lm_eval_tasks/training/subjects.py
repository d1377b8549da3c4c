"""What training needs of each benchmark: its gold, a completion, and when two problems are one."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from string import ascii_uppercase as LETTERS
from typing import ClassVar

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.custom.puzzles import solution_columns
from lm_eval_tasks.benchmarks.custom.questions import options_and_answer
from lm_eval_tasks.benchmarks.custom.rows import Row
from lm_eval_tasks.benchmarks.custom.word_problems import answer_number
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.generated import SCALES, GeneratedQuestions
from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError, named
from lm_eval_tasks.scorers.grades import Grade
from lm_eval_tasks.scorers.zebra import gold_grid, right_cells
from lm_eval_tasks.settings import Settings

NAMES = ("zebralogic", "mathgap", *SCALES)
_SENTENCE_END = re.compile(r"(?<=[.?]) ")


class Subject(ABC):
    kept: ClassVar[tuple[str, ...]]
    """The keys of a problem that grading needs. The last is the gold."""

    def __init__(self, benchmark: Scalable) -> None:
        self.benchmark = benchmark
        self._read_text = lru_cache(maxsize=1024)(self._read)  # a row is sampled many times

    def ground_truth(self, problem: Problem) -> str:
        """As text, so that every benchmark's rows have one schema."""
        return json.dumps({key: problem[key] for key in self.kept})

    def score(self, reply: str, ground_truth: object, partial_credit: bool) -> float:
        problem = (self._read_text if isinstance(ground_truth, str) else self._read)(ground_truth)
        grade = self.benchmark.grade_primary(problem, reply)
        return self._partial_credit(problem, grade) if partial_credit else float(grade.right)

    def _read(self, truth: object) -> Problem:
        """From a problem, or its gold alone, as it is or as JSON."""
        if isinstance(truth, str) and truth.lstrip().startswith("{"):
            with suppress(ValueError):
                truth = json.loads(truth)
        if isinstance(truth, Mapping) and self.kept[-1] in truth:
            cells = [(key, truth.get(key)) for key in self.kept]
        else:
            cells = [(self.kept[-1], truth)]
        row = Row.of("the row", [(key, _without_numpy(value)) for key, value in cells])
        with named(f"a ground_truth of {self.benchmark.name.removesuffix('_generated')}"):
            return self._problem(row)

    @abstractmethod
    def _problem(self, row: Row) -> Problem:
        """With the gold in the scorer's own type. It raises LogicError if that cannot be had."""

    def _partial_credit(self, problem: Problem, grade: Grade) -> float:
        return float(grade.right)

    def bare_answer(self, problem: Problem) -> str:
        """In the form that the prompt asks for."""
        return self.benchmark.target(problem)

    @abstractmethod
    def facts(self, problem: Problem) -> frozenset[str]:
        """Equal for two problems that give the same facts, in whatever order."""


class Puzzles(Subject):
    kept = ("solution",)

    def _problem(self, row: Row) -> Problem:
        columns = solution_columns(row)
        houses = enumerate(zip(*columns.values(), strict=True), 1)
        rows = [[str(number), *house] for number, house in houses]
        solution = {"header": ["House", *columns], "rows": rows}
        return {"size": f"{len(rows)}*{len(columns)}", "solution": solution}

    def _partial_credit(self, problem: Problem, grade: Grade) -> float:
        cells = right_cells(grade.answer, gold_grid(problem))
        return cells.value / cells.weight

    def facts(self, problem: Problem) -> frozenset[str]:
        """The solution, which covers every order and wording of the clues."""
        rows = problem["solution"]["rows"]
        return frozenset(f"{house} {value}" for house, *values in rows for value in values)


class WordProblems(Subject):
    kept = ("problem", "answer")

    def _problem(self, row: Row) -> Problem:
        return {**row.optional_texts("problem"), "answer": answer_number(row)}

    def facts(self, problem: Problem) -> frozenset[str]:
        """Those that the proof uses, so that distractors do not make it another problem."""
        return _sentences(problem["problem"]) & _sentences(problem["reasoning_trace"])


class Questions(Subject):
    kept = ("options", "answer")

    def _problem(self, row: Row) -> Problem:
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

    def bare_answer(self, problem: Problem) -> str:
        return f"The correct option is: {problem['answer']}"

    def facts(self, problem: Problem) -> frozenset[str]:
        return _sentences(problem["context"])


def subject_of(task: object) -> Subject:
    """By the name of a benchmark or of any of its tasks."""
    for name in NAMES:
        if f"{task}_".startswith(f"{name}_"):
            return _subject(name)
    raise LogicError(f"the data_source {task!r:.60} starts with none of {', '.join(NAMES)}")


@cache
def _subject(name: str) -> Subject:
    if name == "zebralogic":
        return Puzzles(GeneratedZebra(Settings()))
    if name == "mathgap":
        return WordProblems(MathGap(Settings(), "mixed"))  # all families are graded alike
    return Questions(GeneratedQuestions(Settings(), name))


def _sentences(text: str) -> frozenset[str]:
    return frozenset(_SENTENCE_END.split(text))


def _without_numpy(value: object) -> object:
    """pandas reads the lists and numbers of a Parquet file as NumPy's."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _without_numpy(item) for key, item in value.items()}
    return list(map(_without_numpy, value)) if isinstance(value, (list, tuple)) else value
