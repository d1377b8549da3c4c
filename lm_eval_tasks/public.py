"""The common generators and scorers, which `lm_eval_tasks` itself offers on first use."""

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.ar_lsat import generate_problem as generate_ar_lsat
from lm_eval_tasks.generators.folio import generate_problem as generate_folio
from lm_eval_tasks.generators.mathgap import generate_problem as generate_mathgap
from lm_eval_tasks.generators.proofwriter import generate_problem as generate_proofwriter
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.scorers.choice import grade_choice
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.scorers.zebra import grade_grid
from lm_eval_tasks.solvers.zebra import Size

__all__ = [
    "LogicError",
    "Size",
    "generate_ar_lsat",
    "generate_folio",
    "generate_mathgap",
    "generate_proofwriter",
    "generate_puzzle",
    "grade_choice",
    "grade_grid",
    "grade_number",
    "score_program",
]
