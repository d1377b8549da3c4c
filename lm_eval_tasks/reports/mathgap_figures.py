"""The MathGAP paper's figure, accuracy by level and regime, with a fitted error rate per step."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from lm_eval_tasks.generators.mathgap import ALL_FAMILIES
from lm_eval_tasks.reports import drawing
from lm_eval_tasks.reports.comparison import TaskComparison
from lm_eval_tasks.reports.drawing import Picture, Styles
from lm_eval_tasks.reports.tables import Table, interval
from lm_eval_tasks.reports.zebra_figures import Bins, grouped, lengths
from lm_eval_tasks.scorers.statistics import error_per_step, estimate

_REGIMES = {None: "zero-shot", "primitive": "primitive", "range": "range", "iid": "in-distribution"}


def by_level_and_regime(tasks: Sequence[TaskComparison], styles: Styles) -> Iterator[Picture]:
    """A figure for each family, with a panel for each of its regimes."""
    leaves = [t for t in tasks if t.saved.recipe["benchmark"] == "mathgap" and not t.parts]
    for family in ALL_FAMILIES:
        regimes = [
            (title, task)
            for regime, title in _REGIMES.items()
            for task in leaves
            if (task.saved.recipe["family"], task.saved.recipe.get("regime")) == (family, regime)
        ]
        if regimes:
            yield _family(family, regimes, styles)


def length_by_level(task: TaskComparison, styles: Styles) -> Picture:
    return lengths(task, styles, {_level_name(task): _levels(task)})


def _family(family: str, regimes: Sequence[tuple[str, TaskComparison]], styles: Styles) -> Picture:
    width = drawing.HALF if len(regimes) == 1 else drawing.FULL
    figure, axes = drawing.panels(len(regimes), width=width, height=3.2, sharey=True)
    rows = []
    for panel, (regime, task) in zip(axes, regimes, strict=True):
        levels = _levels(task)
        steps = {key: len(problem["steps"]) for key, problem in task.problems.items()}
        for label, run in task.runs.items():
            right = {key: grade.outcome == "right" for key, grade in run.grades.items()}
            points = {x: estimate([right[key] for key in keys]) for x, keys in levels.items()}
            drawing.curve(panel, points, styles[label])
            rate = error_per_step(list(steps.values()), list(right.values()))
            fit = [100 * fmean((1 - rate.value) ** steps[k] for k in ks) for ks in levels.values()]
            panel.plot(list(levels), fit, color=styles[label]["color"], linestyle=":")
            rows.append([regime, label, interval(rate, digits=2)])
        drawing.percent_axis(panel, _level_name(task), "acc")
        panel.set(title=regime, xticks=list(levels)[:: 1 + len(levels) // 12])
    shown = {label for _, task in regimes for label in task.runs}
    drawing.legend(figure, {label: style for label, style in styles.items() if label in shown})
    caption = (
        "Bands are 95% intervals. Dotted lines are the best fit of one error rate for every step "
        "of the proof; they are flat where the levels have equally many steps."
    )
    table = Table("Fitted error rate per step", ["regime", "run", "error per step (%)"], rows)
    return drawing.picture(figure, f"{family}: accuracy by level and regime", caption, table)


def _levels(task: TaskComparison) -> Bins:
    return dict(sorted(grouped({k: p["level"] for k, p in task.problems.items()}).items()))


def _level_name(task: TaskComparison) -> str:
    return f"Level ({ALL_FAMILIES[task.saved.recipe['family']].measure})"
