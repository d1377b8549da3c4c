"""Where each run collapses. Frontiers are on one scale, so they compare across other problems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from lm_eval_tasks.reports.tables import Block, Section, Table, listed, number
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.stats.frontier import BY_BUDGET, Frontier, clearly_beyond

if TYPE_CHECKING:
    from lm_eval_tasks.reports.figures.drawing import Picture, Styles

_LEGEND = (
    "The frontier is the difficulty at which a run is right half the time, guesses aside [95% "
    "interval]. Tokens: for a problem there."
)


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
    from lm_eval_tasks.reports.figures.frontiers import frontier_figure

    for task in tasks:
        runs = {label: task.runs[label] for label in task.ranked}
        yield from frontier_figure(task.title, task.scale, runs, styles)
