"""One row for each run and problem, as Parquet, JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lm_eval_tasks.reports.formats.records import no_formula
from lm_eval_tasks.runs.replies import answered
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.textfiles import write_parquet, writing

SUFFIXES = (".parquet", ".jsonl", ".csv")
_COLUMNS = {
    "run": "string", "task": "string", "id": "string", "level": "string", "answer": "string",
    "gold": "string", "outcome": "string", "tokens": "int64", "finish": "string", "reply": "string",
    "labels": "string", "repeat": "int64",
}  # fmt: skip


def write_problems(runs: Sequence[Run], path: Path) -> None:
    rows, suffix = _rows(runs), path.suffix.lower()
    if suffix == ".parquet":
        write_parquet(rows, path, _COLUMNS)
        return
    with writing(path) as file:
        if suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, _COLUMNS)
            writer.writeheader()
            writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)


def _rows(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    for run in runs:
        for name, task in run.tasks.items():
            for repeat, saved in enumerate((task, *task.repeats)):
                for one in answered(saved):
                    values = (
                        *(run.label, name, one.sample.id, one.about.level, one.answer, one.gold),
                        *(one.grade.outcome, one.tokens(), one.reply.finish, one.reply.text),
                        *("; ".join(task.method.labels), repeat),
                    )
                    yield dict(zip(_COLUMNS, map(_encodable, values), strict=True))


def _encodable(value: object) -> object:
    """A server may send half of a surrogate pair."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _cell(value: object) -> object:
    """A negative number is no formula, and Python 3.10 cannot write a NUL."""
    if not isinstance(value, str) or value.removeprefix("-").isdecimal():
        return value
    return no_formula(value.replace("\0", "\N{REPLACEMENT CHARACTER}"))
