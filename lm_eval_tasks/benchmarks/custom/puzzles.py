"""Rows that hold a zebra puzzle and its grid."""

import logging
import re
from collections.abc import Mapping
from typing import Any

from lm_eval_tasks.benchmarks.custom.rows import Row, Shape, as_text, column_name, plain
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.zebra import broken_clues, readable_puzzle
from lm_eval_tasks.solvers.zebra import Puzzle, Size

Columns = dict[str, list[str]]
"""Each attribute's values, from the first house to the last."""
_FORMS = '{"header": ["House", …], "rows": [["1", …], …]} or {"House 1": {…}, …}'
logger = logging.getLogger(__name__)


def _grid_problem(row: Row) -> dict[str, Any]:
    text, columns = row.text("puzzle"), solution_columns(row)
    row.gold = {plain(str(row.cells.get("solution")))}
    size = Size(len(next(iter(columns.values()))), len(columns))
    if "size" in row.cells and Size.parse(row.text("size")) != size:
        raise LogicError(f"its size is {row.text('size')}, but its solution is {size}")
    if puzzle := readable_puzzle(text):
        columns = _in_the_puzzles_order(columns, puzzle, size)
    grid = [list(house) for house in zip(*columns.values(), strict=True)]
    if puzzle and (broken := broken_clues(puzzle, list(columns), [list(h) for h in grid])):
        logger.warning("%s: its solution breaks %r", row.place, puzzle.clue_lines[broken[0]])
    rows = [[str(number), *house] for number, house in enumerate(grid, 1)]
    return {
        "size": f"{size.houses}*{size.attributes}",
        "puzzle": text,
        "solution": {"header": ["House", *columns], "rows": rows},
    }


GRID_PROBLEM = Shape(
    ("puzzle",), _grid_problem, ("solution", "size", "solution_header", "solution_rows")
)


def solution_columns(row: Row) -> Columns:
    return _columns(*_table(row))


def _table(row: Row) -> tuple[Any, Any]:
    """The solution's header and rows: as the official table has them, flattened, or as a reply."""
    if "solution_rows" in row.cells:
        return row.structure("solution_header"), row.structure("solution_rows")
    given = row.structure("solution")
    if not isinstance(given, Mapping) or not given:
        raise LogicError(f"its solution must be {_FORMS}")
    named = {str(key).strip().lower(): value for key, value in given.items()}
    if not all(isinstance(house, Mapping) for house in given.values()):
        return named.get("header"), named.get("rows")
    attributes = list(dict.fromkeys(key for house in given.values() for key in house))
    return ["House", *attributes], [[at, *map(v.get, attributes)] for at, v in given.items()]


def _columns(header: Any, rows: Any) -> Columns:
    if not (isinstance(rows, list) and rows and all(isinstance(r, list) for r in (header, *rows))):
        raise LogicError(f"its solution must be {_FORMS}")
    if any(len(house) != len(header) for house in rows):
        raise LogicError(f"a row of its solution does not have the header's {len(header)} cells")
    columns = {
        as_text(name, "solution's header"): [as_text(cell, f"solution's {name}") for cell in cells]
        for name, *cells in zip(header, *rows, strict=True)
    }
    if len(columns) < len(header):
        raise LogicError("its solution's header names an attribute twice")
    if any(cell == "___" for cells in columns.values() for cell in cells):
        raise LogicError("its solution is masked as ___, so nothing can be scored against it")
    order = list(range(len(rows)))
    if columns and column_name(first := next(iter(columns))) in ("house", "house_number"):
        order = _house_order(columns.pop(first))
    if not columns:
        raise LogicError("its solution has no attributes")
    for name, cells in columns.items():
        if len(_lowered(cells)) < len(cells):
            raise LogicError(f"its solution gives two houses the same {name}")
    return {name: [cells[at] for at in order] for name, cells in columns.items()}


def _house_order(labels: list[str]) -> list[int]:
    numbers = [re.sub(r"(?i)house\s*", "", label) for label in labels]
    wanted = [str(number) for number in range(1, len(labels) + 1)]
    if set(numbers) != set(wanted):
        raise LogicError(f"its solution's houses must be numbered 1 to {len(labels)}")
    return list(map(numbers.index, wanted))


def _in_the_puzzles_order(columns: Columns, puzzle: Puzzle, size: Size) -> Columns:
    """The checker and the solver pair a column with the attribute in its place."""
    if puzzle.size != size:
        raise LogicError(f"its puzzle is {puzzle.size}, but its solution is {size}")
    left, ordered = dict(columns), {}
    for attribute in puzzle.attributes:
        values = _lowered(list(attribute.values))
        name = next((name for name, cells in left.items() if _lowered(cells) == values), None)
        if name is None:
            raise LogicError(f"no column of its solution has {', '.join(attribute.values)}")
        ordered[name] = left.pop(name)
    return ordered


def _lowered(cells: list[str]) -> set[str]:
    return {cell.lower().strip() for cell in cells}
