"""`lm-eval-logic solve`"""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tabulate import tabulate

from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.scorers.thinking import answer_span, answer_text
from lm_eval_tasks.solvers import zebra
from lm_eval_tasks.solvers.programs import Language, detect_language, read_program, solve_program
from lm_eval_tasks.solvers.programs.verdict import shorten
from lm_eval_tasks.solvers.zebra.explanation import MAX_WORK, explain
from lm_eval_tasks.solvers.zebra.refutation import TooMuchWork
from lm_eval_tasks.solvers.zebra.wording import Narrator
from lm_eval_tasks.textfiles import read_text

EXPLAIN_WORK = 20 * MAX_WORK
"""Whoever asks for one solution can wait longer than a report of many."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a puzzle or a program, or - for standard input")
    parser.add_argument("--language", choices=get_args(Language), help="default: detected")
    parser.add_argument(
        "--explain", action="store_true", help="for a puzzle, also print a solution step by step"
    )


def run(arguments: Namespace) -> int:
    text = sys.stdin.read() if arguments.file == "-" else read_text(Path(arguments.file))
    language = arguments.language or detect_language(answer_text(text))
    if language and arguments.explain:
        raise LogicError("--explain works on a zebra puzzle, and this is a program")
    return _solve_program(text, language) if language else _solve_puzzle(text, arguments.explain)


def _solve_program(text: str, language: Language) -> int:
    start, end = answer_span(text)
    # Blank lines in place of the thinking keep the file's line numbers.
    answer = "\n" * text.count("\n", 0, start) + text[start:end]
    found = read_program(answer, language)
    if found.sections and found.fault and found.fault.reason == "repeated example":
        found = replace(found, fault=None)  # a user may well try a worked example
    verdict = solve_program(found)
    message = _with_file_lines(verdict.message, found.numbers)
    if verdict.reason:
        lines = [f"No verdict. {message}"]
    else:
        lines = [f"{name} = {value}" for name, value in (verdict.solution or {}).items()]
        lines = lines or [f"Answer: {verdict.answer}", message]
    if found.passed_over:
        written = answer.splitlines()
        lines += ["", "Passed over, as not part of the program:"]
        lines += [f"  line {n}: {shorten(written[n - 1].strip())}" for n in found.passed_over]
    print(printable("\n".join(lines)))
    return 1 if verdict.reason else 0


def _with_file_lines(message: str, numbers: Sequence[int]) -> str:
    """A solver numbers the lines of the program that it extracted; a user needs the file's."""
    in_file = {str(place): str(number) for place, number in enumerate(numbers, 1)}
    return re.sub(
        r"(?<=^line )\d+|(?<=^also lines ).*|(?<= read as comments: )(?:\d+[,.] ?)+",
        lambda cited: re.sub(r"\d+", lambda n: in_file.get(n[0], n[0]), cited[0]),
        message,
        flags=re.MULTILINE,
    )


def _solve_puzzle(text: str, explained: bool) -> int:
    puzzle = zebra.read_puzzle(text)
    solutions = zebra.solve(puzzle)
    if not solutions:
        print("No solution: none of the arrangements fits all the clues.")
    elif len(solutions) > 1:
        print("There are several solutions. Here are two.")
    elif explained:
        _explain(puzzle)
    header = ["House", *(attribute.label for attribute in puzzle.attributes)]
    tables = [
        tabulate(
            [[house, *row] for house, row in enumerate(puzzle.rows(solution), 1)],
            header,
            tablefmt="github",
            disable_numparse=True,
        )
        for solution in solutions
    ]
    if tables:
        print(printable("\n\n".join(tables)))
    return 0 if len(solutions) == 1 else 1


def _explain(puzzle: zebra.Puzzle) -> None:
    narrator = Narrator(puzzle)
    try:
        for number, step in enumerate(explain(puzzle, EXPLAIN_WORK), 1):
            print(printable(f"Step {number}: {narrator.step(step)}"))
    except TooMuchWork:
        print("The remaining steps take too much work to explain.")
    print()
