"""Where each run collapses. Frontiers are on one scale, so they compare across other problems."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from lm_eval_tasks.reports.model.task_comparison import grouped
from lm_eval_tasks.reports.tables import Block, Section, Table, listed, number
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.stats.frontier import BY_BUDGET, Frontier, clearly_beyond

if TYPE_CHECKING:
    from lm_eval_tasks.reports.figures.drawing import Picture, Styles

_LEGEND = (
    "The frontier is the difficulty at which a run is right half the time, guesses aside [95% "
    "interval]. Tokens: for a problem there."
)
_BINS = 10


@dataclass(frozen=True)
class Frontiers:
    """Several runs of one task."""

    name: str
    runs: Mapping[str, GradedTask]
    flags: Sequence[str] = ()

    @property
    def title(self) -> str:
        return next(iter(self.runs.values())).title

    @property
    def scale(self) -> str:
        return next(iter(self.runs.values())).saved.method.benchmark.scale or "difficulty"

    @cached_property
    def ranked(self) -> dict[str, Frontier]:
        found = [(label, run.frontier) for label, run in self.runs.items() if run.frontier]
        return dict(sorted(found, key=lambda item: -item[1].centre))

    @property
    def contenders(self) -> list[str]:
        leader = next(iter(self.ranked.values()))
        return [label for label, found in self.ranked.items() if not clearly_beyond(leader, found)]

    @property
    def winner(self) -> str | None:
        return self.contenders[0] if len(self.contenders) == 1 < len(self.ranked) else None

    def blocks(self) -> Iterator[Block]:
        rows = [
            [
                label,
                found.figures,
                str(found),
                number(found.tokens, percent=False),
                f"{len(self.runs[label].trials):,}",
            ]
            for label, found in self.ranked.items()
        ]
        header = ["run", self.scale, "level", "tokens", "problems"]
        best = range(len(rows)) if len(rows) > 1 else ()
        marked = [at for at in best if rows[at][0] in self.contenders]
        yield Table(self.title, header, rows, marked)
        if self.winner:
            yield f"{self.winner} gets furthest on {self.title}."
        elif len(rows) > 1:
            yield f"Too close to call on {self.title}: {listed(self.contenders)}."
        if limited := [label for label, found in self.ranked.items() if found.by_budget]:
            yield f"In {listed(limited)}, {BY_BUDGET}"
        yield from (f"Flag: {flag}" for flag in self.flags)

    def record(self) -> dict[str, Any]:
        scores = {
            label: {"value": found.value, "low": found.low, "high": found.high}
            | {"in_words": str(found), "output_tokens": found.tokens, "by_budget": found.by_budget}
            for label, found in self.ranked.items()
        }
        verdict = {"contenders": self.contenders, "winner": self.winner, "flags": list(self.flags)}
        return {"scale": self.scale, "scores": scores, **verdict}

    def facts(self) -> Iterator[dict[str, object]]:
        for label, found in self.ranked.items():
            figures = {"value": found.value, "low": found.low, "high": found.high}
            about = {"kind": "frontier", "task": self.name, "run": label, "name": self.scale}
            yield about | figures | {"text": str(found), "problems": len(self.runs[label].trials)}

    def picture(self, styles: "Styles") -> "Picture":
        from lm_eval_tasks.reports.figures import drawing

        axes = drawing.panel(self.scale, "right (%)")
        for label, found in self.ranked.items():
            trials, style = self.runs[label].trials, styles[label]
            hard = np.array([trial.difficulty for trial in trials])
            chance = fmean(trial.chance for trial in trials)
            along = np.geomspace(hard.min(), hard.max(), 100)
            curve = [100 * found.curve(x, chance) for x in along]
            axes.plot(along, curve, **{**style, "marker": ""})
            if len(self.ranked) <= drawing.MAX_BANDS:
                width = math.log(hard.max() / hard.min()) / _BINS or 1
                bins = grouped({at: round(math.log(x) / width) for at, x in enumerate(hard)})
                for own in bins.values():
                    right = 100 * fmean(trials[at].credit for at in own)
                    mark = {
                        **style,
                        "markersize": min(2 + math.sqrt(len(own)) / 2, 7),
                        "alpha": 0.5,
                    }
                    axes.plot(hard[own].mean(), right, **mark)
            if found.value is not None:
                half = 100 * (1 + chance) / 2
                axes.hlines(half, found.low or 0, found.high or 0, style["color"], linewidth=3)
        axes.set(xscale="log", ylim=(-3, 103))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        drawing.legend(axes, self.ranked, styles)
        caption = "Lines are the fitted curves, and bars the frontiers' 95% intervals."
        return drawing.picture(axes, f"{self.title}: where each run collapses", caption)


def frontier_sections(
    searched: Sequence[Frontiers], others: Sequence[Frontiers]
) -> Iterator[Section]:
    """Those of the tasks that search for the frontier, and those fitted to any other task."""
    for key, title, tasks in (
        ("frontiers", "Frontiers", searched),
        ("fitted_frontiers", "Fitted frontiers", others),
    ):
        if found := [task for task in tasks if task.ranked]:
            yield Section(
                key,
                title,
                [*(block for task in found for block in task.blocks()), _LEGEND],
                {task.name: task.record() for task in found},
                [fact for task in found for fact in task.facts()],
                partial(_pictures, found),
                first_screen=tasks is searched,
            )


def _pictures(tasks: Sequence[Frontiers], styles: "Styles") -> Iterator["Picture"]:
    return (task.picture(styles) for task in tasks)
