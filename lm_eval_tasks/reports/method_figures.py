"""What more compute buys: best-of-N curves, and the rounds of a solver loop."""

from collections.abc import Sequence
from itertools import pairwise

from matplotlib.ticker import MaxNLocator

from lm_eval_tasks.reports import drawing
from lm_eval_tasks.reports.comparison import TaskComparison
from lm_eval_tasks.reports.drawing import Picture, Styles
from lm_eval_tasks.reports.tables import Table
from lm_eval_tasks.scorers.statistics import estimate

_CHOICES = {
    "pass": "Oracle: any sample is right",
    "majority": "Majority vote",
    "reward": "Reward model",
}


def best_of_n(task: TaskComparison, styles: Styles) -> Picture:
    names = {metric.name for metric in task.metrics}
    choices = {key: title for key, title in _CHOICES.items() if f"{key}_at_1" in names}
    figure, axes = drawing.panels(len(choices), width=drawing.FULL, sharey=True)
    counts = [2**power for power in range(len(names)) if f"pass_at_{2**power}" in names]
    for panel, (choice, title) in zip(axes, choices.items(), strict=True):
        for label, scores in task.scores.items():
            drawing.curve(panel, {n: scores[f"{choice}_at_{n}"] for n in counts}, styles[label])
        drawing.percent_axis(panel, "Samples (N)", "Puzzles solved")
        panel.set_xscale("log", base=2)
        panel.set_xticks(counts, list(map(str, counts)))
        panel.set_title(title)
    drawing.legend(figure, {label: styles[label] for label in task.runs})
    return drawing.picture(figure, "Best of N", "Bands are 95% intervals.")


def by_round(task: TaskComparison, styles: Styles) -> Picture:
    figure, axes = drawing.panels(4, width=drawing.FULL, height=3, sharex=True)
    rows = []
    for label in task.runs:
        rounds = list(zip(*(grade.rounds for grade in task.grades(label)), strict=True))
        right = [estimate([float(bool(v)) for v in now], task.stories) for now in rounds]
        ran = [estimate([float(v is not None) for v in now], task.stories) for now in rounds]
        fixed = [_gained(before, after) for before, after in pairwise(rounds)]
        broken = [_gained(after, before) for before, after in pairwise(rounds)]
        for panel, estimates in zip(axes[:2], (right, ran), strict=True):
            drawing.curve(panel, dict(enumerate(estimates)), styles[label])
        for panel, counts in zip(axes[2:], (fixed, broken), strict=True):
            panel.plot(range(1, len(rounds)), counts, **styles[label])
        for at, changes in enumerate([("", ""), *zip(fixed, broken, strict=True)]):
            shares = (f"{100 * e.value:.1f}" for e in (right[at], ran[at]) if e)
            rows.append([label, str(at), *shares, *map(str, changes)])
    drawing.percent_axis(axes[0], "Round", "Right verdicts")
    drawing.percent_axis(axes[1], "Round", "Programs with a verdict")
    most = max(1, *(panel.get_ylim()[1] for panel in axes[2:]))
    for panel in axes[2:]:
        panel.set(xlabel="Round", ylabel="Programs", ylim=(-0.03 * most, 1.03 * most))
        panel.yaxis.set_major_locator(MaxNLocator(integer=True))
        panel.grid(axis="y")
    titles = ("Accuracy", "Execution rate", "Fixed", "Broken")
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    drawing.legend(figure, {label: styles[label] for label in task.runs})
    caption = (
        "Round 0 is the first program, and the backup is left out. A program is fixed when its "
        "verdict becomes right, and broken when it stops being right."
    )
    table = Table("The figures by round", ["run", "round", *map(str.lower, titles)], rows)
    return drawing.picture(figure, "Refinement by round", caption, table)


def _gained(before: Sequence[bool | None], after: Sequence[bool | None]) -> int:
    return sum(bool(new and not old) for old, new in zip(before, after, strict=True))
