"""Solve the programs that models write: first-order logic, rules and finite constraints."""

from lm_eval_tasks.solvers.programs.extraction import detect_language, extract_program, same_program
from lm_eval_tasks.solvers.programs.options import check_options, truth_letters
from lm_eval_tasks.solvers.programs.run import run_program
from lm_eval_tasks.solvers.programs.verdict import Language, Reason, Verdict

__all__ = [
    "Language",
    "Reason",
    "Verdict",
    "check_options",
    "detect_language",
    "extract_program",
    "run_program",
    "same_program",
    "truth_letters",
]
