"""A user's rows as a benchmark's problems."""

import json
from collections.abc import Iterable
from typing import Any

from lm_eval_tasks.benchmarks.custom.rows import Row, Shape
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError

OTHER = "other_columns"
"""The key for what else a row has. It stands apart, as scorers look for keys such as `steps`."""
_GOLD_WORDS = frozenset({
    "answer", "answers", "solution", "solutions", "label", "target", "gold", "correct",
    "explanation", "rationale", "reasoning", "steps", "program", "proof",
})  # fmt: skip


def problems_of(rows: Iterable[Row], shape: Shape) -> list[Problem]:
    problems: list[Problem] = []
    places: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        try:
            identifier = row.text("id").strip() if "id" in row.cells else f"own-{number}"
            problem = {"id": identifier, **shape.read(row)}
            if (first := places.setdefault(identifier, row.place)) != row.place:
                raise LogicError(f"{first.rpartition(', ')[2]} has the same id")
        except LogicError as error:
            named = f" (id {str(row.cells['id']).strip()[:60]})" if "id" in row.cells else ""
            raise LogicError(f"{row.place}{named}: {error}") from None
        other = _other_columns(row)
        problems.append(problem | {OTHER: other} if other else problem)
    return problems


def gives_answer_away(column: str) -> bool:
    """By its name, such as `correct_answer`."""
    return not _GOLD_WORDS.isdisjoint(column.lower().split("_"))


def _other_columns(row: Row) -> Any:
    kept = {
        column: value
        for column, value in row.cells.items()
        if column not in row.used and not gives_answer_away(column)
    }
    return json.loads(json.dumps(kept, default=str))  # Parquet has dates and bytes
