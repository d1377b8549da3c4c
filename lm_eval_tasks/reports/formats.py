"""A comparison as text, Markdown, CSV and JSON. Whatever came from a file stays text."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from tabulate import tabulate

from lm_eval_tasks import __version__
from lm_eval_tasks.reports.comparison import Comparison, TaskComparison
from lm_eval_tasks.reports.tables import METHOD, Table, extent, tables
from lm_eval_tasks.runs.checkpoints import step_of

_COLUMNS = (
    "task", "assisted", "problems", "kind", "run", "versus", "name", "value", "low", "high", "p",
    "p_corrected", "text",
)  # fmt: skip
_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_text(comparison: Comparison) -> str:
    blocks = []
    for task in comparison.tasks:
        scores, *others = (_tabulated(table, "simple") for table in tables(task))
        flags = (f"! {flag}" for flag in task.flags)
        blocks += [f"== {task.title}: {extent(task)}", "\n".join([scores, *flags]), *others]
        blocks.append(f"Verdict: {task.verdict}")
    return "\n\n".join([*blocks, *comparison.notes, METHOD]) + "\n"


def as_markdown(comparison: Comparison) -> str:
    blocks = ["# Comparison of runs", METHOD, *map(_literal, comparison.notes)]
    for task in comparison.tasks:
        blocks += [f"## {_literal(task.title)}", f"**{_literal(task.verdict)}** {extent(task)}."]
        blocks += [f"> Flag: {_literal(flag)}" for flag in task.flags]
        for caption, header, rows in tables(task):
            cells = [list(map(_literal, row)) for row in (header, *rows)]
            blocks.append(_tabulated(Table(caption, cells[0], cells[1:]), "pipe"))
    return "\n\n".join(blocks) + "\n"


def as_json(comparison: Comparison) -> str:
    document = {
        "plugin_version": __version__,
        "runs": {r.label: {"model": r.model, "step": step_of(r.model)} for r in comparison.runs},
        "tasks": {task.name: _task_record(task) for task in comparison.tasks},
        "notes": comparison.notes,
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def as_csv(comparison: Comparison) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, _COLUMNS)
    writer.writeheader()
    for task in comparison.tasks:
        record = _task_record(task)
        shared = {"task": task.name, "assisted": record["assisted"], "problems": record["problems"]}
        for row in _facts(record):
            writer.writerow({key: _no_formula(cell) for key, cell in (shared | row).items()})
    writer.writerows({"kind": "note", "text": _no_formula(note)} for note in comparison.notes)
    return output.getvalue()


def _task_record(task: TaskComparison) -> dict[str, Any]:
    return {
        "assisted": task.saved.method.assisted,
        "problems": len(task.problems),
        "clusters": len(set(task.stories or task.problems)),
        "metric": task.metric.name,
        "winner": task.winner,
        "verdict": task.verdict,
        "flags": task.flags,
        "scores": {
            label: {name: estimate and estimate._asdict() for name, estimate in scores.items()}
            for label, scores in task.scores.items()
        },
        "differences": [
            {
                "run": pair.ahead,
                "versus": pair.behind,
                **pair.difference._asdict(),
                "p": pair.p,
                "p_corrected": pair.p_corrected,
            }
            for pair in task.pairs
        ],
        "outcomes": task.outcomes,
    }


def _facts(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for label, scores in record["scores"].items():
        for name, estimate in scores.items():
            yield {"kind": "score", "run": label, "name": name, **(estimate or {})}
    for difference in record["differences"]:
        yield {"kind": "difference", "name": record["metric"], **difference}
    for label, counts in record["outcomes"].items():
        for name, count in counts.items():
            yield {"kind": "outcome", "run": label, "name": name, "value": count}
    for flag in record["flags"]:
        yield {"kind": "flag", "text": flag}
    yield {"kind": "verdict", "run": record["winner"], "text": record["verdict"]}


def _tabulated(table: Table, style: str) -> str:
    return tabulate(table.rows, table.header, tablefmt=style, disable_numparse=True)


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text)).translate(_ENTITIES)


def _no_formula(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Also after a semicolon, at which spreadsheets in many countries split a line.
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", _one_line(cell))
