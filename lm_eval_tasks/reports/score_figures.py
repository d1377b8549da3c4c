"""The figures that every task has: scores, outcomes, and score against training step."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from matplotlib.ticker import MaxNLocator

from lm_eval_tasks.reports import drawing, published
from lm_eval_tasks.reports.comparison import TaskComparison
from lm_eval_tasks.reports.drawing import Picture, Styles
from lm_eval_tasks.runs.checkpoints import step_of, training_of
from lm_eval_tasks.runs.saved import Run

# Paul Tol's muted colours, also safe for colour blindness, so that no outcome looks like a run.
_OUTCOME_COLOURS = ("#dddddd", "#882255", "#ddcc77", "#332288", "#88ccee", "#44aa99", "#cc6677")


def score_figures(task: TaskComparison, runs: Sequence[Run], styles: Styles) -> Iterator[Picture]:
    yield _scores(task, styles)
    yield _outcomes(task)
    trainings: dict[str, dict[int, str]] = {}
    for run in runs:
        if run.label in task.runs and (step := step_of(run.model)) is not None:
            trainings.setdefault(training_of(run.model), {})[step] = run.label
    if any(len(steps) > 1 for steps in trainings.values()):
        yield _by_step(task, trainings)


def _scores(task: TaskComparison, styles: Styles) -> Picture:
    name = task.metric.name
    rows = [(e, label, styles[label]) for label, row in task.scores.items() if (e := row[name])]
    others = {}
    if published.is_official(task) and name in published.METRICS:
        scores = (scores[published.METRICS.index(name)] for scores in published.MODELS.values())
        others = dict(zip(published.NAMES, scores, strict=True))
    figure, (axes,) = drawing.panels(height=_height(task))
    for at, (estimate, _, style) in enumerate(rows):
        value, low, high = (100 * (x or 0) for x in estimate)
        axes.errorbar(value, at, xerr=[[value - low], [high - value]], capsize=3, **style)
        axes.annotate(f"{value:.1f}", (high, at), (6, -3), textcoords="offset points")
    for at, value in enumerate(others.values(), len(rows)):
        axes.plot(value, at, marker="o", color="#777777", markerfacecolor="white")
        axes.annotate(
            f"{value:.1f}", (value, at), (6, -3), textcoords="offset points", color="#555"
        )
    labels = [
        *(drawing.short(label) for _, label, _ in rows),
        *(f"{n} (published)" for n in others),
    ]
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel=f"{name} (%)", ylabel="Run", xlim=(-2, 102), ylim=(len(labels) - 0.4, -0.6))
    axes.grid(axis="x")
    caption = "Bars are 95% intervals. They can overlap although the paired difference is real."
    return drawing.picture(figure, "Score", caption)


def _outcomes(task: TaskComparison) -> Picture:
    figure, (axes,) = drawing.panels(height=_height(task))
    counts = list(task.outcomes.values())
    starts, keys = [0.0] * len(counts), {}
    for at, (kind, colour) in enumerate(zip(counts[0], cycle(_OUTCOME_COLOURS), strict=False)):
        shares = [100 * count[kind] / len(task.problems) for count in counts]
        if any(shares):
            hatch = ("", "///", "...")[at // len(_OUTCOME_COLOURS) % 3]
            bars = axes.barh(
                range(len(counts)),
                shares,
                0.7,
                starts,
                color=colour,
                hatch=hatch,
                edgecolor="white",
            )
            keys[kind] = bars[0]
            starts = [start + share for start, share in zip(starts, shares, strict=True)]
    axes.set_yticks(range(len(counts)), list(map(drawing.short, task.outcomes)))
    axes.set(xlabel="Problems (%)", ylabel="Run", xlim=(0, 100), ylim=(len(counts) - 0.4, -0.6))
    columns = 2 if any(len(kind) > 20 for kind in keys) else 4
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(keys) - 1) // columns))
    names = list(map(drawing.short, keys))
    figure.legend(list(keys.values()), names, loc="outside upper center", ncols=columns)
    return drawing.picture(figure, "Outcomes", "Every problem counts, whether answered or not.")


def _height(task: TaskComparison) -> float:
    return 1.4 + 0.24 * (len(task.runs) + len(published.MODELS) * published.is_official(task))


def _by_step(task: TaskComparison, trainings: dict[str, dict[int, str]]) -> Picture:
    figure, (axes,) = drawing.panels(width=drawing.FULL, height=2.8)
    styles = drawing.styles_for([f"{name}*" for name in trainings])
    for steps, style in zip(trainings.values(), styles.values(), strict=True):
        scores = {step: task.scores[steps[step]][task.metric.name] for step in sorted(steps)}
        drawing.curve(axes, scores, style)
    axes.set(xlabel="Training step", ylabel=f"{task.metric.name} (%)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.grid(axis="y")
    if len(trainings) > 1:
        drawing.legend(figure, styles)
    caption = "The step is read from each checkpoint's name. The band is the 95% interval."
    return drawing.picture(figure, "Score against training step", caption)
