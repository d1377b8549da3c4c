"""The ZebraLogic paper's figures: accuracy and reply length as puzzles get harder."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lm_eval_tasks.reports import drawing
from lm_eval_tasks.reports.comparison import TaskComparison
from lm_eval_tasks.reports.conflicts import SEARCHES, Conflicts
from lm_eval_tasks.reports.drawing import Picture, Styles
from lm_eval_tasks.scorers.grades import pool
from lm_eval_tasks.scorers.statistics import estimate
from lm_eval_tasks.solvers.zebra import Size

T = TypeVar("T")
Bins = Mapping[float, Sequence[str]]
"""The ids of the problems at each place on the horizontal axis."""
_CONFLICT_EDGES = (1, 2, 5, 10, 20, 40, 80, 1000)
_SPACE = "Search space (log₁₀ of the possible grids)"
_CONFLICTS = "Z3 conflicts (mean of each range)"


def zebra_figures(task: TaskComparison, styles: Styles, conflicts: Conflicts) -> Iterator[Picture]:
    sizes = {key: Size.parse(problem["size"]) for key, problem in task.problems.items()}
    spaces = {key: math.log10(size.search_space) for key, size in sizes.items()}
    by_space = _bins(spaces, range(2, 200, 2))
    counts = conflicts.of(task.problems)
    by_conflicts = _bins(counts, _CONFLICT_EDGES)

    caption = "Puzzles are grouped by two powers of ten. Bands are 95% intervals."
    yield _accuracy(task, styles, by_space, _SPACE, "Accuracy against search space", caption)
    caption = f"Conflicts are the mean of {SEARCHES} seeded searches."
    if len(counts) < len(sizes):
        caption += f" This shows a subset: {len(counts):,} of the {len(sizes):,} puzzles."
    yield _accuracy(
        task, styles, by_conflicts, _CONFLICTS, "Accuracy against Z3 conflicts", caption
    )
    yield _heat_map(task, grouped(sizes))
    yield lengths(task, styles, {_SPACE: by_space, _CONFLICTS: by_conflicts})


def grouped(values: Mapping[str, T]) -> dict[T, list[str]]:
    groups: dict[T, list[str]] = {}
    for key, value in values.items():
        groups.setdefault(value, []).append(key)
    return groups


def lengths(task: TaskComparison, styles: Styles, difficulties: Mapping[str, Bins]) -> Picture:
    count = len(difficulties)
    figure, axes = drawing.panels(count, width=drawing.FULL, height=3, sharey=True)
    for panel, (name, bins) in zip(axes, difficulties.items(), strict=True):
        for label, run in task.runs.items():
            medians = [median(run.grades[key].length for key in keys) for keys in bins.values()]
            panel.plot(list(bins), medians, **styles[label])
        panel.set(xlabel=name, ylabel="Reply length (characters)")
        panel.grid(axis="y")
        _scale(panel, name, bins)
    axes[0].set_ylim(0, 1.05 * axes[0].get_ylim()[1])
    drawing.legend(figure, {label: styles[label] for label in task.runs})
    caption = "The median over problems, with thinking and all turns. Back ends report no tokens."
    return drawing.picture(figure, "Reply length against difficulty", caption)


def _bins(values: Mapping[str, float], edges: Sequence[float]) -> Bins:
    groups = grouped({key: bisect_right(edges, value) for key, value in values.items()})
    return {fmean(values[key] for key in keys): keys for _, keys in sorted(groups.items())}


def _scale(axes: Axes, name: str, bins: Bins) -> None:
    if name == _CONFLICTS and max(bins, default=0) > 5:
        ticks = [0, *(edge for edge in _CONFLICT_EDGES if edge <= 1.2 * max(bins))]
        axes.set_xscale("symlog", linthresh=2, linscale=0.5)
        axes.set_xticks(ticks, list(map(str, ticks)))
        axes.set_xlim(-0.3, 1.25 * max(bins))
    elif name != _CONFLICTS:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _accuracy(
    task: TaskComparison, styles: Styles, bins: Bins, name: str, title: str, caption: str
) -> Picture:
    figure, (axes,) = drawing.panels()
    metric = task.metric.name
    for label, run in task.runs.items():
        points = {x: estimate([run.grades[k].scores[metric] for k in ks]) for x, ks in bins.items()}
        drawing.curve(axes, points, styles[label])
    drawing.percent_axis(axes, name, metric)
    _scale(axes, name, bins)
    drawing.legend(figure, {label: styles[label] for label in task.runs})
    return drawing.picture(figure, title, caption)


def _heat_map(task: TaskComparison, by_size: Mapping[Size, Sequence[str]]) -> Picture:
    houses = sorted({size.houses for size in by_size})
    attributes = sorted({size.attributes for size in by_size})
    metric, across = task.metric.name, 5 if len(attributes) <= 6 else 3
    figure, axes = drawing.panels(len(task.runs), width=drawing.FULL, height=2.7, across=across)
    for panel, (label, run) in zip(axes, task.runs.items(), strict=True):
        cells = np.full((len(houses), len(attributes)), np.nan)
        for size, keys in by_size.items():
            if (score := pool(run.grades[key].scores[metric] for key in keys)) is not None:
                row, column = houses.index(size.houses), attributes.index(size.attributes)
                cells[row, column] = 100 * score
                ink = "black" if score > 0.55 else "white"
                panel.text(column, row, f"{100 * score:.0f}", ha="center", va="center", color=ink)
        edges = [np.arange(len(side) + 1) - 0.5 for side in (attributes, houses)]
        mesh = panel.pcolormesh(*edges, cells, cmap="cividis", vmin=0, vmax=100, edgecolor="white")
        panel.set_xticks(range(len(attributes)), list(map(str, attributes)))
        panel.set_yticks(range(len(houses)), list(map(str, houses)))
        panel.set(title=drawing.short(label, 24), xlabel="Attributes", ylabel="Houses")
        panel.invert_yaxis()
    figure.colorbar(mesh, ax=axes, label=f"{metric} (%)", pad=0.01)
    return drawing.picture(figure, "Accuracy by houses and attributes", "")
