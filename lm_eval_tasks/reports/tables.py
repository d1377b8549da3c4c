"""A comparison as tables of plain text, for the terminal, Markdown and the page alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lm_eval_tasks.reports.comparison import TaskComparison
from lm_eval_tasks.scorers.statistics import Estimate

METHOD = (
    "Scores are percentages with 95% intervals. Differences are paired on the same problems, and "
    "clustered where questions share a story. Their p-values are corrected for all pairs (Ryan) "
    "and tasks (Bonferroni) in this report; their intervals are not."
)
UNDEFINED = "n/a"


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def tables(task: TaskComparison) -> Iterator[Table]:
    labels = list(task.runs)
    metrics = [task.metric, *(metric for metric in task.metrics if metric != task.metric)]
    scores = [[m.name, *(interval(task.scores[run][m.name]) for run in labels)] for m in metrics]
    yield Table("Scores", ["score", *labels], scores)
    if task.pairs:
        differences = [
            [
                f"{pair.ahead} vs {pair.behind}",
                interval(pair.difference, sign="+"),
                _p(pair.p),
                _p(pair.p_corrected),
                "real" if pair.real else "too close to call",
            ]
            for pair in task.pairs
        ]
        header = [f"difference in {task.metric.name}", "points", "p", "corrected p", "verdict"]
        yield Table("Paired differences", header, differences)
    kinds = task.outcomes[labels[0]]
    counts = [[kind, *(f"{task.outcomes[run][kind]:,}" for run in labels)] for kind in kinds]
    yield Table("Problems by outcome", ["outcome", *labels], counts)


def extent(task: TaskComparison) -> str:
    stories = f" on {_counted(len(set(task.stories)), 'story', 'stories')}" if task.stories else ""
    parts = f" in {task.parts} tasks" if task.parts else ""
    return _counted(len(task.problems), "problem", "problems") + stories + parts


def interval(estimate: Estimate | None, *, sign: str = "", digits: int = 1) -> str:
    if estimate is None:
        return UNDEFINED
    value, *ends = (f"{100 * x:{sign}.{digits}f}" for x in estimate if x is not None)
    return f"{value} [{', '.join(ends)}]" if ends else value


def _p(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
