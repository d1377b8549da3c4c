"""From saved runs to everything that a report says of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations

from lm_eval_tasks.benchmarks.zebra.base import BUDGET
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.frontier import FRONTIER_METRICS
from lm_eval_tasks.progress import progress
from lm_eval_tasks.reports.model import comparable
from lm_eval_tasks.reports.model.overall import Overall, overall_of
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.sections import leaderboard
from lm_eval_tasks.reports.sections.fallacies import fallacies_section
from lm_eval_tasks.reports.sections.frontiers import Frontiers, frontier_sections
from lm_eval_tasks.reports.sections.methods import methods_section
from lm_eval_tasks.reports.sections.twins import twins_section
from lm_eval_tasks.reports.tables import Section, interval, listed
from lm_eval_tasks.runs.exports.zeroeval import is_official
from lm_eval_tasks.runs.finding import labelled, merge
from lm_eval_tasks.runs.grading import GradedTask, grade_tasks
from lm_eval_tasks.runs.groups import groups_of, key_in_group
from lm_eval_tasks.runs.reward_model import RewardModel
from lm_eval_tasks.runs.saved import Run, SavedTask
from lm_eval_tasks.runs.seeds import is_repeat


@dataclass(frozen=True)
class Comparison:
    runs: Sequence[Run]
    tasks: Sequence[TaskComparison]
    """Groups first."""
    overall: Overall
    sections: Sequence[Section]
    notes: Sequence[str]

    @property
    def entrants(self) -> int:
        """How many runs raced; 0 if none did."""
        return sum(section.entrants for section in self.sections)


def compare(
    runs: Sequence[Run],
    *,
    metric: str | None = None,
    intersect: bool = False,
    reward: RewardModel | None = None,
    notes: Sequence[str] = (),
    sections: Sequence[Section] = (),
    baseline: str | None = None,
    published: bool = False,
) -> Comparison:
    names = sorted({name for run in runs for name in run.tasks})
    if len(runs) > 1 and len(names) == sum(len(run.tasks) for run in runs):
        runs = [_one_model(runs)]
    saved = {name: {r.label: r.tasks[name] for r in runs if name in r.tasks} for name in names}
    for name, tasks in saved.items():  # before the slow part
        comparable.check_terms(name, tasks)
    labels = [run.label for run in runs]
    if baseline is not None and baseline not in labels:
        raise LogicError(f"--baseline: no run has the label {baseline}; they are {listed(labels)}")
    if published:
        leaderboard.check_available(runs)
    adaptive = [name for name in names if any(t.method.adaptive for t in saved[name].values())]
    searched = [_searched(name, saved[name]) for name in adaptive]
    compared = [
        _compare(name, saved[name], labels, intersect, reward)
        for name in progress([name for name in names if name not in adaptive], "grading tasks")
    ]
    fitted = [Frontiers(task.name, task.runs) for task in compared]
    compared = [*_groups(compared, runs), *compared]

    metrics = dict.fromkeys(m.name for task in compared for m in task.metrics)
    metrics |= dict.fromkeys(FRONTIER_METRICS[:1] if searched else ())
    if metric and metric not in metrics:
        raise LogicError(f"no task has the metric {metric}; they have {', '.join(metrics)}")
    verdicts = sum(len(task.runs) > 1 for task in compared)
    compared = [replace(task, wanted_metric=metric, verdicts=verdicts) for task in compared]
    if baseline is None:  # of the two leaders, the one that was named first or trained less
        leaders = list(overall_of(compared, labels).scores or labels)[:2]
        baseline, *rivals = sorted(leaders, key=labels.index)
    else:
        rivals = [label for label in labels if label != baseline]
    compared = [replace(task, baseline=baseline, rivals=rivals) for task in compared]
    return Comparison(
        runs,
        compared,
        overall_of(compared, labels),
        [
            *sections,
            *(leaderboard.sections(compared) if published else ()),
            *frontier_sections(searched, fitted),
            *filter(None, [fallacies_section(compared, runs), twins_section(compared)]),
            *filter(None, [methods_section(compared, labels)]),
        ],
        [*notes, *_at_the_leaderboards_budget(compared), *_report_notes(runs, reward)],
    )


def _one_model(runs: Sequence[Run]) -> Run:
    """Runs with no task in common make sense only as one model's methods."""
    if len({run.model for run in runs}) > 1:
        held = "; ".join(f"{run.label} has {', '.join(run.tasks)}" for run in runs)
        raise LogicError(f"the runs have no task in common: {held}")
    return labelled([replace(reduce(merge, runs), label="")])[0]


def _compare(
    name: str,
    tasks: Mapping[str, SavedTask],
    labels: Sequence[str],
    intersect: bool,
    reward: RewardModel | None,
) -> TaskComparison:
    graded, problems = grade_tasks(list(tasks.values()), reward)
    runs = dict(zip(tasks, graded, strict=True))
    shared = comparable.shared_problems(name, runs, intersect=intersect)
    flags = list(_run_notes(runs))
    if len(shared) < len(problems):
        flags.append(f"only the {len(shared):,} problems that all runs share are scored")
    if absent := [label for label in labels if label not in runs]:
        flags.append(f"not run by {', '.join(absent)}")
    problems = {key: problems[key] for key in shared}
    for run in graded:
        run.grades = {key: run.grades[key] for key in shared}
    flags = [
        *comparable.condition_flags(runs),
        *flags,
        *comparable.prompt_flags(name, runs, problems),
    ]
    describe = graded[0].saved.method.benchmark.describe
    return TaskComparison(
        name, runs, problems, {k: describe(p) for k, p in problems.items()}, flags
    )


def _searched(name: str, tasks: Mapping[str, SavedTask]) -> Frontiers:
    runs = {label: grade_tasks([task])[0][0] for label, task in tasks.items()}
    flags = comparable.condition_flags(runs, same_problems=False)
    return Frontiers(name, runs, [*flags, *_run_notes(runs)])


def _run_notes(runs: Mapping[str, GradedTask]) -> Iterator[str]:
    owners: dict[str, list[str]] = {}
    for label, run in runs.items():
        for note in dict.fromkeys(run.notes()):
            owners.setdefault(note, []).append(label)
    for note, labels in owners.items():
        yield note if len(labels) == len(runs) else type(note)(f"{', '.join(labels)}: {note}")


def _groups(tasks: Sequence[TaskComparison], runs: Sequence[Run]) -> Iterator[TaskComparison]:
    """A group that any run names, for every run that has its tasks."""
    named = {task.name: task for task in tasks}
    for name in dict.fromkeys(name for run in runs for name in run.groups):
        versions = [run.groups[name] for run in runs if name in run.groups]
        group = replace(versions[0], by_size=all(version.by_size for version in versions))
        joined = {}
        for run in runs:
            own = {task.name: task.runs[run.label] for task in tasks if run.label in task.runs}
            if whole := groups_of({name: group}, own):
                joined[run.label] = whole[name]
        if joined:
            parts = [named[task] for task in group.tasks]
            keys = {key_in_group(p.name, key): (p, key) for p in parts for key in p.problems}
            yield TaskComparison(
                name,
                joined,
                {new: part.problems[key] for new, (part, key) in keys.items()},
                {new: part.descriptions[key] for new, (part, key) in keys.items()},
                ["see the flags of its tasks"] if any(part.flags for part in parts) else [],
                len(parts),
            )


def _at_the_leaderboards_budget(tasks: Sequence[TaskComparison]) -> Iterator[str]:
    for task in tasks:
        curves = task.by_budget if is_official(task.first.saved) else {}
        if longer := [
            f"{label} {interval(curve[BUDGET])}"
            for label, curve in curves.items()
            if max(curve) > BUDGET
        ]:
            yield f"{task.name} within the leaderboard's {BUDGET:,} tokens: {listed(longer, 4)}."


def _report_notes(runs: Sequence[Run], reward: RewardModel | None) -> Iterator[str]:
    if reward:
        yield from (f"The reward model is {reward.name}.", *reward.notes())
    adaptive = sorted({n for run in runs for n, t in run.tasks.items() if t.method.adaptive})
    if adaptive and any(name not in adaptive for run in runs for name in run.tasks):
        yield f"In no overall score, as each run gets its own problems: {listed(adaptive)}."
    if foreign := sorted({name for run in runs for name in run.foreign}):
        yield f"Left out, as they are not tasks of lm-eval-logic: {', '.join(foreign)}."
    seeds = {run.label: 1 + len(next(iter(run.tasks.values())).repeats) for run in runs}
    if averaged := [f"{label} ({count})" for label, count in seeds.items() if count > 1]:
        yield f"Averaged over sampling seeds: {listed(averaged)}. Outcomes count every seed."
    unnamed = [replace(run, label="") for run in runs]
    if alike := sorted({a.model for a, b in combinations(unnamed, 2) if is_repeat(a, b)}):
        yield f"Runs of {listed(alike)} differ only in their seed: --average-seeds averages them."
