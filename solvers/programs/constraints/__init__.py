"""Finite constraints, as written for AR-LSAT and zebra puzzles."""

from lm_eval_tasks.solvers.programs.constraints.solver import solve

__all__ = ["solve"]
