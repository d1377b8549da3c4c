"""A user's rows as a benchmark's problems."""

import json
from collections.abc import Iterable

from lm_eval_tasks.benchmarks.custom.gold import other_columns
from lm_eval_tasks.benchmarks.custom.rows import Row, Shape, to_set
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError

OTHER = "other_columns"
"""The key for what else a row has. It stands apart, as scorers look for keys such as `steps`."""


def problems_of(rows: Iterable[Row], shape: Shape) -> list[Problem]:
    rows = list(rows)
    problems: list[dict[str, object]] = []
    places: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        try:
            identifier = row.text("id").strip() if "id" in row.cells else f"own-{number}"
            problem = {"id": identifier, **shape.read(row)}
            if (first := places.setdefault(identifier, row.place)) != row.place:
                raise LogicError(
                    f"{first.rpartition(', ')[2]} has the same id. To number the rows instead, "
                    f"{to_set('id', None)}"
                )
        except LogicError as error:
            named = f" (id {str(row.cells['id']).strip()[:60]})" if "id" in row.cells else ""
            raise LogicError(f"{row.place}{named}: {error}") from None
        problems.append(problem)
    # Through JSON, as Parquet has dates and bytes.
    others = json.loads(json.dumps(other_columns(rows), default=str))
    return [p | {OTHER: other} if other else p for p, other in zip(problems, others, strict=True)]
