"""Exact Gauss-Jordan elimination. A product waits until all its factors but one are known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from lm_eval_tasks.solvers.equations.limits import MAX_DIGITS, MAX_STEPS
from lm_eval_tasks.solvers.equations.parser import Operation, Tree, negated
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

_TOO_LARGE = 10**MAX_DIGITS
_MAX_EXPONENT = _TOO_LARGE.bit_length()


class Equation(NamedTuple):
    left: Tree
    right: Tree
    line: Line


@dataclass
class _Sum:
    """A constant plus multiples of quantities that are still free."""

    constant: Fraction = Fraction(0)
    terms: dict[str, Fraction] = field(default_factory=dict)
    sources: int = 0
    """The numbers of the lines that it rests on, as bits."""


class System:
    """What some equations settle. Raises `NoVerdict` if they contradict each other."""

    def __init__(self, equations: Sequence[Equation]) -> None:
        self._lines = {equation.line.number: equation.line for equation in equations}
        self._solved: dict[str, _Sum] = {}
        self._users: dict[str, dict[str, None]] = defaultdict(dict)
        self._steps = 0
        self.waiting = [*equations, *(e for each in equations for e in _cross_multiplied(each))]
        """The equations that never became linear."""
        while len(left := [e for e in self.waiting if not self._impose(e)]) < len(self.waiting):
            self.waiting = left

    def value(self, tree: Tree, line: Line) -> Fraction | None:
        found = self._evaluate(tree, line)
        return None if found is None or found.terms else found.constant

    def _impose(self, equation: Equation) -> bool:
        left, right, line = equation
        zero = self._evaluate(Operation("+", (left, negated(right))), line)
        if zero is None:
            return False
        zero.sources |= 1 << line.number
        if not zero.terms:
            if zero.constant:
                why = (
                    f"line {line.number} cannot hold: its sides differ by {abs(zero.constant)}. "
                    "Compare these lines with the problem, leave the arithmetic to the solver, "
                    "and give a quantity a new name each time it changes."
                )
                raise NoVerdict("contradictory", why, self._lines_of(zero))
            return True
        # The least used quantity, so that a long chain in any order is not rewritten many times.
        pivot = min(zero.terms, key=lambda name: len(self._users[name]))
        scale = -1 / zero.terms.pop(pivot)
        solution = self._solved[pivot] = self._add(_Sum(), zero, scale)
        users = self._users.pop(pivot)
        for user in users:
            if times := self._solved[user].terms.pop(pivot, None):
                self._add(self._solved[user], solution, times)
        for name in solution.terms:
            self._users[name].update(users)
            self._users[name][pivot] = None
        return True

    def _evaluate(self, tree: Tree, line: Line) -> _Sum | None:
        """None if the tree is not linear in the free quantities."""
        self._spend(1)
        if isinstance(tree, Fraction):
            return _Sum(tree)
        if isinstance(tree, str):
            return self._solved.get(tree) or _Sum(terms={tree: Fraction(1)})
        operands = []
        for operand in tree.operands:
            if (found := self._evaluate(operand, line)) is None:
                return None
            operands.append(found)
        result = _Sum()
        for found in operands:
            result.sources |= found.sources
        if tree.symbol == "+":
            for found in operands:
                self._add(result, found, Fraction(1))
            return result
        unknown = [found for found in operands if found.terms]
        known = [found.constant for found in operands if not found.terms]
        if len(unknown) > (tree.symbol == "*"):
            return None
        try:
            value = _apply(tree.symbol, known)
        except ZeroDivisionError:
            lines = [line, *self._lines_of(result)]
            raise NoVerdict("contradictory", f"line {line.number} divides by 0.", lines) from None
        if value is None:
            return None
        return self._add(result, unknown[0] if unknown else _Sum(Fraction(1)), value)

    def _add(self, total: _Sum, other: _Sum, times: Fraction) -> _Sum:
        self._spend(1 + len(other.terms))
        total.constant = _bounded(total.constant + times * other.constant)
        total.sources |= other.sources
        for name, coefficient in other.terms.items():
            total.terms[name] = _bounded(total.terms.get(name, 0) + times * coefficient)
            if not total.terms[name]:
                del total.terms[name]
        return total

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise NoVerdict("limit reached", f"solving takes over {MAX_STEPS} steps.")

    def _lines_of(self, found: _Sum) -> list[Line]:
        return [line for number, line in self._lines.items() if found.sources >> number & 1]


def _cross_multiplied(equation: Equation) -> list[Equation]:
    """`a / b = c` also says `a = c * b`, which is linear once c is known."""
    found = []
    for side, other in (equation[:2], equation[1::-1]):
        if isinstance(side, Operation) and side.symbol == "*":
            *rest, last = side.operands
            if isinstance(last, Operation) and last.symbol == "1/":
                product = Operation("*", (other, *last.operands))
                found.append(Equation(Operation("*", tuple(rest)), product, equation.line))
    return found


def _apply(symbol: str, values: Sequence[Fraction]) -> Fraction | None:
    """None for a root, which need not be a fraction."""
    if symbol == "*":
        product = Fraction(1)
        for value in values:
            product = _bounded(product * value)
        return product
    if symbol == "^":
        base, exponent = values
        if abs(exponent) > _MAX_EXPONENT:
            raise NoVerdict("limit reached", f"an exponent is over {_MAX_EXPONENT}.")
        return base**exponent.numerator if exponent.denominator == 1 else None
    if symbol in ("min", "max"):
        return min(values) if symbol == "min" else max(values)
    return abs(values[0]) if symbol == "abs" else 1 / values[0]


def _bounded(value: Fraction) -> Fraction:
    if max(abs(value.numerator), value.denominator) >= _TOO_LARGE:
        raise NoVerdict("limit reached", f"a computed number has over {MAX_DIGITS} digits.")
    return value
