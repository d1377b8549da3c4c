"""Solve the programs that models write: first-order logic, rules, constraints, equations."""

from lm_eval_tasks.solvers.programs.options import check_options, truth_letters
from lm_eval_tasks.solvers.programs.reading import (
    Program,
    detect_language,
    extract_program,
    read_program,
    same_program,
)
from lm_eval_tasks.solvers.programs.run import run_program, solve_program
from lm_eval_tasks.solvers.programs.verdict import Language, Reason, Verdict

__all__ = [
    "Language",
    "Program",
    "Reason",
    "Verdict",
    "check_options",
    "detect_language",
    "extract_program",
    "read_program",
    "run_program",
    "same_program",
    "solve_program",
    "truth_letters",
]
