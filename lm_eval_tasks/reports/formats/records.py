"""A comparison as JSON and CSV, for programs and spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lm_eval_tasks import __version__
from lm_eval_tasks.methods.accounting import USAGE
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.overall import Overall
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.runs.checkpoints import step_of
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.text.literal import one_line

_COLUMNS = (
    "task", "assisted", "problems", "kind", "run", "versus", "name", "value", "low", "high", "p",
    "p_corrected", "text", "labels",
)  # fmt: skip


def as_json(comparison: Comparison) -> str:
    document = {
        "plugin_version": __version__,
        "runs": {r.label: {"model": r.model, "step": step_of(r.model)} for r in comparison.runs},
        "overall": _overall_record(comparison.overall),
        **{section.key: section.record for section in comparison.sections},
        "tasks": {task.name: _task_record(task) for task in comparison.tasks},
        "notes": comparison.notes,
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def as_csv(comparison: Comparison) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, _COLUMNS)
    writer.writeheader()
    for row in _rows(comparison):
        writer.writerow({key: _cell(cell) for key, cell in row.items()})
    return output.getvalue()


def _overall_record(overall: Overall) -> dict[str, Any]:
    leads = overall.standings.leads if overall.standings else {}
    return {
        "scores": _estimates(overall.scores),
        "contenders": overall.contenders,
        "winner": overall.winner,
        "verdict": overall.verdict,
        "tie": overall.tie,
        "differences": [
            {"run": overall.contenders[0], "versus": rival, **lead.estimate._asdict(), "p": lead.p}
            for rival, lead in leads.items()
        ],
        "problems": overall.problems,
        "benchmarks": {
            title: {
                "weights": {task.name: weight for task, weight in tasks},
                "scores": _estimates(overall.by_benchmark[title]),
            }
            for title, tasks in overall.benchmarks.items()
        },
        "left_out": overall.left_out,
        **{
            metric.name: {label: overall.mean(label, metric.name) for label in overall.scores}
            for metric in USAGE
        },
    }


def _task_record(task: TaskComparison) -> dict[str, Any]:
    shallow = None if task.parts else task.method.benchmark.shallow_rule
    levels = {} if task.parts else task.levels
    return {
        "title": task.title,
        "labels": [label for label in dict.fromkeys(task.first.labels) if label != "assisted"],
        "assisted": task.assisted,
        "problems": len(task.problems),
        "clusters": len(set(task.clusters.values())),
        "metric": task.metric.name,
        "winner": task.winner,
        "contenders": task.contenders,
        "verdict": task.verdict,
        "tie": task.tie,
        "flags": task.flags,
        "cautions": task.cautions,
        "shallow_rule": shallow and shallow._asdict(),
        "scores": {label: _estimates(scores) for label, scores in task.scores.items()},
        "levels": {
            level: {
                "problems": len(keys),
                "scores": _estimates(
                    {label: task.estimate(label, task.metric.name, keys) for label in task.runs}
                ),
            }
            for level, keys in levels.items()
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
        "by_budget": {
            label: _estimates({str(budget): share for budget, share in curve.items()})
            for label, curve in task.by_budget.items()
        },
        "changes": {
            label: {**own.counts, "baseline": task.baseline} for label, own in task.changes.items()
        },
        "outcomes": task.outcomes,
        "counts": task.counted,
    }


def _estimates(estimates: Mapping[str, Estimate | None]) -> dict[str, Any]:
    return {name: estimate and estimate._asdict() for name, estimate in estimates.items()}


def _rows(comparison: Comparison) -> Iterator[Mapping[str, object]]:
    """Each new fact has a kind of its own, so that a filter on an older kind finds no more."""
    for task in comparison.tasks:
        record = _task_record(task)
        shared = {"task": task.name, "assisted": task.assisted, "problems": record["problems"]}
        shared["labels"] = "; ".join(record["labels"])
        yield from (shared | row for row in _task_facts(record))
    yield from _overall_facts(_overall_record(comparison.overall))
    for section in comparison.sections:
        yield from section.facts
    yield from ({"kind": "note", "text": note} for note in comparison.notes)


def _task_facts(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for label, scores in record["scores"].items():
        for name, estimate in scores.items():
            yield {"kind": "score", "run": label, "name": name, **(estimate or {})}
    for level, own in record["levels"].items():
        shared = {"kind": "level", "name": level, "problems": own["problems"]}
        for label, estimate in own["scores"].items():
            yield {**shared, "run": label, "text": record["metric"], **(estimate or {})}
    for label, curve in record["by_budget"].items():
        for budget, estimate in curve.items():
            yield {"kind": "by_budget", "run": label, "name": budget, **(estimate or {})}
    for difference in record["differences"]:
        yield {"kind": "difference", "name": record["metric"], **difference}
    for label, own in record["changes"].items():
        shared = {"kind": "change", "run": label, "versus": own["baseline"]}
        yield from ({**shared, "name": name, "value": own[name]} for name in ("fixed", "regressed"))
    for kind, by_run in {"outcome": record["outcomes"], **record["counts"]}.items():
        for label, counts in by_run.items():
            for name, count in counts.items():
                yield {"kind": kind, "run": label, "name": name, "value": count}
    yield from ({"kind": "flag", "text": flag} for flag in record["flags"])
    yield from ({"kind": "caution", "text": caution} for caution in record["cautions"])
    yield {"kind": "verdict", "run": record["winner"], "text": record["verdict"]}


def _overall_facts(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for label, estimate in record["scores"].items():
        yield {"kind": "overall", "run": label, "problems": record["problems"], **estimate}
    for title, benchmark in record["benchmarks"].items():
        for label, estimate in benchmark["scores"].items():
            yield {"kind": "benchmark", "run": label, "name": title, **estimate}
    yield from ({"kind": "overall_difference", **lead} for lead in record["differences"])
    yield {"kind": "overall_verdict", "run": record["winner"], "text": record["verdict"]}


def _cell(cell: object) -> object:
    return no_formula(one_line(cell)) if isinstance(cell, str) else cell


def no_formula(text: str) -> str:
    """Also after a semicolon, at which spreadsheets in many countries split a line."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", text)
