"""Each run's fallacies side by side, and against the training step."""

from collections.abc import Iterator, Mapping, Sequence

from lm_eval_tasks.generators.fallacies import FALLACIES
from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.runs.checkpoints import trainings
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.stats.intervals import Estimate

_AXIS = "Lures less gaps (points)"


def fallacy_figures(
    title: str, profiles: Mapping[str, Mapping[str, Estimate]], runs: Sequence[Run], styles: Styles
) -> Iterator[Picture]:
    own = [label for label in styles if label in profiles]
    labels = [label for label in own if styles[label] != drawing.MUTED]
    labels = labels or own[: drawing.COLOURED_AMONG_MANY]
    axes = drawing.rows(_AXIS, list(FALLACIES), max(1.0, len(labels) / 2))
    axes.axvline(0, color="#666666", linewidth=0.8)
    for number, label in enumerate(labels):
        for at, name in enumerate(FALLACIES):
            if name in profiles[label]:
                value, low, high = drawing.scaled(profiles[label][name], True)
                place = at + 0.7 * ((number + 0.5) / len(labels) - 0.5)
                axes.errorbar(value, place, xerr=[[value - low], [high - value]], **styles[label])
    axes.set_xlim(min(-10, axes.get_xlim()[0]), 105)
    drawing.legend(axes, labels, styles)
    yield drawing.picture(axes, f"{title}: fallacy profile", "Bars are 95% intervals.")

    models = {run.label: run.model for run in runs if run.label in profiles}
    for training, steps in trainings(models).items():
        if len(steps) > 1:
            lines = {
                name: {step: profiles[label].get(name) for step, label in steps.items()}
                for name in FALLACIES
            }
            axes = drawing.step_panel(_AXIS)
            drawing.curves(axes, lines, drawing.styles_for(list(lines)))
            yield drawing.picture(axes, f"{title}: fallacies against training step", training)
