"""A race in a report. Checkpoints stand side by side only on problems that all of them answered."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lm_eval_tasks.reports.model.comparison import Comparison, compare
from lm_eval_tasks.reports.tables import Block, Section, Table, counted, listed, number
from lm_eval_tasks.runs.checkpoints import trainings
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.runs.saved_race import Result, SavedRace, races_among
from lm_eval_tasks.stats.intervals import ALPHA, Estimate

if TYPE_CHECKING:
    from lm_eval_tasks.reports.figures.drawing import Picture


def compare_with_races(
    runs: Sequence[Run], *, intersect: bool = False, **options: Any
) -> Comparison:
    """As `compare`, but of a race it ranks the finalists, unless `intersect` asks for all."""
    races = list(races_among(runs))
    keys = ["race", *(f"race_{number}" for number in range(2, len(races) + 1))]
    sections = [
        _section(race, key, "Race" if len(races) == 1 else f"Race in {race.folder}")
        for race, key in zip(races, keys, strict=False)
    ]
    if not intersect:
        behind = {r.label for c in races for r in c.results.values() if r.answered < c.stages[-1]}
        if sum(run.label not in behind for run in runs) < 2:  # no two have all the problems
            behind = {result.label for race in races for result in race.behind}
        behind -= {options.get("baseline")}
        runs = [run for run in runs if run.label not in behind]
        # One that went further, before a better one joined, counts on the last stage's problems.
        intersect = any({run.label for run in runs} <= race.results.keys() for race in races)
    return compare(runs, intersect=intersect, sections=sections, **options)


def _section(race: SavedRace, key: str, title: str) -> Section:
    results = sorted(race.results.values(), key=_rank)
    sizes = race.stages[: race.reached]
    rows = [
        [
            result.label,
            *map(number, result.scores),
            *[""] * (len(sizes) - len(result.scores)),
            f"{result.answered:,}",
            _outcome(race, result),
        ]
        for result in results
    ]
    table = Table(
        "Overall score by the size of the stage. Only a column's scores are on the same problems.",
        ["run", *(f"{size:,}" for size in sizes), "answered", "outcome"],
        rows,
        [at for at, result in enumerate(results) if result.label in race.left],
    )
    record = {
        "tasks": race.tasks,
        "stages": race.stages,
        "ended": race.ended,
        "left": race.left,
        "answered": race.answered,
        "full_sweep": race.full_sweep,
        "saved": race.saved,
        "runs": {result.label: _record(race, result) for result in results},
    }
    blocks: list[Block] = [" ".join(_story(race)), table]
    facts = list(_facts(race, results))
    return Section(
        key, title, blocks, record, facts, lambda _: _pictures(race), entrants=len(results)
    )


def _pictures(race: SavedRace) -> Iterator["Picture"]:
    """For the checkpoints of one training."""
    from lm_eval_tasks.reports.figures import drawing  # only the page needs matplotlib

    found = trainings({label: label for label in race.results})
    if len(found) != 1 or len(labels := next(iter(found.values()))) < 2:
        return
    steps = {step: race.results[label] for step, label in labels.items()}
    lines = {
        f"on {size:,}": {
            step: Estimate(result.scores[at], None, None)
            for step, result in steps.items()
            if at < len(result.scores)
        }
        for at, size in reversed(list(enumerate(race.stages[: race.reached])))
    }
    if lines:
        axes = drawing.step_panel("overall score (%)")
        drawing.curves(axes, lines, drawing.styles_for(list(lines)))
        caption = (
            "A line joins scores on the same problems. Dropped checkpoints end on early lines."
        )
        yield drawing.picture(axes, "The race against training step", caption)


def _rank(result: Result) -> tuple[int, list[float]]:
    return -len(result.scores), [-score for score in result.scores[-1:]]


def _story(race: SavedRace) -> Iterator[str]:
    stages, dropped = len(race.stages), sum(bool(r.dropped_by) for r in race.results.values())
    if not race.ended:
        yield "The race is unfinished: run it again."
    elif stages == 1:
        yield "There are too few problems to drop any checkpoint early."
    elif race.left and race.reached == stages:
        yield f"{listed(race.left, 4)} answered all {race.stages[-1]:,} problems."
    elif race.left:  # release 0.2 stopped when one was left
        yield f"Only {race.left[0]} is left after stage {race.reached} of {stages}."
    if dropped:
        yield (
            f"{dropped} of {len(race.results)} were shown to be worse, and dropped. The risk that "
            f"the truly best checkpoint is among them is at most {ALPHA:.0%}."
        )
    yield (
        f"It took {counted(race.answered, 'answer')} of the {race.full_sweep:,} of a full sweep"
        + (f": {race.saved:.0%} saved." if race.ended else " so far.")
    )


def _outcome(race: SavedRace, result: Result) -> str:
    if result.dropped_by:
        return f"dropped after {_last_size(race, result):,}"
    if result.failed:
        return f"failed in stage {len(result.scores) + 1}"
    if len(result.scores) == len(race.stages):
        return "finished"
    return "left alone" if race.ended else "still in"


def _last_size(race: SavedRace, result: Result) -> int:
    return race.stages[len(result.scores) - 1]


def _record(race: SavedRace, result: Result) -> dict[str, Any]:
    return {
        "scores": result.scores,
        "answered": result.answered,
        "dropped_after": _last_size(race, result) if result.dropped_by else None,
        "dropped_by": result.dropped_by,
        "failed": result.failed,
    }


def _facts(race: SavedRace, results: Sequence[Result]) -> Iterator[dict[str, object]]:
    for result in results:
        for size, score in zip(race.stages, result.scores, strict=False):
            yield {"kind": "race_score", "run": result.label, "problems": size, "value": score}
        yield {
            "kind": "race_outcome",
            "run": result.label,
            "versus": result.dropped_by,
            "problems": result.answered,
            "text": _outcome(race, result),
        }
    yield {"kind": "race_saved", "problems": race.full_sweep - race.answered, "value": race.saved}
