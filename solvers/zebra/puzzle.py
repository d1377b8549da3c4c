"""A zebra puzzle as plain data.

Houses count from 0. Values are numbered through the attributes in order, so value `v` of attribute
`a` is `a * houses + v`.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from lm_eval_tasks.errors import LogicError

ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth",
    "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth",
)  # fmt: skip
BUCKETS = ("small", "medium", "large", "xlarge")

Placement = Sequence[int | None]
"""The house of each value, or None for a value that has no single house."""


class Size(NamedTuple):
    houses: int
    attributes: int

    @classmethod
    def parse(cls, text: str) -> "Size":
        """Read `4x5`, or `4*5` as the official table has it."""
        match = re.fullmatch(r"\s*(\d{1,3})\s*[x*×X]\s*(\d{1,3})\s*", text)
        if not match:
            raise LogicError(f"{text!r} is not a size: write houses by attributes, such as 4x5")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.houses}x{self.attributes}"

    @property
    def search_space(self) -> int:
        return int(math.factorial(self.houses) ** self.attributes)

    @property
    def bucket(self) -> str:
        return BUCKETS[sum(self.search_space >= bound for bound in (10**3, 10**6, 10**10))]


class Form(Enum):
    """The nine kinds of clue, each with its sentence."""

    SAME = "{} is {}"
    NOT_AT = "{} is not in the {} house"
    AT = "{} is in the {} house"
    DIRECTLY_LEFT = "{} is directly left of {}"
    LEFT = "{} is somewhere to the left of {}"
    RIGHT = "{} is somewhere to the right of {}"
    NEXT_TO = "{} and {} are next to each other"
    ONE_BETWEEN = "there is one house between {} and {}"
    TWO_BETWEEN = "there are two houses between {} and {}"

    @property
    def names_house(self) -> bool:
        return self is Form.AT or self is Form.NOT_AT


# Written with operators that ints and Z3 terms share.
RELATIONS: dict[Form, Callable[[Any, Any], Any]] = {
    Form.SAME: lambda a, b: a == b,
    Form.NOT_AT: lambda a, b: a != b,
    Form.AT: lambda a, b: a == b,
    Form.DIRECTLY_LEFT: lambda a, b: a + 1 == b,
    Form.LEFT: lambda a, b: a < b,
    Form.RIGHT: lambda a, b: a > b,
    Form.NEXT_TO: lambda a, b: (a - b == 1) | (b - a == 1),
    Form.ONE_BETWEEN: lambda a, b: (a - b == 2) | (b - a == 2),
    Form.TWO_BETWEEN: lambda a, b: (a - b == 3) | (b - a == 3),
}


class Clue(NamedTuple):
    form: Form
    first: int
    second: int
    """A house if the form names one, otherwise a value."""

    def holds(self, placement: Placement) -> bool:
        first = placement[self.first]
        second = self.second if self.form.names_house else placement[self.second]
        return first is not None and second is not None and RELATIONS[self.form](first, second)


@dataclass(frozen=True)
class Attribute:
    label: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Puzzle:
    houses: int
    attributes: tuple[Attribute, ...]
    clues: tuple[Clue, ...]
    clue_lines: tuple[str, ...] = ()
    """Each clue as the text has it, with its number."""

    @property
    def size(self) -> Size:
        return Size(self.houses, len(self.attributes))

    @property
    def values(self) -> list[str]:
        return [value for attribute in self.attributes for value in attribute.values]

    def rows(self, placement: Placement) -> list[list[str]]:
        """The values in each house, in the order of the attributes."""
        placed = list(zip(self.values, placement, strict=True))
        return [[value for value, at in placed if at == house] for house in range(self.houses)]
