"""MathGAP problems: proof trees, put into words together with their worked solutions."""

from lm_eval_tasks.generators.mathgap.families import (
    ALL_FAMILIES,
    FAMILIES,
    Family,
    Order,
    Regime,
    Style,
    check_examples,
    check_request,
    token_budget,
)
from lm_eval_tasks.generators.mathgap.problems import VERSION, draw_examples, generate_problem

__all__ = [
    "ALL_FAMILIES",
    "FAMILIES",
    "VERSION",
    "Family",
    "Order",
    "Regime",
    "Style",
    "check_examples",
    "check_request",
    "draw_examples",
    "generate_problem",
    "token_budget",
]
