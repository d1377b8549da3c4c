"""The tables of one task."""

from collections.abc import Iterable, Iterator, Mapping

from lm_eval_tasks.reports.model.task_comparison import FIRST_WRONG_STEP, Pair, TaskComparison
from lm_eval_tasks.reports.tables import (
    MAX_SIDE_BY_SIDE,
    Table,
    counted,
    interval,
    number,
    p_value,
)
from lm_eval_tasks.stats.intervals import ALPHA

METHOD = (
    "Scores are percentages with 95% intervals. Differences are paired on the same problems, and "
    "clustered where questions share a story. A run is best if it beats every rival at p < 0.05; "
    "that is one claim, and needs no correction. The corrected p is for picking out any one pair: "
    "it allows for all pairs (Ryan) and tasks (Bonferroni) in this report. Intervals are not "
    "corrected."
)
DEPARTURES = (
    "The first wrong step is where an answer leaves our own solution. It says nothing of how the "
    "model reasoned."
)


def method(tasks: Iterable[TaskComparison]) -> str:
    return f"{METHOD} {DEPARTURES}" if any(task.departures for task in tasks) else METHOD


def task_tables(task: TaskComparison) -> Iterator[Table]:
    labels = list(task.runs)
    names = dict.fromkeys(metric.name for metric in (task.metric, *task.metrics))
    scores = [
        [name, *(interval(task.scores[run][name], percent=task.is_share(name)) for run in labels)]
        for name in names
    ]
    yield _by_run(Table("Scores", ["score", *labels], scores))
    if task.pairs:
        yield _differences(task)
    if task.changes:
        yield _changes(task)
    if len(task.levels) > 1 and not task.parts:
        yield _levels(task)
    if any(len(curve) > 1 for curve in task.by_budget.values()):
        yield _budgets(task)
    yield _counts("Problems by outcome", "outcome", task.shown_outcomes)
    for note, counts in task.counted.items():
        words = note.replace("_", " ")
        if note == FIRST_WRONG_STEP:
            caption = "Wrong grids, by what their first wrong step in our solution needs"
            yield _counts(caption, "the step needs", counts)
        else:
            yield _counts(f"{words.capitalize()}, whatever the outcome", words, counts)


def extent(task: TaskComparison) -> str:
    clusters = len(set(task.clusters.values()))
    shared = clusters < len(task.problems) and not task.parts
    stories = f" on {counted(clusters, 'story', 'stories')}" if shared else ""
    parts = f" in {counted(task.parts, 'task')}" if task.parts else ""
    return counted(len(task.problems), "problem") + stories + parts


def _differences(task: TaskComparison) -> Table:
    """All pairs of many runs would fill pages; the JSON and the CSV have them."""
    few, name = len(task.runs) <= MAX_SIDE_BY_SIDE, task.metric.name
    rows = [
        [
            f"{pair.ahead} vs {pair.behind}",
            interval(pair.difference, percent=task.is_share(name), sign="+"),
            p_value(pair.p),
            p_value(pair.p_corrected),
            _finding(pair),
        ]
        for pair in task.pairs
        if few or pair.ahead == task.contenders[0]
    ]
    unit = "points" if task.is_share(name) else "units"
    header = [f"difference in {name}", unit, "p", "corrected p", "verdict"]
    return Table("Paired differences" if few else "The leader against each rival", header, rows)


def _finding(pair: Pair) -> str:
    if pair.p_corrected < ALPHA:
        return "real"
    return "only before correction" if pair.p < ALPHA else "too close to call"


def _changes(task: TaskComparison) -> Table:
    rows = [[k, *(f"{n:,}" for n in own.counts.values())] for k, own in task.changes.items()]
    return Table(
        f"Problems that changed against {task.baseline}", ["run", "fixed", "regressed"], rows
    )


def _levels(task: TaskComparison) -> Table:
    name, percent = task.metric.name, task.is_share(task.metric.name)
    rows = []
    for level, keys in task.levels.items():
        estimates = (task.estimate(label, name, keys) for label in task.runs)
        rows.append(
            [
                f"{level} (n = {len(keys):,})",
                *(number(e and e.value, percent=percent) for e in estimates),
            ]
        )
    return _by_run(Table(f"{name} by level", ["level", *task.runs], rows, shaded=percent))


def _budgets(task: TaskComparison) -> Table:
    curves = task.by_budget
    rows = [
        [
            f"{budget:,}",
            *(number(e.value) if (e := curve.get(budget)) else "" for curve in curves.values()),
        ]
        for budget in sorted({budget for own in curves.values() for budget in own})
    ]
    varying = {run.budget for run in task.runs.values() if not run.budget.isdecimal()}
    own = f" (the problems' own budgets are {', '.join(sorted(varying))})" if varying else ""
    return _by_run(
        Table(f"Solved within a token budget{own}", ["tokens", *curves], rows, shaded=True)
    )


def _counts(caption: str, corner: str, counts: Mapping[str, Mapping[str, int]]) -> Table:
    kinds = next(iter(counts.values()))
    rows = [[kind, *(f"{own[kind]:,}" for own in counts.values())] for kind in kinds]
    return _by_run(Table(caption, [corner, *counts], rows))


def _by_run(table: Table) -> Table:
    return table.transposed("run") if len(table.header) - 1 > MAX_SIDE_BY_SIDE else table
