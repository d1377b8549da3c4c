"""What a rule that does no reasoning scores on a task. A test measures each on the data."""

from collections.abc import Mapping
from typing import NamedTuple


class ShallowRule(NamedTuple):
    rule: str
    score: float
    """Its accuracy on the task's default problems, to two places."""


_BY_NEGATION = 'answer False if the statement has "not", otherwise True'
SHALLOW_RULES: Mapping[str, ShallowRule] = {
    "proofwriter/dev": ShallowRule(_BY_NEGATION, 0.65),
    "proofwriter/test": ShallowRule(_BY_NEGATION, 0.63),
    "zebralogic_mc": ShallowRule("pick the option that the clues mention least", 0.94),
    "logic_fallacies": ShallowRule("always answer Uncertain", 0.67),
    "mathgap_partwhole": ShallowRule("add up all the numbers", 1.0),
}
