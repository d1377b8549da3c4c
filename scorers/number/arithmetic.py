"""Work out an arithmetic expression exactly, without executing it."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from lm_eval_tasks.scorers.number.numbers import Number, unsigned_value

MAX_NESTING = 30
MAX_BITS = 1024

OPERATORS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
}
BY_PRECEDENCE = (("+", "-"), ("*", "/"))

Operation = tuple[Number, Number, Number]
"""Two operands and their result."""


@dataclass(frozen=True)
class Expression:
    value: Number
    operations: tuple[Operation, ...]
    """In the order they are done. A lone number has none."""


class _UnreadableError(Exception):
    pass


def evaluate(tokens: Sequence[str]) -> Expression | None:
    """Evaluate numbers, operators and round brackets; None if malformed or past a limit."""
    parser = _Parser(tokens)
    try:
        value = parser.expression(0, 0)
    except _UnreadableError:
        return None
    return None if parser.rest else Expression(value, tuple(parser.operations))


class _Parser:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.rest = list(reversed(tokens))
        self.operations: list[Operation] = []

    def take(self, *wanted: str) -> str | None:
        return self.rest.pop() if self.rest and self.rest[-1] in wanted else None

    def expression(self, precedence: int, nesting: int) -> Number:
        if precedence == len(BY_PRECEDENCE):
            return -self.operand(nesting) if self.take("-", "+") == "-" else self.operand(nesting)
        left = self.expression(precedence + 1, nesting)
        while symbol := self.take(*BY_PRECEDENCE[precedence]):
            right = self.expression(precedence + 1, nesting)
            if symbol == "/" and not right:
                raise _UnreadableError
            result = OPERATORS[symbol](left, right)
            if result.numerator.bit_length() + result.denominator.bit_length() > MAX_BITS:
                raise _UnreadableError
            self.operations.append((left, right, result))
            left = result
        return left

    def operand(self, nesting: int) -> Number:
        if nesting < MAX_NESTING and self.take("("):
            inner = self.expression(0, nesting + 1)
            if self.take(")"):
                return inner
        elif self.rest and self.rest[-1][-1].isdecimal():
            number = unsigned_value(self.rest.pop())
            if number is not None:
                return number
        raise _UnreadableError
