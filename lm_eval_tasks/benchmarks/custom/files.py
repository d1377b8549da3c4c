"""The rows of a user's file or of a Hub data set."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.custom.rows import Row, column_name, to_set
from lm_eval_tasks.data.sources import parquet_rows
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.textfiles import read_text

JSON, TABLES = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv", ".txt")
_FORMATS = "JSON, JSON Lines, CSV or Parquet"
_DATA_SET = re.compile(r"(?P<path>\w[\w.-]*/[\w.-]+)(?::(?P<name>[^@]+))?(?:@(?P<revision>.+))?")
_VALUE_START = re.compile(r"\S")
_JSON_START = re.compile(r'\s*\{\s*"')
_LINES_ABOVE_HEADER = 20
_LONGEST_CELL = 2**31 - 1


def is_data_set(source: str) -> bool:
    path = Path(source).expanduser()
    is_file = path.suffix.lower() in (*JSON, *TABLES, ".parquet") or path.is_file()
    return path.is_dir() or (not is_file and bool(_DATA_SET.fullmatch(source)))


def read_file(path: Path, columns: Collection[str], known: Collection[str] = ()) -> Iterator[Row]:
    """A table's header is the line with all of `columns`, or else one with two that are `known`."""
    suffix = path.suffix.lower()
    try:
        # LogiQA 2.0 is published as JSON Lines in .txt files.
        if suffix in JSON or (suffix == ".txt" and _JSON_START.match(read_text(path))):
            yield from _json(path)
        elif suffix in TABLES:
            yield from _table(path, columns, known)
        elif suffix == ".parquet":
            yield from _numbered(str(path), _parquet(path))
        elif path.exists():
            raise LogicError(f"{path} must be {_FORMATS}, and be named so, as in problems.csv")
        else:
            raise LogicError(f"{path} is neither a file nor a Hub data set such as owner/name")
    except OSError as error:
        raise LogicError(f"{path} cannot be read ({error.strerror})") from None


def read_data_set(source: str, split: str | None) -> Iterator[Row]:
    """A folder, or `owner/name`, perhaps with `:configuration` and `@revision`."""
    import datasets

    folder = Path(source).expanduser()
    named = None if folder.is_dir() else _DATA_SET.fullmatch(source)
    try:
        splits = datasets.load_dataset(**(named.groupdict() if named else {"path": str(folder)}))
    except Exception as error:  # noqa: BLE001 (the Hub's HTTP library changes between releases)
        why = " ".join(str(error.__cause__ or error).split())
        raise LogicError(f"{source} is no file, and no data set that can be read: {why}") from None
    split = split or (next(iter(splits)) if len(splits) == 1 else "test")
    if split not in splits:
        raise LogicError(f"{source} has no split {split}: set split to one of {', '.join(splits)}")
    return _numbered(source, splits[split].to_list())


def _numbered(source: str, records: Iterable[object]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        yield _row(f"{source}, row {number}", record)


def _row(place: str, record: object) -> Row:
    if not isinstance(record, dict):
        raise LogicError(f"{place} is not an object with a problem's fields")
    return Row.of(place, record.items())


def _parquet(path: Path) -> list[dict[str, Any]]:
    import pyarrow

    content = path.read_bytes()
    try:
        return parquet_rows(content)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise LogicError(f"{path} is damaged, or is not Parquet") from None


def _json(path: Path) -> Iterable[Row]:
    """One list, perhaps inside an object, or one object after another."""
    values = list(_json_values(path))
    if len(values) == 1:
        ((_, only),) = values
        inner = only.values() if isinstance(only, dict) else ()
        lists = [item for item in inner if isinstance(item, list) and item]
        wraps = len(lists) == 1 and all(isinstance(item, dict) for item in lists[0])
        if wraps and not all(item.keys() == {"label", "text"} for item in lists[0]):  # options
            only = lists[0]
        if isinstance(only, list):
            return _numbered(str(path), only)
    return (_row(f"{path}, line {line}", value) for line, value in values)


def _json_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
    text, decoder = read_text(path), json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            why = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise LogicError(f"{path}, line {line}, is cut off or not valid JSON ({why})") from None
        except (LogicError, RecursionError, ValueError) as error:
            raise LogicError(f"{path}, line {line}: {error}") from None
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    for key, value in pairs:
        if content[key] is not value and content[key] != value:
            raise LogicError(f"{key!r} is given twice, as {value!r:.40} and {content[key]!r:.40}")
    return content


def _table(path: Path, columns: Collection[str], known: Collection[str]) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    lines = io.StringIO(read_text(path)).readlines()
    number, delimiter = _header(path, lines, columns, known)
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(
        lines[number - 1 :], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        header = next(reader)
        width = max((at for at, key in enumerate(header, 1) if key.strip()), default=0)
        for cells in reader:
            number += 1
            place = f"{path}, row {number}"
            if any(cell.strip() for cell in cells[width:]):
                raise LogicError(
                    f"{place} has more cells than the header: put quotes around a cell that "
                    f"holds {delimiter!r}"
                )
            named = [(key, cell) for key, cell in zip(header, cells, strict=False) if key.strip()]
            if any(map(str.strip, cells)):
                yield Row.of(place, named, decimal_comma=delimiter != ",")
    except csv.Error as error:
        why = f"is cut off, or has a stray quote ({error})"
        raise LogicError(f"{path}, row {number + 1}, {why}") from None


def _header(
    path: Path, lines: list[str], columns: Collection[str], known: Collection[str]
) -> tuple[int, str]:
    """The number of the first line that names the columns, and the delimiter between them."""
    readings = {
        (number, delimiter): set(map(column_name, line.split(delimiter)))
        for number, line in enumerate(lines[: _LINES_ABOVE_HEADER + 1], 1)
        for delimiter in ",;\t|"
    }
    whole = [at for at, names in readings.items() if names.issuperset(columns)]
    partial = [at for at, names in readings.items() if len(names.intersection(known)) > 1]
    if not (found := whole or partial):
        raise LogicError(
            f"{path} has no header row with the columns {', '.join(columns)}. If it has other "
            f"names for them, {to_set('answer', '…')} and so on"
        )
    return found[0]
