"""MathGAP problems: read the text and solve it, sharing nothing with the generator."""

from lm_eval_tasks.solvers.mathgap.elimination import Solution, solve
from lm_eval_tasks.solvers.mathgap.reader import read_problem
from lm_eval_tasks.solvers.mathgap.system import Holding, ProblemError, WordProblem

__all__ = ["Holding", "ProblemError", "Solution", "WordProblem", "read_problem", "solve"]
