"""Accuracy against difficulty, with each run's fitted curve and the interval of its frontier."""

import math
from collections.abc import Iterator, Mapping
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.reports.model.task_comparison import grouped
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.scorers.grades import pool

_BINS = 10
_TICKS = 5
_LANE = 5
"""The height of one run's interval, below the curves, in points of accuracy."""


def frontier_figure(
    title: str, scale: str, runs: Mapping[str, GradedTask], styles: Styles
) -> Iterator[Picture]:
    places = sorted({trial.difficulty for run in runs.values() for trial in run.trials})
    if len(places) < drawing.FEWEST_TICKS:
        return
    coloured = [label for label in runs if styles[label] != drawing.MUTED]
    axes = drawing.panel(scale, "Accuracy (%)", height=drawing.HEIGHT + 0.1 * len(coloured))
    for label, run in runs.items():
        found, style = run.frontier, styles[label]
        assert found
        along = np.geomspace(places[0], places[-1], 100)
        chance = fmean(trial.chance for trial in run.trials)
        axes.plot(along, [100 * found.curve(x, chance) for x in along], **{**style, "marker": ""})
        if len(runs) <= drawing.MAX_BANDS:
            _dots(axes, run, math.log(places[-1] / places[0]) / _BINS, style)
        if label in coloured:
            lane = -_LANE * (coloured.index(label) + 1.5)
            ends = (found.low or places[0], found.high or places[-1])
            axes.plot(ends, [lane] * 2, color=style["color"], linewidth=2.5, solid_capstyle="butt")
            if found.value:
                axes.plot(found.value, lane, **style)
    axes.set(xscale="log", ylim=(-_LANE * (len(coloured) + 1.5), 103), yticks=range(0, 101, 25))
    spread = {float(f"{x:.2g}") for x in np.geomspace(places[0], places[-1], _TICKS)}
    ticks = places if len(places) <= _TICKS or len(spread) < _TICKS else sorted(spread)
    axes.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    drawing.legend(axes, runs, styles)
    caption = (
        "Marks are accuracies, larger for more problems. Lines are fitted, and count a missing "
        "answer as a guess. The bars below are the frontiers' 95% intervals."
    )
    yield drawing.picture(axes, f"{title}: where each run collapses", caption)


def _dots(axes: Axes, run: GradedTask, width: float, style: Mapping[str, object]) -> None:
    hard = {key: grade.trial.difficulty for key, grade in run.grades.items() if grade.trial}
    for keys in grouped({key: round(math.log(x) / width) for key, x in hard.items()}).values():
        right = pool(run.grades[key].scores[run.primary] for key in keys) or 0
        size = min(2 + math.sqrt(len(keys)) / 2, 7)
        mark = {**style, "markersize": size, "alpha": 0.5}
        axes.plot(fmean(hard[key] for key in keys), 100 * right, **mark)  # type: ignore[arg-type]
