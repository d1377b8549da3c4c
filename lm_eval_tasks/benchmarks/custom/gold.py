"""Which of a file's other columns give the answer away, by their names or by what they hold."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval_tasks.benchmarks.custom.rows import Row, column_name, plain

_GOLD_WORDS = frozenset({
    "answer", "answers", "solution", "solutions", "label", "target", "gold", "correct",
    "explanation", "rationale", "reasoning", "steps", "program", "proof",
})  # fmt: skip
# For a name with its words run together, as `answerKey` is once it is in lower case.
_GOLD_NAME = re.compile(
    r"answer(?!able)|(?<!re)(?<!dis)solution|groundtruth|explanation|rationale|chainofthought"
    r"|^(?:is)?correct(?!ion|ed)|^reasoning|(?:label|target)(?:s|id|idx|index|text)?\d*$"
    r"|^(?:gold|golden|right|true|best|expected|final|reference)"
    r"(?:option|choice|letter|index|idx|output|result|value|response|standard|key)"
    r"|^(?:truth|gt|ans|anskey|soln|expected|verdict|output|response|completion|cot)\d*$"
)
_ROWS_TO_TELL_AN_INDEX = 5
"""In fewer rows, a running number can match the places of the right options by chance."""


def gives_answer_away(name: str) -> bool:
    """Such as `correct_answer`, `CorrectAnswer` or `ground truth`."""
    name = column_name(name)
    return _has_gold_word(name) or bool(_GOLD_NAME.search(name.replace("_", "")))


def other_columns(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """What is logged of each row beside its problem, once all rows are read.

    A run's digest covers these, so a column that only `_GOLD_NAME` marks is still logged. A
    template cannot name it.
    """
    names = {name for row in rows for name in row.cells if name not in row.used}
    kept = {
        name
        for name in names
        if not _has_gold_word(name) and (gives_answer_away(name) or not _repeats_gold(name, rows))
    }
    return [
        {name: _without_gold(v) for name, v in row.cells.items() if name in kept - row.used}
        for row in rows
    ]


def unread_text(row: Row) -> list[str]:
    """The columns, so far unread, that could hold a part of the problem."""
    return [
        name
        for name, value in row.cells.items()
        if name not in {*row.used, *row.names} and not gives_answer_away(name)
        if isinstance(value, (str, list)) and len(str(value).split()) > 1
    ]


def _has_gold_word(name: str) -> bool:
    return not _GOLD_WORDS.isdisjoint(name.split("_"))


def _repeats_gold(name: str, rows: Sequence[Row]) -> bool:
    cells = [(_as_answer(row.cells[name]), row) for row in rows if name in row.cells]
    values = {text for text, _ in cells}
    if all(text in row.gold for text, row in cells):
        # A constant count or flag can match by chance.
        return len(values) > 1 or not re.fullmatch(r"\d|true|false", values.pop())
    return (len(cells) >= _ROWS_TO_TELL_AN_INDEX and len(values) > 1) and any(
        all(row.right is not None and text == str(row.right + first) for text, row in cells)
        for first in (0, 1)
    )


def _as_answer(value: Any) -> str:
    """Without a spreadsheet's decimals, or the working before GSM8K's mark."""
    return plain(str(value).rpartition("####")[2]).removesuffix(".0")


def _without_gold(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_gold, value))
    if isinstance(value, Mapping):
        return {k: _without_gold(v) for k, v in value.items() if not gives_answer_away(str(k))}
    return value
