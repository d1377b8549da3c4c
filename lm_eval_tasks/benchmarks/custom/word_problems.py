"""Rows that hold a word problem, whose answer is a number."""

import re
from fractions import Fraction
from typing import Any

from lm_eval_tasks.benchmarks.custom.gold import unread_text
from lm_eval_tasks.benchmarks.custom.rows import Row, Shape, plain, to_set
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.number.numbers import MAX_NUMBER_LENGTH

_FLOATS = (1e-30, 2**53)
"""Larger ones have lost digits."""
_PLAIN = re.compile(r"\d+(?:\.\d*)?|\.\d+|\d+/0*[1-9]\d*")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_SCIENTIFIC = re.compile(r"\d(?:\.(\d{1,30}))?[Ee]([+-]?\d\d?)")
_GROUP_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WORKED = re.compile(r"(?<!#)####(?!#)[ \t]*([^\s#][^\n#]*)\Z")
"""GSM8K's answer is a worked solution that ends in `#### 18`."""


def _word_problem(row: Row) -> dict[str, Any]:
    asked_alone = "problem" not in row.header and "question" in row.header
    statement = row.text("question" if asked_alone else "problem")
    if "question" in row.cells and row.text("question") not in statement:
        raise LogicError("its question would not be asked: make it the end of its problem")
    answer = _loggable(answer_number(row))
    working, typed = _working_and_number(row)
    row.gold = {plain(str(answer)), plain(typed)}
    problem = {
        **row.level(),
        "problem": statement,
        "answer": answer,
        **({"reasoning_trace": working} if working else {}),
        **row.optional_texts("program", "reasoning_trace"),
    }
    if asked_alone and (unread := unread_text(row)):
        raise LogicError(
            f"it has no problem, and its {unread[0]} would not be shown. If its question is the "
            f"whole problem, {to_set('problem', row.names.get('question') or 'question')}"
        )
    return problem


WORD_PROBLEM = Shape(
    ("problem", "answer"), _word_problem, ("question", "level", "program", "reasoning_trace")
)


def _working_and_number(row: Row) -> tuple[str, str]:
    typed = row.text("answer").strip()
    if typed.count("####") == 1 and (final := _WORKED.search(typed)):
        return typed[: final.start()].strip(), final[1]
    return "", typed


def answer_number(row: Row) -> Fraction:
    _, typed = _working_and_number(row)
    if isinstance(number := row.cells["answer"], float):
        if number and not _FLOATS[0] <= abs(number) < _FLOATS[1]:
            raise LogicError(f"its answer {number} is not a number that can be read exactly")
        return Fraction(typed)
    sign = -1 if typed[0] in "-−" else 1
    digits = typed[1:] if typed[0] in "+-−" else typed
    if scientific := _SCIENTIFIC.fullmatch(digits):
        if int(scientific[2]) > len(scientific[1] or ""):
            raise LogicError(f"its answer {typed} may be rounded: write out all its digits")
        return sign * Fraction(digits)
    if row.decimal_comma and _GROUP_OR_DECIMALS.fullmatch(digits):
        whole, decimal = re.sub("[.,]", "", typed), typed.replace(",", ".")
        raise LogicError(f"its answer {typed} could be {whole} or {decimal}0: write one of those")
    if not _PLAIN.fullmatch(digits):
        if grouped := _GROUPED.fullmatch(digits):
            digits = digits.replace(grouped[1], "")
        digits = digits.replace(",", ".")
    if len(digits) > MAX_NUMBER_LENGTH or not _PLAIN.fullmatch(digits):
        raise LogicError(f"its answer {typed[:60]!r} is not a number such as 12, -0.5 or 1/3")
    return sign * Fraction(digits)


def _loggable(number: Fraction) -> int | float | str:
    """As JSON can hold it, so that `Fraction(str(answer))` is the number again."""
    if number.denominator == 1:
        return number.numerator
    decimal = str(float(number))
    return float(number) if "e" not in decimal and Fraction(decimal) == number else str(number)
