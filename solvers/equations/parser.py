"""Parse statements into trees over named quantities."""

import re
from collections.abc import Container, Iterable
from fractions import Fraction
from typing import NamedTuple

from lm_eval_tasks.solvers.equations.limits import MAX_DIGITS, MAX_NESTING
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

FUNCTIONS = ("abs", "min", "max", "sum")
_HINT = "Use names, numbers, + - * / and brackets, and put words after :::."

_WORD = r"[^\W\d][\w']*"
_ASIDE = r"\([\w' ,.]{1,200}\)|\[[\w' ,.]{1,200}\]"
_TOKEN = re.compile(
    r"(?P<number>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    rf"|(?P<function>(?i:{'|'.join(FUNCTIONS)})(?= ?\())"
    rf"|(?P<name>{_WORD}(?:[ .]\w[\w']*)*(?: ?(?:{_ASIDE}))*)"
    r"|\S"
)
_REMARK = re.compile(r" \((?=[^()]*[^\W\d_]{2})[\w' ,.]+\)$")
_UNIT = re.compile(r"[a-z]{2,}(?: [a-z]{2,}){0,4}")
_NO_UNIT = re.compile(
    r"\b(?:more|fewer|less|than|as|and|half|third|quarter|dozen|hundred|thousand|[mb]illion"
    r"|percent|squared)s?\b"
)
_LABEL_LAST = re.compile(r"(?<= )\((?:[\d.]+[a-z]?|[A-Za-z]\d*)\)$")
_LABEL_FIRST = re.compile(r"[(\[{][\d.]+[a-z]?[)\]}] ?")
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|"}


class Operation(NamedTuple):
    symbol: str
    """`+` and `*` take any number of operands, `1/` is the reciprocal; or `^`, or a function."""
    operands: tuple["Tree", ...]


Tree = Fraction | str | Operation


def negated(tree: Tree) -> Tree:
    return Operation("*", (Fraction(-1), tree))


def names_in(tree: Tree) -> list[str]:
    if isinstance(tree, Operation):
        return [name for operand in tree.operands for name in names_in(operand)]
    return [tree] if isinstance(tree, str) else []


def name_of(written: str) -> str:
    """One spelling for `Ada's cups`, `ada_cups` and `Ada(cups)`. The letters A and a stay two."""
    words = re.findall(r"[^\W_]+'*", re.sub(r"'s(?![^\W_])", "", written)) or [written]
    return "_".join(word if len(word) == 1 else word.lower() for word in words)


def quantities_in(statements: Iterable[str]) -> set[str]:
    """The names that are surely quantities, and so no unit or remark."""
    found = set()
    for code in statements:
        after_number = False
        for token in _TOKEN.finditer(code[: _remark_start(code)]):
            if token["name"] and not after_number:
                found.add(name_of(token[0]))
            after_number = bool(token["number"])
    return found


def parse(code: str, quantities: Container[str]) -> list[Tree]:
    """The sides of an equation, or the one side of an expression."""
    parser = _Parser(_without_remark(code, quantities), quantities)
    sides = [parser.sum()]
    while parser.take("="):
        sides.append(parser.sum())
    if parser.rest:
        raise parser.fault()
    return sides


def attempt(code: str) -> tuple[Tree, ...] | None:
    """The sides, or None if the text cannot be read on its own."""
    try:
        return tuple(parse(code, ()))
    except NoVerdict:
        return None


def _remark_start(code: str) -> int:
    """Where the words in brackets at the end of a line begin, unless they are an operand."""
    remark = _REMARK.search(code, max(0, len(code) - 200))
    if not remark or code.endswith((*"=+-*/^", *FUNCTIONS), 0, remark.start()):
        return len(code)
    return remark.start()


def _without_remark(code: str, quantities: Container[str]) -> str:
    """`a = 5 (given)` ends on a remark, but `a = 2 (ben)` and `a = b (at first)` need not."""
    if (start := _remark_start(code)) == len(code):
        return code
    *_, last = _TOKEN.finditer(code)
    return code if name_of(last["name"] or code[start:]) in quantities else code[:start]


class _Parser:
    def __init__(self, code: str, quantities: Container[str]) -> None:
        self.code = code
        self.quantities = quantities
        self.rest = list(_TOKEN.finditer(code))[::-1]
        self.nesting = 0

    def take(self, *wanted: str) -> str | None:
        return self.rest.pop()[0] if self.rest and self.rest[-1][0] in wanted else None

    def fault(self) -> NoVerdict:
        if not self.rest:
            return NoVerdict("syntax", f"the line ends too early. {_HINT}")
        start = self.rest[-1].start()
        return NoVerdict("syntax", f"cannot read `{self.code[start : start + 20]}`. {_HINT}")

    def sum(self) -> Tree:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else negated(self.product()))
        return terms[0] if len(terms) == 1 else Operation("+", tuple(terms))

    def product(self) -> Tree:
        factors = [self.factor()]
        while (symbol := self.take("*", "/")) or self.is_implied(factors[-1]):
            factors.append(Operation("1/", (self.factor(),)) if symbol == "/" else self.factor())
        return factors[0] if len(factors) == 1 else Operation("*", tuple(factors))

    def is_implied(self, before: Tree) -> bool:
        """Whether a factor follows with no sign, as in `2a`, `2(a + b)` and `(1/2) a`."""
        if not self.rest or isinstance(before, str):
            return False
        following = self.rest[-1]
        if following[0] != "(" and following.lastgroup not in ("name", "function"):
            return False
        start = following.start()
        if _LABEL_LAST.match(self.code, start) or _LABEL_FIRST.fullmatch(self.code, 0, start):
            why = "a number or letter in brackets may be a label or a factor. Drop it, or write *."
            raise NoVerdict("syntax", why)
        return True

    def factor(self) -> Tree:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise NoVerdict("limit reached", f"nesting is over {MAX_NESTING} levels deep.")
        if sign := self.take("+", "-"):
            tree = self.factor() if sign == "+" else negated(self.factor())
        else:
            tree = self.operand()
            if self.take("^"):
                tree = Operation("^", (tree, self.factor()))
        self.nesting -= 1
        return tree

    def operand(self) -> Tree:
        if opening := self.take(*_CLOSING):
            inner = self.sum()
            self.close(opening)
            return Operation("abs", (inner,)) if opening == "|" else inner
        if not self.rest or not self.rest[-1].lastgroup:
            raise self.fault()
        token = self.rest.pop()
        if token["function"]:
            return self.call(token[0].lower())
        return name_of(token[0]) if token["name"] else self.number(token[0])

    def close(self, opening: str) -> None:
        if not self.take(_CLOSING[opening]):
            raise self.fault()

    def call(self, function: str) -> Tree:
        self.take("(")
        operands = [self.sum()]
        while function != "abs" and self.take(","):
            operands.append(self.sum())
        self.close("(")
        return Operation("+" if function == "sum" else function, tuple(operands))

    def number(self, written: str) -> Tree:
        digits = written.replace(",", "")
        if len(digits) > MAX_DIGITS:
            raise NoVerdict("limit reached", f"a number has over {MAX_DIGITS} digits.")
        value = Fraction(digits)
        if self.take("%"):
            if self.rest and (self.rest[-1].lastgroup or self.rest[-1][0] == "("):
                raise self.fault()  # a remainder
            return value / 100
        if self.rest and self.is_unit(self.rest[-1][0], value):
            self.rest.pop()
        return value

    def is_unit(self, words: str, amount: Fraction) -> bool:
        """`5 red cups` is 5, and `2 ada` is a product."""
        plural = any(word.endswith("s") for word in words.split())
        if not _UNIT.fullmatch(words) or not (plural or amount == 1):
            return False
        if _NO_UNIT.search(words) or any(
            name in self.quantities for name in (name_of(words), *words.split())
        ):
            why = f"`{words}` after a number is unclear. Leave out units, and write * for times."
            raise NoVerdict("syntax", why)
        return True
