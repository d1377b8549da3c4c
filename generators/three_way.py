"""What the generators of true, false or unknown questions have in common.

Both hide three arguments of the same shape in one context, each about another subject. The first
ends in some claim, the second in its opposite, and the third in something else. The context is
written before the label is looked at, and the label only chooses what the question asks, so no
property of the context says anything about the answer.
"""

from collections.abc import Sequence

from typing_extensions import NotRequired, TypedDict

from lm_eval_tasks.generators.draws import Draws

LETTERS = "ABC"
TRUE, FALSE, UNDECIDED = range(3)
LANES = range(3)
"""The three arguments: for the claim, for its opposite, and for something else."""

NAMES = (
    "Amara", "Bruno", "Carmen", "Dmitri", "Elif", "Farid", "Greta", "Hugo", "Imani", "Jonas",
    "Keiko", "Lucia", "Mateo", "Nadia", "Omar", "Priya", "Quentin", "Rosa", "Stefan", "Tariq",
    "Ursula", "Viktor", "Wanda", "Ximena", "Yusuf", "Zofia",
)  # fmt: skip


class Question(TypedDict):
    """An item in the shape of the official ones, with its level and a program that solves it."""

    id: str
    level: int
    context: str
    question: str
    options: list[str]
    answer: str
    program: str
    reasoning_trace: NotRequired[str]


def label_of(family: str, levels: Sequence[int], level: int, seed: int, index: int) -> int:
    """Labels take turns along the indices of a level, and along the default levels at an index."""
    place = levels.index(level) if level in levels else level
    return (Draws(family, "first label", seed).below(3) + place + index) % 3


def lane_asked(label: int, *, opposite: bool) -> int:
    """Whose argument to ask about for this label, if the statement is the claim or its opposite."""
    return label if label == UNDECIDED else label ^ opposite


def question_about(statement: str, undecided: str) -> str:
    return f"Given only the text above, is this statement true, false, or {undecided}? {statement}"


def options_with(undecided: str) -> list[str]:
    return ["A) True", "B) False", f"C) {undecided.capitalize()}"]
