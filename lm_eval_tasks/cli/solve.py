"""`lm-eval-logic solve`"""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import get_args

from tabulate import tabulate

from lm_eval_tasks.cli.main import printable
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.solvers import zebra
from lm_eval_tasks.solvers.programs import Language, detect_language, extract_program, run_program
from lm_eval_tasks.textfiles import read_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a puzzle or a program, or - for standard input")
    parser.add_argument("--language", choices=get_args(Language), help="default: detected")


def run(arguments: Namespace) -> int:
    text = sys.stdin.read() if arguments.file == "-" else read_text(Path(arguments.file))
    language = arguments.language or detect_language(answer_text(text))
    return _solve_program(text, language) if language else _solve_puzzle(text)


def _solve_program(text: str, language: Language) -> int:
    verdict = run_program(answer_text(text), language)
    if verdict.reason:
        print(printable(f"No verdict. {_with_file_lines(verdict.message, text, language)}"))
        return 1
    lines = [f"{name} = {value}" for name, value in (verdict.solution or {}).items()]
    print(printable("\n".join(lines or [f"Answer: {verdict.answer}", verdict.message])))
    return 0


def _with_file_lines(message: str, text: str, language: Language) -> str:
    """A solver numbers the lines of the program that it extracted; a user needs the file's."""
    unread: Iterator[tuple[int, str]] = enumerate(text.split("\n"), 1)
    numbers = {}
    for number, line in enumerate(extract_program(answer_text(text), language).split("\n"), 1):
        ahead, unread = tee(unread)
        if line.strip() and (found := next((n for n, raw in ahead if line.strip() in raw), None)):
            numbers[str(number)], unread = str(found), ahead
    return re.sub(
        r"(?<=^line )\d+|(?<=^also lines ).*",
        lambda cited: re.sub(r"\d+", lambda n: numbers.get(n[0], n[0]), cited[0]),
        message,
        flags=re.MULTILINE,
    )


def _solve_puzzle(text: str) -> int:
    puzzle = zebra.read_puzzle(text)
    solutions = zebra.solve(puzzle)
    if not solutions:
        print("No solution: none of the arrangements fits all the clues.")
    elif len(solutions) > 1:
        print("There are several solutions. Here are two.")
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
