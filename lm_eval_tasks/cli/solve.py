"""`lm-eval-logic solve`"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tabulate import tabulate

from lm_eval_tasks.cli.main import printable
from lm_eval_tasks.solvers import zebra
from lm_eval_tasks.textfiles import read_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a puzzle's text, or - for standard input")


def run(arguments: Namespace) -> int:
    text = sys.stdin.read() if arguments.file == "-" else read_text(Path(arguments.file))
    return _solve_puzzle(text)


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
