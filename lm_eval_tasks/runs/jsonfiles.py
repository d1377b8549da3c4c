"""Read saved JSON. An error names the place and never quotes the content, which may hold a key."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.textfiles import read_lines, read_text

Shape = TypeVar("Shape", bound=BaseModel)


def read_json(path: Path) -> Any:
    text = read_text(path)
    if not text.strip():
        raise LogicError(f"{path} is empty")
    return _parse(text, path, 1)


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line that is not blank, with its number."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            yield number, _parse(line.rstrip(), path, number)


def shaped(shape: type[Shape], content: object, place: str) -> Shape:
    if not isinstance(content, dict):
        raise LogicError(f"{place} is not a JSON object")
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise LogicError(f"{place}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, why = first_line + error.lineno - 1, error.msg.removesuffix(" at")
        raise LogicError(f"{path}, line {line}, is cut off or is not valid JSON ({why})") from None
    except (RecursionError, ValueError):
        raise LogicError(f"{path} holds JSON too deep, or a number too long, to read") from None
