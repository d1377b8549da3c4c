"""Figures of scores, overall or for one task: by run, training step, tokens and outcome."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any, NamedTuple

from lm_eval_tasks.methods.accounting import OUTPUT_TOKENS
from lm_eval_tasks.reports.figures import drawing
from lm_eval_tasks.reports.figures.drawing import Picture, Styles
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.sections import published
from lm_eval_tasks.runs.checkpoints import trainings
from lm_eval_tasks.stats.intervals import Estimate

# Paul Tol's muted colours, also safe for colour blindness, so that no outcome looks like a run.
_OUTCOME_COLOURS = ("#dddddd", "#882255", "#ddcc77", "#332288", "#88ccee", "#44aa99", "#cc6677")
_NO_RUN = {"color": "#44505f", "marker": "o"}


class _Scores(NamedTuple):
    ranked: Mapping[str, Estimate]
    name: str
    percent: bool

    @property
    def axis(self) -> str:
        return drawing.axis_label(self.name, self.percent)


def overall_figures(comparison: Comparison, styles: Styles) -> list[Picture]:
    overall = comparison.overall
    if len(overall.scores) < 2:
        return []
    scores = _Scores(overall.scores, overall.name, overall.percent)
    tokens = {label: overall.mean(label, OUTPUT_TOKENS.name) for label in overall.scores}
    pictures = [
        *_by_step(scores, comparison, "Overall score against training step"),
        *_by_tokens(scores, tokens, styles),
    ]
    if len(pictures) < 2 and len(overall.tasks) > 1:
        pictures.append(_by_run(scores, styles, {}, "Overall score"))
    return pictures


def score_figures(
    task: TaskComparison, comparison: Comparison, styles: Styles
) -> Iterator[Picture]:
    if standings := task.standings:
        name = task.metric.name
        ranked = {label: standings.scores[label] for label in standings.ranking}
        scores, others = _Scores(ranked, name, task.is_share(name)), _references(task)
        if len(ranked) + len(others) > 1:
            yield _by_run(scores, styles, others, "Score")
        yield _outcomes(task)
        if [counted.name for counted in comparison.overall.tasks] != [task.name]:
            yield from _by_step(scores, comparison, "Score against training step")
    else:
        yield _outcomes(task)


def _references(task: TaskComparison) -> dict[str, float]:
    """Percentages that were not run here."""
    name, benchmark, found = task.metric.name, task.method.benchmark, {}
    if published.is_official(task) and name in published.METRICS:
        scores = (scores[published.METRICS.index(name)] for scores in published.MODELS.values())
        found = {f"{n} (published)": s for n, s in zip(published.NAMES, scores, strict=True)}
    if benchmark.shallow_rule and not task.parts and name == task.first.primary:
        found["a shallow rule"] = 100 * benchmark.shallow_rule.score
    return found


def _by_run(scores: _Scores, styles: Styles, others: Mapping[str, float], title: str) -> Picture:
    axes = drawing.rows(scores.axis, [*drawing.shortened(list(scores.ranked)), *others])
    beside: dict[str, Any] = {"xytext": (5, -3.5), "textcoords": "offset points"}
    for at, (label, estimate) in enumerate(scores.ranked.items()):
        value, low, high = drawing.scaled(estimate, scores.percent)
        axes.errorbar(value, at, xerr=[[value - low], [high - value]], capsize=3, **styles[label])
        axes.annotate(f"{value:.1f}", (high, at), **beside)
    for at, value in enumerate(others.values(), len(scores.ranked)):
        axes.plot(value, at, marker="o", color="#777777", markerfacecolor="white")
        axes.annotate(f"{value:.1f}", (value, at), color="#555", **beside)
    if scores.percent:
        axes.set_xlim(drawing.percent_range(axes.dataLim.x0))
    caption = "Bars are 95% intervals. They can overlap although the paired difference is real."
    return drawing.picture(axes, title, caption)


def _outcomes(task: TaskComparison) -> Picture:
    ranking = task.standings.ranking if task.standings else []
    labels = list(dict.fromkeys([*ranking, *task.runs]))
    counts = [task.shown_outcomes[label] for label in labels]
    axes = drawing.rows("Problems (%)", drawing.shortened(labels))
    starts, keys = [0.0] * len(counts), []
    for at, (kind, colour) in enumerate(zip(counts[0], cycle(_OUTCOME_COLOURS), strict=False)):
        shares = [100 * count[kind] / sum(count.values()) for count in counts]
        if any(shares):
            hatch = ("", "///", "...")[at // len(_OUTCOME_COLOURS) % 3]
            places = range(len(counts))
            bars = axes.barh(places, shares, 0.7, starts, color=colour, hatch=hatch, ec="white")
            keys.append((kind, bars[0]))
            starts = [start + share for start, share in zip(starts, shares, strict=True)]
    axes.set_xlim(0, 100)
    drawing.key(axes, keys)
    return drawing.picture(axes, "Outcomes", "Every problem counts, whether answered or not.")


def _by_step(scores: _Scores, comparison: Comparison, title: str) -> Iterator[Picture]:
    """A race has its own, with the checkpoints that it dropped."""
    found = trainings({r.label: r.model for r in comparison.runs if r.label in scores.ranked})
    if comparison.entrants > len(comparison.runs) or all(len(own) < 2 for own in found.values()):
        return
    axes = drawing.step_panel(scores.axis)
    lines = {
        name: {step: scores.ranked[label] for step, label in steps.items()}
        for name, steps in found.items()
    }
    styles = drawing.styles_for(list(lines)) if len(lines) > 1 else dict.fromkeys(lines, _NO_RUN)
    drawing.curves(axes, lines, styles, percent=scores.percent)
    caption = f"The step is read from each checkpoint's name. {drawing.bands_note(len(lines))}"
    yield drawing.picture(axes, title, caption)


def _by_tokens(
    scores: _Scores, tokens: Mapping[str, float | None], styles: Styles
) -> Iterator[Picture]:
    known = {label: count for label, count in tokens.items() if count is not None}
    if len(known) < 2:
        return
    axes = drawing.panel("Output tokens for a problem", scores.axis)
    for rank, (label, estimate) in enumerate(scores.ranked.items(), 1):
        if label in known:
            value, low, high = drawing.scaled(estimate, scores.percent)
            style, muted = styles[label], styles[label] == drawing.MUTED
            if not muted:
                axes.vlines(known[label], low, high, color=style["color"], alpha=0.4)
            ink = "#6b7480" if muted else style["color"]
            axes.plot(known[label], value, **{**style, "color": ink})
            look: dict[str, Any] = {
                "color": ink,
                "size": 8 if muted else 10,
                "ha": "left" if rank % 2 else "right",
            }
            place = (4 if rank % 2 else -4, 2)  # neighbours in rank are often neighbours here
            axes.annotate(
                str(rank), (known[label], value), place, textcoords="offset points", **look
            )
    axes.margins(x=0.08)
    caption = "Numbers are places in the table, and bars 95% intervals. Thinking is counted."
    if len(known) < len(tokens):
        caption += " Runs whose tokens are not known are left out."
    yield drawing.picture(axes, "Score against tokens", caption)
