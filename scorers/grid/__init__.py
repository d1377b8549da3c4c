"""Read a grid from a reply by the rules of the ZebraLogic leaderboard (ZeroEval)."""

import json
import re
from collections.abc import Sequence
from typing import Any

Grid = list[list[str | None]]
"""A row per house and a cell per attribute; None where the reply gives no value."""


def read_grid(text: str, houses: int, attributes: Sequence[str]) -> Grid | None:
    """The lower-cased cells of the last JSON object's `solution`, or None for no answer."""
    solution = _last_object(text).get("solution")
    if solution is None:
        return None
    rows = [_member(solution, f"House {house}") for house in range(1, houses + 1)]
    return [[_cell(_member(row, attribute)) for attribute in attributes] for row in rows]


def write_grid(rows: Sequence[Sequence[str]], attributes: Sequence[str]) -> dict[str, Any]:
    """The `solution` object that `read_grid` reads."""
    return {
        f"House {house}": dict(zip(attributes, row, strict=True))
        for house, row in enumerate(rows, 1)
    }


def _last_object(text: str) -> dict[str, Any]:
    # Braces count even inside quotes. That loses fair answers, but it is the leaderboard's rule.
    depth = start = 0
    span = (0, 0)
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            if depth == 0:
                start = brace.start()
            depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                span = (start, brace.end())
    try:
        # Integers are never a right cell, and converting a huge one takes quadratic time.
        found: dict[str, Any] = json.loads(text[slice(*span)].replace("\n", ""), parse_int=len)
    except (json.JSONDecodeError, RecursionError):
        return {}
    return found


def _member(container: object, key: str) -> object:
    return container.get(key) if isinstance(container, dict) else None


def _cell(value: object) -> str | None:
    if isinstance(value, list) and value:
        value = value[0]
    return (value.lower().strip() or None) if isinstance(value, str) else None
