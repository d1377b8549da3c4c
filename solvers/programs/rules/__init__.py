"""Facts and rules, as written for ProofWriter."""

from lm_eval_tasks.solvers.programs.rules.solver import solve

__all__ = ["solve"]
