"""What one run adds to the curves of a training."""

from lm_eval_tasks.methods.accounting import USAGE
from lm_eval_tasks.reports.model.comparison import compare
from lm_eval_tasks.runs.finding import labelled
from lm_eval_tasks.runs.saved import Run


def curve_point(run: Run) -> dict[str, float]:
    """The overall score, each benchmark, tokens and truncation, and each task outside those."""
    (run,) = labelled([run])
    comparison = compare([run])
    overall, label = comparison.overall, run.label
    point: dict[str, float | None] = {}
    if overall.tasks:
        point["overall"] = overall.scores[label].value
        for title, tasks in overall.benchmarks.items():
            point[tasks[0].task.method.family] = overall.by_benchmark[title][label].value
        point |= {m.name: overall.mean(label, m.name) for m in USAGE}
    for task in comparison.tasks:
        if task.name in overall.left_out:
            point[task.name] = task.first.total(task.metric.name)
    for name, saved in run.tasks.items():
        if saved.method.adaptive and isinstance(found := saved.reported.get("frontier"), float):
            point[name] = found
    return {_as_key(name): value for name, value in point.items() if value is not None}


def _as_key(name: str) -> str:
    """MLflow takes no brackets."""
    return "_".join(name.replace("(", "").replace(")", "").split())
