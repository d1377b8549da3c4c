"""A word problem as linear equations over what people hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lm_eval_tasks.errors import LogicError


class ProblemError(LogicError):
    """A text that cannot be read, or that does not have exactly one answer."""


class Holding(NamedTuple):
    """How many of an item a person has, after `changes` transfers of it."""

    person: str
    item: str
    changes: int = 0


Sum = Mapping[Holding, int]
"""Holdings with their coefficients."""


@dataclass(frozen=True)
class Relation:
    """`terms` add up to `total`, according to the sentence at zero-based place `sentence`."""

    sentence: int
    terms: Sum
    total: int


@dataclass(frozen=True)
class WordProblem:
    sentences: tuple[str, ...]
    """The stated facts, without the question."""
    relations: tuple[Relation, ...]
    asked: Sum
    positive: tuple[Sum, ...]
    """Differences that the wording takes to be above zero, as "how many more" does."""
