"""A row of a user's file, whose cells may hold text where a number or a list is meant."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from lm_eval_tasks.errors import LogicError

ANSWER_COLUMNS = ("answer", "answer_index", "answer_index_from_1")
"""The last two are read only where the setting `columns` names them."""
_HIGHEST_LEVEL = 10**6
_PADDING = " \t\xa0"
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# How `datasets` and pandas write a list into a CSV file: NumPy's way, with no commas.
_PRINTED_ARRAY = re.compile(rf"\[\s*{_QUOTED}(?:\s+{_QUOTED})+\s*\]")
# How they write one that stands inside an object.
_NESTED_ARRAY = re.compile(rf"{_QUOTED}|array\((\[(?:{_QUOTED}|[\s\d,])*\])(?:,\s*dtype=[^)]*)?\)")


@dataclass
class Row:
    place: str
    """Where a user finds it, such as `mine.csv, row 3`."""
    cells: dict[str, Any]
    """By `column_name`, and without the blank ones."""
    decimal_comma: bool = False
    """Whether its file may be from a locale that writes 2,5 for 2.5."""
    used: set[str] = field(default_factory=set)
    header: tuple[str, ...] = ()
    """Its file's columns, with those that are blank in this row."""
    names: Mapping[str, str | None] = field(default_factory=dict)
    """Our name and the file's for each renamed column; None where the user says it has none."""
    guessed: bool = False
    """Whether its file has another's layout, and the user has not said what the answer is."""
    gold: set[str] = field(default_factory=set)
    """Once it is read: the ways to write its answer, as `plain` gives them."""
    right: int | None = None
    """Once it is read: the index of the right option."""

    @classmethod
    def of(
        cls, place: str, cells: Iterable[tuple[str, Any]], *, decimal_comma: bool = False
    ) -> "Row":
        filled: dict[str, Any] = {}
        header = []
        for key, value in cells:
            header.append(name := column_name(key))
            if not is_blank(value) and filled.setdefault(name, value) != value:
                raise LogicError(f"{place}: {key.strip()!r} is given twice")
        return cls(place, filled, decimal_comma, header=tuple(header))

    def value(self, column: str) -> Any:
        if column not in self.cells:
            has = ", ".join(self.cells) or "nothing"
            hint = "" if column in self.header else f". To name its column, {to_set(column, '…')}"
            raise LogicError(f"it has no {column} (it has {has}){hint}")
        self.used.add(column)
        return self.cells[column]

    def text(self, column: str) -> str:
        return as_text(self.value(column), column)

    def structure(self, column: str) -> Any:
        """The cell, or the list or object that its text spells in JSON or Python."""
        value = self.value(column)
        if not isinstance(value, str) or (text := value.strip())[0] not in "[{":
            return value
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if _PRINTED_ARRAY.fullmatch(text):
                return [ast.literal_eval(item) for item in re.findall(_QUOTED, text)]
            return ast.literal_eval(_NESTED_ARRAY.sub(lambda found: found[1] or found[0], text))
        raise LogicError(f"its {column} is not valid JSON: {text[:60]!r}")

    def optional_texts(self, *columns: str) -> dict[str, str]:
        return {key: self.text(key) for key in columns if isinstance(self.cells.get(key), str)}

    def level(self) -> dict[str, int]:
        """Its `level`, if that is a whole number. Any other stays a column of the user's own."""
        with suppress(ValueError):
            level = float(str(self.cells.get("level")).replace(",", "."))
            if level.is_integer() and 0 <= level <= _HIGHEST_LEVEL:
                self.used.add("level")
                return {"level": int(level)}
        return {}


@dataclass(frozen=True)
class Shape:
    """How a benchmark's problems stand in a user's file."""

    columns: Collection[str]
    """Those by which the header of a table is found."""
    read: Callable[[Row], dict[str, Any]]
    """The problem, but for its id. It raises LogicError for a bad row."""
    optional: Collection[str] = ()
    """The other columns that it reads. If any are given, `columns` may name no further ones."""
    aliases: Mapping[str, Collection[str]] = field(default_factory=dict)
    """What other people's files call a column. They count only in a file that lacks our name."""


def to_set(ours: str, theirs: str | None) -> str:
    """For an error that the setting `columns` can mend."""
    return f'set "columns": {json.dumps({ours: theirs}, ensure_ascii=False)}'


def plain(words: str) -> str:
    return " ".join(words.casefold().split()).removesuffix(".")


def column_name(key: str) -> str:
    """`Option A` and `option_a` are one column."""
    return "_".join(re.findall(r"[^\W_]+", key.casefold()))


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_text(value: object, what: str) -> str:
    """Spreadsheets and JSON turn `True` and `4` into a truth value and a number, such as 4.0."""
    if is_blank(value):
        raise LogicError(f"its {what} is blank")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if not isinstance(value, (str, int, float, Decimal)):
        raise LogicError(f"its {what} must be text, and is {str(value)[:60]}")
    return unicodedata.normalize("NFC", str(value)).replace("\r\n", "\n").strip(_PADDING)
