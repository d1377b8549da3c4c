"""Zebra puzzles: read the text, solve it, and measure how hard it is."""

from functools import lru_cache

from lm_eval_tasks.solvers.zebra.puzzle import Clue, Form, Puzzle, Size
from lm_eval_tasks.solvers.zebra.reader import PuzzleError, read_puzzle
from lm_eval_tasks.solvers.zebra.sat import solve

__all__ = ["Clue", "Form", "Puzzle", "PuzzleError", "Size", "cached_puzzle", "read_puzzle", "solve"]

cached_puzzle = lru_cache(maxsize=2048)(read_puzzle)
