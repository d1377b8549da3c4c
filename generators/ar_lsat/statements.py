"""What can be said about an arrangement: each form's meaning, its code and its wordings.

Every game puts each person in one slot: a position, a group, or out (0) or in (1).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations
from typing import Literal, NamedTuple

Arrangement = tuple[int, ...]
"""The slot of each person."""
MAX_GAP = 3


@dataclass(frozen=True, eq=False)
class Form:
    holds: Callable[[int, int, int], bool]
    """Of the slots of `a` and `b`, and the statement's number."""
    code: str
    wordings: tuple[str, ...]
    people: Literal["one", "pair", "ordered pair"]
    number: Literal["slot", "gap"] | None = None

    def numbers(self, slots: int) -> range:
        if self.number == "gap":
            return range(1, min(MAX_GAP, slots - 3) + 1)
        return range(slots if self.number else 1)


class Statement(NamedTuple):
    form: Form
    a: int
    b: int
    """The same as `a` in a statement about one person."""
    number: int = 0

    @property
    def people(self) -> frozenset[int]:
        return frozenset((self.a, self.b))

    @property
    def slot(self) -> int | None:
        return self.number if self.form.number == "slot" else None

    def holds(self, arrangement: Arrangement) -> bool:
        return self.form.holds(arrangement[self.a], arrangement[self.b], self.number)


class Rule(NamedTuple):
    then: Statement
    premise: Statement | None = None

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.premise, self.then) if self.premise else (self.then,)

    @property
    def people(self) -> frozenset[int]:
        return frozenset().union(*(statement.people for statement in self.statements))

    def holds(self, arrangement: Arrangement) -> bool:
        return self.then.holds(arrangement) or not (
            self.premise is None or self.premise.holds(arrangement)
        )


AT = Form(lambda p, _, n: p == n, "{a} == {slot}", ("{a} is {done} {slot}",), "one", "slot")
NOT_AT = Form(lambda p, _, n: p != n, "{a} != {slot}", ("{a} is not {done} {slot}",), "one", "slot")

BEFORE = Form(
    lambda p, q, _: p < q,
    "{a} < {b}",
    (
        "{a} is {done} at some time before {b}",
        "{b} is {done} at some time after {a}",
        "{a} is {done} earlier than {b}",
        "{b} is {done} later than {a}",
    ),
    "ordered pair",
)
JUST_BEFORE = Form(
    lambda p, q, _: p + 1 == q,
    "{a} + 1 == {b}",
    ("{a} is {done} immediately before {b}", "{b} is {done} immediately after {a}"),
    "ordered pair",
)
ADJACENT = Form(
    lambda p, q, _: abs(p - q) == 1,
    "Abs({a} - {b}) == 1",
    (
        "{a} is {done} either immediately before or immediately after {b}",
        "{a} and {b} are {done} consecutively, in either order",
    ),
    "pair",
)
NOT_ADJACENT = Form(
    lambda p, q, _: abs(p - q) != 1,
    "Abs({a} - {b}) != 1",
    (
        "{a} is {done} neither immediately before nor immediately after {b}",
        "at least one {person} is {done} between {a} and {b}, whichever of the two comes first",
    ),
    "pair",
)
GAP = Form(
    lambda p, q, n: abs(p - q) == n + 1,
    "Abs({a} - {b}) == {distance}",
    (
        "exactly {some} {are} {done} between {a} and {b}, whichever of the two comes first",
        "{a} and {b}, in either order, are separated by exactly {some}",
    ),
    "pair",
    "gap",
)

TOGETHER = Form(
    lambda p, q, _: p == q,
    "{a} == {b}",
    ("{a} is {done} the same {group} as {b}", "{a} and {b} are {done} the same {group}"),
    "pair",
)
APART = Form(
    lambda p, q, _: p != q,
    "{a} != {b}",
    ("{a} is not {done} the same {group} as {b}", "{a} and {b} are {done} different {group}s"),
    "pair",
)
SOME_AT = Form(
    lambda p, q, n: n in (p, q),
    "Or({a} == {slot}, {b} == {slot})",
    ("at least one of {a} and {b} is {done} {slot}", "{a} or {b}, or both, are {done} {slot}"),
    "pair",
    "slot",
)
ONE_AT = Form(
    lambda p, q, n: (p == n) != (q == n),
    "Xor({a} == {slot}, {b} == {slot})",
    (
        "exactly one of {a} and {b} is {done} {slot}",
        "either {a} or {b}, but not both, is {done} {slot}",
    ),
    "pair",
    "slot",
)

IN = Form(lambda p, *_: p == 1, "{a}", ("{a} is {done}",), "one")
OUT = Form(lambda p, *_: p == 0, "Not({a})", ("{a} is not {done}",), "one")
BOTH = Form(
    lambda p, q, _: p + q == 2,
    "And({a}, {b})",
    ("both {a} and {b} are {done}", "{a} and {b} are both {done}"),
    "pair",
)
NEITHER = Form(
    lambda p, q, _: p + q == 0,
    "And(Not({a}), Not({b}))",
    ("neither {a} nor {b} is {done}",),
    "pair",
)
WITHOUT = Form(
    lambda p, q, _: p > q,
    "And({a}, Not({b}))",
    ("{a} is {done} but {b} is not", "{b} is not {done} but {a} is"),
    "ordered pair",
)
SOME = Form(
    lambda p, q, _: p + q >= 1,
    "Or({a}, {b})",
    ("at least one of {a} and {b} is {done}", "{a} or {b}, or both, are {done}"),
    "pair",
)
NOT_BOTH = Form(
    lambda p, q, _: p + q <= 1,
    "Not(And({a}, {b}))",
    ("at most one of {a} and {b} is {done}", "at least one of {a} and {b} is not {done}"),
    "pair",
)
ONE = Form(
    lambda p, q, _: p != q,
    "Xor({a}, {b})",
    ("exactly one of {a} and {b} is {done}", "either {a} or {b}, but not both, is {done}"),
    "pair",
)
BOTH_OR_NEITHER = Form(
    lambda p, q, _: p == q,
    "{a} == {b}",
    ("{a} is {done} if, and only if, {b} is", "either both {a} and {b} are {done} or neither is"),
    "pair",
)


def placed(person: int, slot: int, *, selection: bool) -> Statement:
    if selection:
        return Statement(IN if slot else OUT, person, person)
    return Statement(AT, person, person, slot)


@cache
def all_statements(forms: tuple[Form, ...], people: int, slots: int) -> list[Statement]:
    return [
        Statement(form, a, b, number)
        for form in forms
        for a, b in _subjects(form, people)
        for number in form.numbers(slots)
    ]


def _subjects(form: Form, people: int) -> Iterator[tuple[int, int]]:
    if form.people == "one":
        return ((person, person) for person in range(people))
    return (combinations if form.people == "pair" else permutations)(range(people), 2)


@cache
def partners(form: Form, number: int, slots: int) -> list[list[int]]:
    """For each slot of `a`, the slots of `b` that make a statement true."""
    return [[q for q in range(slots) if form.holds(p, q, number)] for p in range(slots)]


class Table:
    """A list of arrangements. A set of them is an integer, with one bit for each."""

    def __init__(self, arrangements: Sequence[Arrangement], slots: int) -> None:
        self.arrangements = arrangements
        self.at = [[0] * slots for _ in arrangements[0]]
        """For each person and slot, the arrangements that put the person there."""
        for bit, arrangement in enumerate(arrangements):
            for row, slot in zip(self.at, arrangement, strict=True):
                row[slot] |= 1 << bit
        self._slots = slots
        self._matches: dict[tuple[Form, int, int], list[int]] = {}

    def where(self, statement: Statement) -> int:
        form, a, b, number = statement
        key = (form, b, number)
        if key not in self._matches:
            slot_of = self.at[b].__getitem__
            # Sets of different slots have no bit in common, so their sum is their union.
            self._matches[key] = [sum(map(slot_of, q)) for q in partners(form, number, self._slots)]
        return sum(map(int.__and__, self.at[a], self._matches[key]))

    def members(self, bits: int) -> list[Arrangement]:
        return [one for bit, one in enumerate(self.arrangements) if bits >> bit & 1]
