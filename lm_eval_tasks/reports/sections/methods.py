"""What each method is worth to one model: its tasks on the same problems, paired."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from lm_eval_tasks.methods.accounting import OUTPUT_TOKENS, USAGE
from lm_eval_tasks.reports.model.task_comparison import (
    TaskComparison,
    grouped,
    on_the_same_problems,
)
from lm_eval_tasks.reports.tables import Block, Section, Table, counted, interval, number, p_value
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.stats import intervals as statistics

if TYPE_CHECKING:
    from lm_eval_tasks.reports.figures.drawing import Picture, Styles

CURVE = re.compile(r"(.+)_at_(\d+)")
"""A metric that is a point on a curve against the number of samples."""
_LEGEND = (
    "The gain is over the first row, paired on the same problems; p is not corrected. Tokens are "
    "for a problem, over all its turns and samples."
)
_FIRST_SCREEN_ROWS = 8


class _Methods:
    """One run's tasks on the problems that they all have. The first is the baseline."""

    def __init__(self, label: str, tasks: Sequence[TaskComparison]) -> None:
        self.label, self.tasks = label, tasks
        ids = [{digest: key for key, digest in task.digests.items()} for task in tasks]
        shared = [digest for digest in ids[0] if all(digest in own for own in ids)]
        self.keys = {t.name: [own[d] for d in shared] for t, own in zip(tasks, ids, strict=True)}
        self.problems = len(shared)

    def records(self) -> dict[str, dict[str, Any]]:
        base = self.tasks[0]
        clusters = [base.clusters[key] for key in self.keys[base.name]]
        baseline = base.column(self.label, base.metric.name, self.keys[base.name])
        records = {}
        for task in self.tasks:
            keys, metric = self.keys[task.name], task.metric
            column = task.column(self.label, metric.name, keys)
            alike = task is not base and metric.higher_is_better == base.metric.higher_is_better
            tokens = self._pooled(task, OUTPUT_TOKENS.name) if task.method.generates else None
            records[task.name] = {
                "metric": metric.name,
                "score": statistics.estimate(column, clusters),
                "gain": statistics.difference(column, baseline, clusters) if alike else None,
                "others": {name: self._pooled(task, name) for name in _added_metrics(task)},
                "tokens": tokens and tokens * task.runs[self.label].saved.method.samples,
            }
        return records

    def table(self, records: dict[str, dict[str, Any]]) -> Table:
        others = list(dict.fromkeys(name for own in records.values() for name in own["others"]))
        rows = []
        for task in self.tasks:
            record = records[task.name]
            gain, percent = record["gain"], task.is_share(record["metric"])
            rows.append(
                [
                    self._title(task, record["metric"]),
                    interval(record["score"], percent=percent),
                    interval(gain.estimate, percent=percent, sign="+") if gain else "",
                    p_value(gain.p) if gain else "",
                    *(
                        number(record["others"][name], percent=task.is_share(name))
                        if name in record["others"]
                        else ""
                        for name in others
                    ),
                    number(record["tokens"], percent=False),
                ]
            )
        header = ["method", "score", "gain", "p", *others, "tokens"]
        return Table(f"{self.label} on {counted(self.problems, 'problem')}", header, rows)

    def by_band(self) -> Iterator[Table]:
        """Each way to reach an answer, by the ranges of difficulty in the benchmark's paper."""
        base = self.tasks[0]
        about = [base.descriptions[key] for key in self.keys[base.name]]
        easiest_first = sorted(range(len(about)), key=lambda at: about[at].difficulty or 0)
        bands = grouped({at: about[at].band for at in easiest_first})
        if len(bands) < 2:
            return
        places: list[Sequence[int]] = [range(len(about)), *bands.values()]
        rows = []
        for task in self.tasks:
            for name in (task.metric.name, *_added_metrics(task)):
                column = task.column(self.label, name, self.keys[task.name])
                values = (pool(column[at] for at in own) for own in places)
                cells = (number(value, percent=task.is_share(name)) for value in values)
                rows.append([f"{task.title}: {name}", *cells])
        yield Table(f"{self.label} by difficulty", ["method", "all", *bands], rows)

    def _pooled(self, task: TaskComparison, metric: str) -> float | None:
        return pool(task.column(self.label, metric, self.keys[task.name]))

    def _title(self, task: TaskComparison, metric: str) -> str:
        return task.title if metric == self.tasks[0].metric.name else f"{task.title}: {metric}"


def methods_section(tasks: Sequence[TaskComparison], labels: Sequence[str]) -> Section | None:
    sets = [same for same in on_the_same_problems(t for t in tasks if not t.parts) if len(same) > 1]
    candidates = (
        _Methods(label, own)
        for same in sets
        for label in labels
        if len(own := [task for task in same if label in task.runs]) > 1
    )
    if not (found := [methods for methods in candidates if methods.problems]):
        return None
    blocks: list[Block] = []
    record, facts = [], []
    for methods in found:
        records, baseline = methods.records(), methods.tasks[0].name
        blocks += [methods.table(records), *methods.by_band()]
        shared = {"run": methods.label, "problems": methods.problems}
        plain = {name: _plain(own) for name, own in records.items()}
        record.append({**shared, "baseline": baseline, "tasks": plain})
        facts += [
            {"kind": "method_gain", "task": task.name, "assisted": task.assisted, **shared}
            | {"versus": baseline, "name": task.metric.name, **plain[task.name]["gain"]}
            | {"labels": "; ".join(task.method.benchmark.labels)}
            for task in methods.tasks
            if plain[task.name]["gain"]
        ]
    rows = sum(len(block.rows) for block in blocks if isinstance(block, Table))
    return Section(
        "methods",
        "Methods on the same problems",
        [*blocks, _LEGEND],
        record,
        facts,
        partial(_pictures, sets),
        first_screen=len(labels) == 1 or rows <= _FIRST_SCREEN_ROWS,
    )


def _added_metrics(task: TaskComparison) -> list[str]:
    """Those that the method adds to its benchmark's, and the benchmark's own if it is not first."""
    benchmark = task.method.benchmark
    # Groups average by name, so a method may give its benchmark's primary metric as `acc` too.
    usual = {"acc", *(metric.name for metric in (*benchmark.metrics, *USAGE))}
    names = [m.name for m in task.metrics if m.name not in usual or m.name == benchmark.primary]
    return [name for name in names if name != task.metric.name and not CURVE.fullmatch(name)]


def _plain(record: dict[str, Any]) -> dict[str, Any]:
    score, gain = record["score"], record["gain"]
    return record | {
        "score": score and score._asdict(),
        "gain": gain and {**gain.estimate._asdict(), "p": gain.p},
    }


def _pictures(sets: Sequence[Sequence[TaskComparison]], styles: "Styles") -> Iterator["Picture"]:
    from lm_eval_tasks.reports.figures.difficulty import methods_by_difficulty

    for same in sets:
        yield from methods_by_difficulty(same, styles)
