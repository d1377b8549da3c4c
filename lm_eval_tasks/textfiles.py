"""Read users' text files however they were saved, and write ours whole or not at all."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from lm_eval_tasks.errors import LogicError


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 or UTF-16 file, with or without a BOM, with any line ending."""
    with path.open("rb") as raw:
        wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        try:
            yield from io.TextIOWrapper(raw, encoding="utf-16" if wide else "utf-8-sig")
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
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
