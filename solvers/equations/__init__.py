"""Solve the equations that a model writes for a word problem."""

from lm_eval_tasks.solvers.equations.extraction import extract_equations, find_equations
from lm_eval_tasks.solvers.equations.run import run_equations

__all__ = ["extract_equations", "find_equations", "run_equations"]
