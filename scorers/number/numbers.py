"""Read numbers from plain text as people mean them."""

import re
from collections import deque
from fractions import Fraction

from lm_eval_tasks.scorers.number.plain import IN_FORMULA
from lm_eval_tasks.text.markup import FUNCTIONS

MAX_NUMBER_LENGTH = 100

Number = int | Fraction

UNSIGNED = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
# A dash is a minus sign if it touches the number and follows no operand: not in "Ada-5", "9 -5"
# or "- 5". Letters of scripts written without spaces do not count as operands.
MINUS = r"(?<![A-Za-z\d)\]-])(?<![\d)] )-"
NUMBER = re.compile(rf"(?P<minus>{MINUS})?(?P<digits>{UNSIGNED})(?:/(?P<over>\d+)(?!\.?\d))?")
# What makes a number a part of a formula with another value. Terms of a sum are left out: a worked
# solution that is cut off may end on one, and the paper counts it.
# "Log" and "tan" are also words.
_FUNCTION = rf"(?:\\(?:{FUNCTIONS})|\b(?:sqrt|ln|(?:{FUNCTIONS})(?=[_(])))(?:_\w+)?"
_FORMULA_BEFORE = re.compile(
    rf"""(?: [±∓≠≤≥√∛^] | \+/?- | plus\ or\ minus | {_FUNCTION} | [\w)]\ ?\* | (?:[\d)π]|\\pi)\ ?/ )
        \ ? (?:\([^()]*)? \Z
    | (?: \w_ | \d[eE][-+]? ) \Z""",
    re.VERBOSE,
)
_FORMULA_AFTER = re.compile(
    rf"""\)? (?: [{IN_FORMULA}⁰¹²³⁴-⁹⁻ⁿ] | \ ?\^ (?!\(?(?:\\circ|st|nd|rd|th)) ) | _\d | [eE][-+]?\d
    | \ ? (?: [±∓√π] | \+/- | \\?pi\b | \.?\\(?:{FUNCTIONS}) ) | \)/\(""",
    re.VERBOSE,
)
_FORMULA_LENGTH = 40
_TO_LAST_DIGIT = re.compile(r".*\d", re.DOTALL)
ENDING_CONTEXT = 300


def last_number(text: str) -> re.Match[str] | None:
    if not (digits := _TO_LAST_DIGIT.match(text)):
        return None
    word = text.rfind(" ", 0, digits.end()) + 1
    return deque(NUMBER.finditer(text, word), maxlen=1)[0]


def ending(text: str) -> str:
    """The text from a line or sentence well before its last digit, to save reading the rest."""
    digits = _TO_LAST_DIGIT.match(text)
    before = max(0, digits.end() - ENDING_CONTEXT) if digits else 0
    line = text.rfind("\n", 0, before) + 1
    return text[line if before - line <= ENDING_CONTEXT else text.rfind(". ", 0, before) + 1 :]


def value_of(number: re.Match[str]) -> Number | None:
    """The value of a match of `NUMBER`.

    None if it is too long, divides by zero, or is only a part of a formula such as `2^5` or `±12`.
    """
    text, (start, end) = number.string, number.span()
    before = text[max(0, start - _FORMULA_LENGTH) : start + bool(number["minus"])]
    is_part = any(map(_FORMULA_BEFORE.search, {before, before.removesuffix("-")}))
    if is_part or _FORMULA_AFTER.match(text, end):
        return None
    value, over = unsigned_value(number["digits"]), unsigned_value(number["over"] or "1")
    if value is None or not over:
        return None
    exact = Fraction(-value if number["minus"] else value, over)
    return exact.numerator if exact.denominator == 1 else exact


def unsigned_value(digits: str) -> Number | None:
    """The value of a match of `UNSIGNED`; None if it is too long to convert in linear time."""
    if len(digits) > MAX_NUMBER_LENGTH:
        return None
    whole, _, decimals = digits.replace(",", "").partition(".")
    return Fraction(int(whole + decimals), 10 ** len(decimals)) if decimals else int(whole)
