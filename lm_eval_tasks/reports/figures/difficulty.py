"""The papers' figures: accuracy and reply length as problems get harder."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lm_eval_tasks.methods.accounting import OUTPUT_TOKENS
from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.reports.model.efforts import Efforts
from lm_eval_tasks.reports.model.task_comparison import TaskComparison, grouped
from lm_eval_tasks.reports.tables import MAX_SIDE_BY_SIDE, Table, counted, interval, number
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.scorers.grades import as_share, pool
from lm_eval_tasks.stats.intervals import Estimate, error_per_step

_MAX_POINTS = 12
_FILLED_SHARE = 0.7
_EFFORT_EDGES = (1, 2, 5, 10, 20, 40, 80, 160, 320)


class _Axis(NamedTuple):
    name: str
    bins: Mapping[float, Sequence[str]]
    """The ids of the problems at each place."""
    note: str = ""
    logarithmic: bool = False

    def panel(self, y_label: str) -> Axes:
        axes = drawing.panel(self.name[:1].upper() + self.name[1:], y_label)
        if self.logarithmic and (top := max(self.bins)) > 5:
            ticks = [0, *(edge for edge in _EFFORT_EDGES if edge <= 1.2 * top)]
            axes.set_xscale("symlog", linthresh=2, linscale=0.5)
            axes.set_xticks(ticks, list(map(str, ticks)))
            axes.set_xlim(-0.3, 1.25 * top)
        else:
            drawing.whole_ticks(axes)
        return axes

    @property
    def is_filled(self) -> bool:
        return len(self.bins) >= drawing.FEWEST_TICKS

    def label_counts(self, panel: Axes) -> str:
        """Write above the points how many problems they hold, unless that is the same for all."""
        sizes = {place: len(keys) for place, keys in self.bins.items()}
        if len(set(sizes.values())) == 1:
            return f"Each point holds {counted(max(sizes.values()), 'problem')}."
        for at, (place, size) in enumerate(sizes.items()):
            height = 1.01 + 0.05 * (at % 2)  # neighbours may be close
            look: dict[str, Any] = {"ha": "center", "size": 8, "color": "#566170"}
            panel.text(place, height, f"{size:,}", transform=panel.get_xaxis_transform(), **look)
        return "The numbers on top count each point's problems."


def difficulty_figures(
    task: TaskComparison, styles: Styles, efforts: Efforts
) -> Iterator[Picture | Table]:
    if task.parts:  # its tasks need not share a scale
        return
    axes = [axis for axis in (_difficulty(task), _effort(task, efforts)) if axis and axis.is_filled]
    if not axes and all(about.steps for about in task.descriptions.values()):
        yield _error_rates(_fitted_rates(task))
    for axis in axes:
        yield _accuracy(task, styles, axis)
    if axes and task.method.generates:
        unit, lengths = _lengths(task)
        for axis in axes:
            yield _length(lengths, unit, styles, axis)


def difficulty_notes(task: TaskComparison, efforts: Efforts) -> Iterator[str]:
    """Why a figure is missing."""
    if (axis := None if task.parts else _effort(task, efforts)) and not axis.bins:
        yield f"There is no figure against {axis.name}: no problem could be measured quickly."


def heat_maps(task: TaskComparison, styles: Styles) -> Iterator[Table]:
    """For each run that has a colour, its score by the two sides of the problems' levels."""
    about, name = task.descriptions, task.metric.name
    cells = grouped({k: tuple(d.sides.values()) for k, d in about.items() if len(d.sides) == 2})
    rows, columns = (sorted({cell[at] for cell in cells}) for at in range(2))
    is_sparse = len(cells) < _FILLED_SHARE * len(rows) * len(columns)
    if task.parts or min(len(rows), len(columns)) < 2 or is_sparse:
        return
    down, across = next(d.sides for d in about.values() if len(d.sides) == 2)
    percent, (fewest, *_, most) = task.is_share(name), sorted(map(len, cells.values()))
    each = f"{fewest:,} to " * (fewest < most) + counted(most, "problem")
    for label, style in styles.items():
        if label in task.runs and style != drawing.MUTED:
            shown = {
                cell: number(pool(task.column(label, name, keys)), percent=percent, digits=0)
                for cell, keys in cells.items()
            }
            yield Table(
                f"{label}: {name} by {down} (down) and {across}, with {each} in a cell",
                ["", *map(str, columns)],
                [[str(row), *(shown.get((row, c), "") for c in columns)] for row in rows],
                shaded=percent,
            )


def methods_by_difficulty(tasks: Sequence[TaskComparison], styles: Styles) -> Iterator[Picture]:
    """For each of the best runs, a line for each of its tasks on the same problems."""
    axes = [(task, axis) for task in tasks if (axis := _difficulty(task)) and axis.is_filled]
    for label in list(styles)[:MAX_SIDE_BY_SIDE]:
        lines = {
            task.title: _points(task, label, axis)
            for task, axis in axes
            if label in task.runs and task.is_share(task.metric.name)
        }
        if len(lines) > 1:
            axis = axes[0][1]
            panel = axis.panel("Score (%)")
            drawing.curves(panel, lines, drawing.styles_for(list(lines)))
            panel.set_ylim(drawing.percent_range(panel.dataLim.y0))
            is_shared = all(other.bins == axis.bins for _, other in axes)
            counts = axis.label_counts(panel) if is_shared else ""
            caption = f"{axis.note} {counts} {drawing.bands_note(len(lines))}"
            yield drawing.picture(panel, f"{label}: {tasks[0].name} by method", caption)


def _difficulty(task: TaskComparison) -> _Axis | None:
    about = task.descriptions.items()
    values = {key: own.difficulty for key, own in about if own.difficulty is not None}
    if not values:
        return None
    name, places = task.method.benchmark.scale or "difficulty", grouped(values)
    if len(places) <= _MAX_POINTS:
        return _Axis(name, dict(sorted(places.items())))
    edges = MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(min(places), max(places))
    note = f"Problems are grouped in ranges of {edges[1] - edges[0]:g}."
    return _Axis(name, _binned(values, list(edges)[:-1]), note)


def _effort(task: TaskComparison, efforts: Efforts) -> _Axis | None:
    if not (name := task.method.benchmark.effort_scale):
        return None
    found, sampled = efforts.of(task)
    note = "Each point is the mean of a range."
    if len(found) < len(task.problems):
        note += f" This shows a subset: {len(found):,} of the {len(task.problems):,} problems."
    if len(found) < sampled:
        note += f" {sampled - len(found):,} were left out as too much work to measure."
    return _Axis(name, _binned(found, _EFFORT_EDGES), note, logarithmic=True)


def _binned(values: Mapping[str, float], edges: Sequence[float]) -> dict[float, list[str]]:
    groups = grouped({key: bisect_right(edges, value) for key, value in values.items()})
    return {fmean(values[key] for key in keys): keys for _, keys in sorted(groups.items())}


def _points(task: TaskComparison, label: str, axis: _Axis) -> drawing.Points:
    return {x: task.estimate(label, task.metric.name, keys) for x, keys in axis.bins.items()}


def _accuracy(task: TaskComparison, styles: Styles, axis: _Axis) -> Picture:
    percent = task.is_share(task.metric.name)
    panel = axis.panel(drawing.axis_label(task.metric.name, percent))
    lines = {label: _points(task, label, axis) for label in task.runs}
    drawing.curves(panel, lines, styles, percent=percent)
    caption, table = (
        f"{axis.note} {axis.label_counts(panel)} {drawing.bands_note(len(lines))}",
        None,
    )
    if percent:
        panel.set_ylim(drawing.percent_range(panel.dataLim.y0))
    if all(about.steps for about in task.descriptions.values()):
        fitted = percent and task.metric.name == task.first.primary
        table = _error_rates(rates := _fitted_rates(task))
        if fitted and len(task.runs) <= MAX_SIDE_BY_SIDE:
            for label, rate in rates.items():
                steps = (
                    [task.descriptions[k].steps or 0 for k in own] for own in axis.bins.values()
                )
                fit = [100 * fmean((1 - rate.value) ** n for n in own) for own in steps]
                panel.plot(list(axis.bins), fit, color=styles[label]["color"], linestyle=":")
            caption += (
                " Dotted lines are the best fit of one error rate for every step of the proof; "
                "they are flat where the levels have equally many steps."
            )
    return drawing.picture(panel, f"Accuracy against {axis.name}", caption, table)


def _fitted_rates(task: TaskComparison) -> dict[str, Estimate]:
    steps = [about.steps or 0 for about in task.descriptions.values()]
    return {
        label: error_per_step(steps, [run.grades[k].outcome == "right" for k in task.descriptions])
        for label, run in task.runs.items()
    }


def _error_rates(rates: Mapping[str, Estimate]) -> Table:
    rows = [[label, interval(rate, digits=2)] for label, rate in rates.items()]
    return Table("Fitted error rate per step", ["run", "error per step (%)"], rows)


def _lengths(task: TaskComparison) -> tuple[str, dict[str, dict[str, float]]]:
    """In tokens; or in characters for all, if some run's tokens are not known."""
    tokens = {label: _tokens(run) for label, run in task.runs.items()}
    if all(tokens.values()):
        return "tokens", tokens
    return "characters", {label: _characters(run) for label, run in task.runs.items()}


def _tokens(run: GradedTask) -> dict[str, float]:
    shares = {key: as_share(grade.scores[OUTPUT_TOKENS.name]) for key, grade in run.grades.items()}
    return {key: share.value / share.weight for key, share in shares.items() if share.weight}


def _characters(run: GradedTask) -> dict[str, float]:
    method, lengths = run.saved.method, {}
    for sample in run.saved.samples():
        turns = method.transcript(sample.problem, sample.response).turns
        written = sum(len(turn.reply) for turn in turns if turn.prompt is not None)
        lengths[sample.id] = (written if turns else len(sample.response)) / method.samples
    return lengths


def _length(
    lengths: Mapping[str, Mapping[str, float]], unit: str, styles: Styles, axis: _Axis
) -> Picture:
    panel = axis.panel(f"Reply length ({unit})")
    for label, own in lengths.items():
        known = {x: [own[key] for key in keys if key in own] for x, keys in axis.bins.items()}
        medians = {x: median(values) for x, values in known.items() if values}
        panel.plot(list(medians), list(medians.values()), **styles[label])
    panel.set_ylim(0, max(1, 1.05 * panel.get_ylim()[1]))
    drawing.legend(panel, lengths, styles)
    caption = "The median over problems, with thinking and all turns. " + axis.label_counts(panel)
    if unit != "tokens":
        caption += " Not every run recorded its tokens."
    return drawing.picture(panel, f"Reply length against {axis.name}", caption)
