"""What a report opens with: one ranked table, one verdict, and what to beware of."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lm_eval_tasks.methods.accounting import OUTPUT_TOKENS, TRUNCATED
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.overall import Overall
from lm_eval_tasks.reports.model.task_comparison import TaskComparison, grouped
from lm_eval_tasks.reports.tables import Table, counted, interval, listed, number
from lm_eval_tasks.runs.grading import PARTIAL

_USAGE = {OUTPUT_TOKENS.name: "tokens", TRUNCATED.name: "truncated"}


def heading(comparison: Comparison) -> str:
    overall, runs = comparison.overall, counted(len(comparison.runs), "run")
    if comparison.entrants:
        ranked = f", with the last {runs} ranked" * (len(comparison.runs) < comparison.entrants)
        runs = f"A race of {comparison.entrants}{ranked}"
    if len(overall.tasks) == 1:
        return f"{runs} on {overall.tasks[0].title}: {counted(overall.problems, 'problem')}"
    if not overall.tasks:
        names = {name for run in comparison.runs for name in run.tasks}
        return f"{runs} on {counted(len(names), 'task')}"
    return (
        f"{runs} on {counted(len(overall.benchmarks), 'benchmark')}: "
        f"{counted(overall.problems, 'problem')} in {counted(len(overall.tasks), 'task')}"
    )


def opening_tables(comparison: Comparison) -> Iterator[Table]:
    if not comparison.tasks:  # the sections say it all
        return
    if comparison.overall.tasks:
        yield _ranking(comparison.overall)
    if len(comparison.runs) == 1 and (len(comparison.tasks) > 1 or not comparison.overall.tasks):
        yield _one_run(comparison.tasks)
    elif not comparison.overall.tasks:
        yield _by_task(comparison)


def legend(comparison: Comparison) -> str:
    if not comparison.tasks:
        return ""
    overall = comparison.overall
    mean = "; overall is the mean over benchmarks" if len(overall.benchmarks) > 1 else ""
    unit = "Percentages" if overall.percent else "Means"
    return f"{unit} [95% interval]{mean}. Tokens are per problem, truncated is % of replies."


def verdicts(comparison: Comparison) -> list[tuple[str, str]]:
    """The overall one, or else that of each task; with the advice for a tie."""
    overall = comparison.overall
    if len(comparison.runs) == 1:
        return []
    if overall.tasks:
        return [(overall.verdict, overall.advice)]
    return [(f"{t.title}: {t.verdict}", t.advice) for t in comparison.tasks if len(t.runs) > 1]


def changes(comparison: Comparison) -> str:
    """The problems that each run fixed and broke, in the tasks of the overall score."""
    tasks = [task for task in comparison.overall.tasks if task.changes]
    unit = "answer" if comparison.overall.repeats_problems else "problem"
    totals: dict[str, Counter[str]] = {}
    for task in tasks:
        for label, own in task.changes.items():
            totals.setdefault(label, Counter()).update(own.counts)
    said = [
        f"{label} fixed {counted(own['fixed'], unit)} and regressed on {own['regressed']:,}"
        for label, own in totals.items()
    ]
    return f"Against {tasks[0].baseline}: {'; '.join(said)}." if said else ""


def warnings(comparison: Comparison) -> list[str]:
    """The gravest first. What holds for several tasks is said once."""
    tasks = [task for task in comparison.tasks if not task.parts]
    owners: dict[str, list[str]] = {}
    for task in tasks:
        for flag in task.flags:
            owners.setdefault(flag, []).append(task.title)
    flags = [
        flag if len(titles) == len(tasks) else f"{listed(titles, 3)}: {flag}"
        for flag, titles in owners.items()
    ]
    partial = [flag for flag in flags if PARTIAL in flag]
    if len(partial) > 1:
        cut = [task.title for task in tasks if any(PARTIAL in flag for flag in task.flags)]
        partial = [f"{PARTIAL} of {'every task' if len(cut) == len(tasks) > 4 else listed(cut, 4)}"]
    cautions: dict[str, list[str]] = {}
    for task in tasks:
        for caution in task.cautions:
            cautions.setdefault(caution, []).append(task.title)
    return [
        *_refusals(comparison, tasks),
        *_left_out(comparison),
        *(f"{listed(titles, 3)}: {caution}" for caution, titles in cautions.items()),
        *partial,
        *(flag for flag in flags if PARTIAL not in flag),
    ]


def _ranking(overall: Overall) -> Table:
    single = len(overall.tasks) == 1
    extra = _beside(overall.tasks[0]) if single else []
    benchmarks = {} if single else overall.by_benchmark
    rows = [
        [
            label,
            interval(score, percent=overall.percent),
            *(number(own[label].value, percent=overall.percent) for own in benchmarks.values()),
            *(_value(overall.tasks[0], label, name) for name in extra),
            *(number(overall.mean(label, name), percent=name == TRUNCATED.name) for name in _USAGE),
        ]
        for label, score in overall.scores.items()
    ]
    header = ["run", overall.name if single else "overall", *benchmarks, *extra, *_USAGE.values()]
    best = [at for at, row in enumerate(rows) if row[0] in overall.contenders and len(rows) > 1]
    return Table("", header, rows, best)


def _one_run(tasks: Sequence[TaskComparison]) -> Table:
    (label,) = tasks[0].runs
    extra = list(dict.fromkeys(name for task in tasks for name in _beside(task)))
    rows = [
        [
            task.title,
            _score(task, label),
            task.metric.name,
            f"{len(task.problems):,}",
            *(_value(task, label, other) for other in (*extra, *_USAGE)),
        ]
        for task in tasks
    ]
    return Table("", ["task", "score", "metric", "problems", *extra, *_USAGE.values()], rows)


def _by_task(comparison: Comparison) -> Table:
    tasks = comparison.tasks
    rows = [[run.label, *(_score(task, run.label) for task in tasks)] for run in comparison.runs]
    return Table("", ["run", *(task.title for task in tasks)], rows)


def _score(task: TaskComparison, label: str) -> str:
    if label not in task.runs:
        return ""
    name = task.metric.name
    return interval(task.estimate(label, name), percent=task.is_share(name))


def _beside(task: TaskComparison) -> list[str]:
    """The metrics that belong beside the deciding one, such as a lenient reading."""
    others = (m for m in task.method.benchmark.secondary if m != task.metric and not m.paired)
    return [metric.name for metric in others if task.has(metric.name)]


def _value(task: TaskComparison, label: str, metric: str) -> str:
    if not task.has(metric):
        return ""
    return number(task.runs[label].total(metric), percent=task.is_share(metric))


def _refusals(comparison: Comparison, tasks: Sequence[TaskComparison]) -> Iterator[str]:
    counts = {
        run.label: sum(t.outcomes.get(run.label, {}).get("refused", 0) for t in tasks)
        for run in comparison.runs
    }
    if refused := [f"{count:,} in {label}" for label, count in counts.items() if count]:
        yield f"problems that the server refused count as wrong: {listed(refused)}"


def _left_out(comparison: Comparison) -> Iterator[str]:
    if comparison.overall.tasks:
        titles = {task.name: task.title for task in comparison.tasks}
        for why, names in grouped(comparison.overall.left_out).items():
            yield f"not in the overall score ({why}): {listed(map(titles.__getitem__, names), 4)}"
    elif comparison.tasks and len(comparison.runs) > 1:
        yield "there is no overall score: it takes an unassisted task that every run has"
