"""Zebra puzzles: read the text, solve it, and measure how hard it is."""

from lm_eval_tasks.solvers.zebra.puzzle import Clue, Form, Puzzle, Size
from lm_eval_tasks.solvers.zebra.reader import PuzzleError, read_puzzle
from lm_eval_tasks.solvers.zebra.sat import solve

__all__ = ["Clue", "Form", "Puzzle", "PuzzleError", "Size", "read_puzzle", "solve"]
