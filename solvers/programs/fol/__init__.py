"""First-order logic, as written for FOLIO."""

from lm_eval_tasks.solvers.programs.fol.solver import solve

__all__ = ["solve"]
