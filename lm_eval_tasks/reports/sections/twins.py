"""Whether a run does better on the published problems than on their twins."""

from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.methods.twins import ORIGINAL_ACC, TWIN_ACC, TWIN_GAP
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import Section, Table, interval, number, p_value
from lm_eval_tasks.stats import intervals as statistics

_LEGEND = (
    "A gap is paired, and real if the originals lead with p below 0.05, corrected for the number "
    "of rows. It is a sign of contamination; no gap does not rule that out."
)


def twins_section(tasks: Sequence[TaskComparison]) -> Section | None:
    paired = [task for task in tasks if task.has(TWIN_GAP.name) and not task.parts]
    tests = sum(len(task.runs) for task in paired)
    record: dict[str, dict[str, Any]] = {}
    tables, facts = [], []
    for task in paired:
        rows = []
        for label, run in task.runs.items():
            original, twin = (task.column(label, m.name) for m in (ORIGINAL_ACC, TWIN_ACC))
            gap = statistics.difference(original, twin, list(task.clusters.values()))
            assert gap is not None
            p = min(1.0, gap.p * tests)
            real = gap.estimate.value > 0 and p < statistics.ALPHA
            figures = {**gap.estimate._asdict(), "p": gap.p, "p_corrected": p}
            record.setdefault(task.name, {})[label] = figures | {"real": real}
            verdict = "real" if real else "none shown"
            facts.append(
                {"kind": TWIN_GAP.name, "task": task.name, "run": label, "text": verdict} | figures
            )
            scores = (number(run.total(metric.name)) for metric in (ORIGINAL_ACC, TWIN_ACC))
            rows.append([label, *scores, interval(gap.estimate, sign="+"), p_value(p), verdict])
        tables.append(Table(task.title, ["run", "original", "twin", "gap", "p", "verdict"], rows))
    return Section("twins", "Twins", [*tables, _LEGEND], record, facts) if paired else None
