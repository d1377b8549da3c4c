"""Where runs of `zebralogic` stand among the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from lm_eval_tasks.data import leaderboard
from lm_eval_tasks.data.vendors import VENDORS
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import Block, Section, Table, interval, listed, number
from lm_eval_tasks.runs.exports import zeroeval
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.scorers.grades import as_share
from lm_eval_tasks.stats.intervals import Estimate
from lm_eval_tasks.stats.ranks import Rank, rank_by_problems, rank_by_totals

METRIC = "puzzle_acc"
NEIGHBOURS = 2
"""On each side."""
_CREDIT = "Published scores are ZeroEval's, greedy. They take no part in the verdict."


def check_available(runs: Sequence[Run]) -> None:
    """Before any slow work. It fetches the two files."""
    if not any(zeroeval.is_official(task) for run in runs for task in run.tasks.values()):
        raise LogicError(
            "--published needs a run of the task zebralogic, with its own puzzles and prompt"
        )
    leaderboard.solved_puzzles()


def sections(tasks: Sequence[TaskComparison]) -> Iterator[Section]:
    task = next(t for t in tasks if not t.parts and zeroeval.is_official(t.first.saved))
    scores = {label: score for label in task.runs if (score := task.estimate(label, METRIC))}
    published, ranks = _ranked(task, scores)
    extent = "all" if len(task.problems) == leaderboard.PUZZLES else "these"
    blocks: list[Block] = [_table(scores, published, ranks)]
    blocks.append(
        f"Ranks are among {len(published)} published runs and the one itself, on {extent} "
        f"{len(task.problems):,} puzzles [95% interval]. {_CREDIT}"
    )
    owners: dict[str, list[str]] = {}
    for label, run in task.runs.items():
        for departure in zeroeval.departures(run.saved):
            owners.setdefault(departure, []).append(label)
    blocks += [f"{listed(labels, 3)}: {departure}." for departure, labels in owners.items()]
    about = {"task": task.name, "problems": len(task.problems), "name": METRIC}
    yield Section(
        "published_ranks",
        "Among published runs",
        blocks,
        {
            label: {**rank._asdict(), "of": len(published) + 1}
            | {"neighbours": _neighbours(scores[label].value, published)}
            for label, rank in ranks.items()
        },
        [{"kind": "published_rank", "run": k, **about, **r._asdict()} for k, r in ranks.items()],
    )
    yield Section(
        "published",
        "All published runs",
        [Table("", ["model", METRIC], [[m, number(v)] for m, v in published.items()]), _CREDIT],
        {model: {"value": value} for model, value in published.items()},
        [{"kind": "published", "run": m, "value": v, **about} for m, v in published.items()],
        first_screen=False,
    )
    yield _vendors()


def _ranked(
    task: TaskComparison, scores: Mapping[str, Estimate]
) -> tuple[dict[str, float], dict[str, Rank]]:
    """The published scores, best first, and each run's rank among them."""
    if len(task.problems) == leaderboard.PUZZLES:
        totals = {m: round(float(r["Puzzle Acc"]) / 100, 6) for m, r in leaderboard.runs().items()}
        ranks = {label: rank_by_totals(own, [*totals.values()]) for label, own in scores.items()}
    else:
        solved = leaderboard.solved_puzzles()
        if unknown := task.problems.keys() - next(iter(solved.values())).keys():
            raise LogicError(f"--published: {min(unknown)} is not one of the official puzzles")
        columns = {m: [float(own[key]) for key in task.problems] for m, own in solved.items()}
        totals = {model: fmean(column) for model, column in columns.items()}
        ranks = {
            label: rank_by_problems(
                [as_share(score).value for score in task.column(label, METRIC)], columns.values()
            )
            for label in scores
        }
    return dict(sorted(totals.items(), key=lambda item: -item[1])), ranks


def _neighbours(score: float, published: Mapping[str, float]) -> list[str]:
    ahead = sum(value > score + 1e-9 for value in published.values())
    return list(published)[max(0, ahead - NEIGHBOURS) : ahead + NEIGHBOURS]


def _table(
    scores: Mapping[str, Estimate], published: Mapping[str, float], ranks: Mapping[str, Rank]
) -> Table:
    near = {model for own in scores.values() for model in _neighbours(own.value, published)}
    rows = [
        (own.value, [label, "this report", interval(own), "{} [{}, {}]".format(*ranks[label])])
        for label, own in scores.items()
    ]
    rows += [(v, [m, "published", number(v), ""]) for m, v in published.items() if m in near]
    ordered = [row for _, row in sorted(rows, key=lambda row: -round(row[0], 9))]
    ours = [at for at, row in enumerate(ordered) if row[3]]
    return Table("", ["model", "source", METRIC, "rank"], ordered, ours)


def _vendors() -> Section:
    blocks: list[Block] = [
        "Vendors measured these on all puzzles under their own protocols, and disagree on one "
        "model by up to 1.5 points. They count toward no rank."
    ]
    record, facts = [], []
    for source, protocol, scores in VENDORS:
        rows = [[model, f"{score:.1f}"] for model, score in scores.items()]
        blocks.append(Table(f"{source} ({protocol})", ["model", METRIC], rows))
        shares = {model: round(score / 100, 6) for model, score in scores.items()}
        record.append({"source": source, "protocol": protocol, "scores": shares})
        about = {"kind": "vendor", "name": METRIC, "text": f"{source} ({protocol})"}
        facts += [{**about, "run": model, "value": share} for model, share in shares.items()]
    return Section("vendors", "Vendors' figures", blocks, record, facts, first_screen=False)
