"""What more compute buys: curves against the number of samples, and the rounds of a loop."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.sections.methods import CURVE
from lm_eval_tasks.reports.tables import Table, number
from lm_eval_tasks.stats.intervals import Estimate, estimate

_CURVE_TITLES = {
    "pass": "Best of N: any sample is right",
    "majority": "Best of N: majority vote",
    "reward": "Best of N: reward model",
}


def method_figures(task: TaskComparison, styles: Styles) -> Iterator[Picture | Table]:
    yield from _by_samples(task, styles)
    yield from _by_budget(task, styles)
    if not task.parts and any(grade.rounds for grade in task.first.attempts()):
        yield from _by_round(task, styles)


def _by_budget(task: TaskComparison, styles: Styles) -> Iterator[Picture]:
    curves = task.by_budget
    budgets = sorted({budget for curve in curves.values() for budget in curve})
    is_flat = all(len({e and e.value for e in curve.values()}) == 1 for curve in curves.values())
    if len(budgets) < drawing.FEWEST_TICKS or is_flat:
        return
    axes = drawing.panel("Token budget", "Solved (%)")
    drawing.curves(axes, curves, styles)
    axes.set_ylim(drawing.percent_range())
    axes.set_xscale("log", base=2)
    ticks = budgets[:: -(1 + (len(budgets) - 1) // 6)]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    caption = f"Right, with no reply longer than the budget. {drawing.bands_note(len(curves))}"
    yield drawing.picture(axes, "Solved within each token budget", caption)


def _by_samples(task: TaskComparison, styles: Styles) -> Iterator[Picture]:
    curves: dict[str, dict[int, str]] = {}
    for metric in task.metrics:
        if (point := CURVE.fullmatch(metric.name)) and int(point[2]) and task.is_share(point[0]):
            curves.setdefault(point[1], {})[int(point[2])] = metric.name
    for name, points in curves.items():
        if len(points) < drawing.FEWEST_TICKS:
            continue
        axes = drawing.panel("Samples (N)", f"{name}_at_N (%)")
        lines = {
            label: {count: scores[metric] for count, metric in points.items()}
            for label, scores in task.scores.items()
        }
        drawing.curves(axes, lines, styles)
        axes.set_ylim(drawing.percent_range())
        axes.set_xscale("log", base=2)
        axes.set_xticks(list(points), list(map(str, points)))
        yield drawing.picture(axes, _CURVE_TITLES.get(name, name), drawing.bands_note(len(lines)))


def _by_round(task: TaskComparison, styles: Styles) -> Iterator[Picture | Table]:
    right: dict[str, dict[int, Estimate | None]] = {}
    ran: dict[str, dict[int, Estimate | None]] = {}
    rows = []
    for label, run in task.runs.items():
        rounds = list(zip_longest(*(grade.rounds for grade in run.attempts())))
        clusters = [task.clusters[key] for key, grade in run.grades.items() for _ in grade.attempts]
        right[label], ran[label] = (
            {at: estimate([float(test(v)) for v in now], clusters) for at, now in enumerate(rounds)}
            for test in (bool, lambda verdict: verdict is not None)
        )
        changes = [(str(_gained(a, b)), str(_gained(b, a))) for a, b in pairwise(rounds)]
        for at, change in enumerate([("", ""), *changes]):
            shares = (number(e and e.value) for e in (right[label].get(at), ran[label].get(at)))
            rows.append([label, str(at), *shares, *change])
    header = ["run", "round", "accuracy", "execution rate", "fixed", "broken"]
    table = Table("Programs whose verdict became right (fixed) or stopped being so", header, rows)
    if max(map(len, right.values())) < drawing.FEWEST_TICKS:
        yield table
        return
    caption = "Round 0 is the first program, and the backup is left out."
    for title, y_label, lines, figures in (
        ("Accuracy by round", "Right verdicts (%)", right, table),
        ("Execution rate by round", "Programs with a verdict (%)", ran, None),
    ):
        axes = drawing.panel("Round", y_label)
        drawing.curves(axes, lines, styles)
        axes.set_ylim(drawing.percent_range())
        drawing.whole_ticks(axes)
        yield drawing.picture(axes, title, f"{caption} {drawing.bands_note(len(lines))}", figures)


def _gained(before: Sequence[bool | None], after: Sequence[bool | None]) -> int:
    return sum(bool(new and not old) for old, new in zip(before, after, strict=True))
