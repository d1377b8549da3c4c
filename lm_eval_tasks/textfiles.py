"""Read users' text files however they were saved, and write ours whole or not at all."""

import io
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from lm_eval_tasks.errors import LogicError

ROW_GROUP = 1000


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 or UTF-16 file, with or without a BOM, with any line ending."""
    with path.open("rb") as raw:
        try:
            yield from io.TextIOWrapper(raw, encoding=json.detect_encoding(raw.peek(4)))
        except UnicodeError as error:
            raise LogicError(f"{path} is cut off, or is not UTF-8 text ({error})") from None


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


@contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that replaces `path` only once it is complete."""
    if path is None:
        yield sys.stdout
        return
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    with (
        replacing(path.resolve()) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` at the end, so that nobody sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")  # ranks on several machines share folders
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_parquet(
    rows: Iterator[dict[str, Any]], path: Path, types: Mapping[str, str] | None = None
) -> None:
    """Without `types`, the first rows settle them."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema = pyarrow.schema(types.items()) if types else None
    batches = iter(lambda: list(islice(rows, ROW_GROUP)), [])
    groups = (pyarrow.Table.from_pylist(batch, schema) for batch in batches)
    first = next(groups)
    with replacing(path.resolve()) as draft, ParquetWriter(draft, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)
