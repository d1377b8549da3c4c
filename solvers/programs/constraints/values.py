"""Typed values, and what the operators mean for each kind.

A function has no value outside its domain, as in `shift(day + 1)` on the last day. A comparison or
a predicate with such a part is false, and `!=` is the negation of `==`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.constraints.signature import BOOL, INT, Member, Sort
from lm_eval_tasks.solvers.programs.constraints.terms import (
    Term,
    all_of,
    any_of,
    binary,
    choice,
    negation,
)
from lm_eval_tasks.solvers.programs.verdict import NoVerdict


class Value(NamedTuple):
    sort: Sort
    """`BOOL`, `INT`, or a sort of names, for which the term is a position."""
    term: Term
    defined: Term = True
    homes: Sequence[Sort] = ()
    """For a member that is written out, all the sorts that it may be taken from."""

    @property
    def member(self) -> Member | None:
        """The member itself, if it is known."""
        if isinstance(self.term, str) or self.sort is BOOL:
            return None
        if self.sort is INT:
            return self.term
        return self.sort.members[self.term] if 0 <= self.term < len(self.sort.members) else None


def of_sort(sort: Sort, term: Term, defined: Term = True) -> Value:
    if sort is BOOL:
        return Value(BOOL, all_of([defined, term]))
    return Value(sort if sort.named else INT, term, defined)


def truth(value: Value) -> Term:
    if value.sort is not BOOL:
        raise mismatch(f"expected a condition, but found {describe(value)}.")
    return value.term


def number(value: Value) -> Value:
    """As in Python, a condition counts as 0 or 1."""
    if value.sort.named:
        raise mismatch(f"expected a number, but found {describe(value)}.")
    return Value(INT, choice(value.term, 1, 0)) if value.sort is BOOL else value


def equal(left: Value, right: Value) -> Term:
    left, right = aligned(left, right)
    defined = [left.defined, right.defined]
    if left.sort is right.sort or (left.sort.named and left.sort.members == right.sort.members):
        return all_of([*defined, binary("=", left.term, right.term)])
    if not overlap(left, right.homes or [right.sort]):
        raise _incomparable(left, right)
    if left.member is not None:
        return all_of([*defined, is_member(right, left.member)])
    shared = (m for m in left.sort.members if m in right.sort.codes)
    same = any_of(all_of([is_member(left, m), is_member(right, m)]) for m in shared)
    return all_of([*defined, same])


def compare(sign: str, left: Value, right: Value) -> Term:
    if sign in ("==", "!="):
        return equal(left, right) if sign == "==" else negation(equal(left, right))
    left, right = _ordered(left, right)
    return all_of([left.defined, right.defined, binary(sign, left.term, right.term)])


def calculate(sign: str, left: Value, right: Value) -> Value:
    defined = all_of([left.defined, right.defined])
    if sign == "+" and right.sort.named:
        left, right = right, left
    if left.sort.named and sign in "+-":
        if right.sort.named and sign == "-":
            left, right = _ordered(left, right)
            result = INT
        else:
            right, result = number(right), _only_order(left.homes or [left.sort])
        if any(str(member).isdigit() for member in left.sort.members):
            raise mismatch(f"`{left.sort.name}` is not all integers, so it has no arithmetic.")
        return Value(result, binary(sign, left.term, right.term), defined)
    first, second = number(left).term, number(right).term
    if sign == "*" and isinstance(first, str) and isinstance(second, str):
        raise mismatch("one side of `*` must be a fixed number.")
    if sign == "%" and (isinstance(second, str) or second <= 0):
        raise mismatch("the right side of `%` must be a fixed positive number.")
    return Value(INT, binary("mod" if sign == "%" else sign, first, second), defined)


def conditional(condition: Term, then: Value, otherwise: Value) -> Value:
    if then.sort is not BOOL or otherwise.sort is not BOOL:
        then, otherwise = _ordered(then, otherwise)
    defined = choice(condition, then.defined, otherwise.defined)
    return Value(then.sort, choice(condition, then.term, otherwise.term), defined)


def aligned(left: Value, right: Value) -> tuple[Value, Value]:
    """Bring two values into one sort, where one is a member that the other's sort lists."""
    if left.sort is right.sort:
        return left, right
    if not (left.sort.named or right.sort.named):
        return number(left), number(right)
    for sort in (*(left.homes or [left.sort]), *(right.homes or [right.sort])):
        first, second = within(left, sort), within(right, sort)
        if first and second and sort.named:
            return first, second
    return left, right


def within(value: Value, sort: Sort) -> Value | None:
    """The value as one of a sort of names, if it is known to be one."""
    if value.sort is sort:
        return value
    code = None if value.member is None else sort.codes.get(str(value.member))
    return None if code is None else Value(sort, code, value.defined)


def is_member(value: Value, member: Member) -> Term:
    code = member if value.sort is INT else value.sort.codes.get(member)
    return False if code is None else binary("=", value.term, code)


def overlap(value: Value, sorts: Sequence[Sort]) -> bool:
    """Whether the value's sort shares a name with any of these."""
    return any(
        own.named and not own.codes.keys().isdisjoint(sort.codes.keys())
        for own in value.homes or [value.sort]
        for sort in sorts
    )


def describe(value: Value) -> str:
    if not value.sort.named:
        return "a condition" if value.sort is BOOL else "a number"
    what = "a member" if value.member is None else f"`{value.member}`"
    return f"{what} of `{value.sort.name}`"


def mismatch(why: str) -> NoVerdict:
    return NoVerdict("sort mismatch", why)


def _ordered(left: Value, right: Value) -> tuple[Value, Value]:
    """Two values on one scale: numbers, or positions in one sort."""
    if not (left.sort.named or right.sort.named):
        return number(left), number(right)
    first, second = aligned(left, right)
    if first.sort is not second.sort and first.sort.members != second.sort.members:
        raise _incomparable(left, right)
    return first, second


def _only_order(sorts: Sequence[Sort]) -> Sort:
    if any(sort.members != sorts[0].members for sort in sorts):
        raise mismatch("a member of several sorts has no single next or previous member.")
    return sorts[0]


def _incomparable(left: Value, right: Value) -> NoVerdict:
    return mismatch(f"cannot compare {describe(left)} with {describe(right)}.")
