"""Failed problems as the page shows them: the grid with its faults, or the transcript."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from lm_eval_tasks.benchmarks.grids import GridBenchmark, attributes_of
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.transcript import Turn
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.zebra import broken_clues, gold_grid
from lm_eval_tasks.solvers.zebra import cached_puzzle

MAX_FAILURES = 100
MAX_TEXT = 4000
_MAX_CELL = 60


class Passage(NamedTuple):
    heading: str
    text: str
    folded: bool = False


class MarkedGrid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str | None]]]
    """Each cell as given, and the right value if that is another."""
    clues: Sequence[tuple[str, bool]]
    """Each clue, and whether the grid breaks it."""


@dataclass(frozen=True)
class Failure:
    id: str
    outcome: str
    grid: MarkedGrid | None
    passages: Sequence[Passage]


def failures(run: GradedTask) -> list[Failure]:
    """A fixed random sample that takes the kinds of failure in turn, so any prefix has them all."""
    kinds: dict[str, list[str]] = {}
    for key in Draws("failures").shuffled(sorted(run.grades)):
        if (outcome := run.grades[key].outcome) != "right":
            kinds.setdefault(outcome, []).append(key)
    chosen = [key for key in chain(*zip_longest(*kinds.values())) if key][:MAX_FAILURES]
    found = {
        sample.id: _failure(run.saved, sample, run.grades[sample.id].outcome)
        for sample in (run.saved.samples() if chosen else ())
        if sample.id in chosen
    }
    return [found[key] for key in chosen]


def _failure(task: SavedTask, sample: Sample, outcome: str) -> Failure:
    problem, benchmark = sample.problem, task.method.benchmark
    answer, replies = _replies(task, sample)
    grid = _marked(benchmark, problem, answer) if isinstance(benchmark, GridBenchmark) else None
    passages = [
        Passage("Problem", benchmark.describe(problem).statement, folded=grid is not None),
        *replies,
    ]
    if grid is None:
        passages.append(Passage("Right answer", benchmark.target(problem)))
    if trace := problem.get("reasoning_trace"):
        passages.append(Passage("Worked solution", trace, folded=True))
    return Failure(sample.id, outcome, grid, [p._replace(text=_clipped(p.text)) for p in passages])


def _replies(task: SavedTask, sample: Sample) -> tuple[str, list[Passage]]:
    """The reply that was graded, and what to show of the response."""
    transcript = task.method.transcript(sample.problem, sample.response)
    turns, at = transcript.turns, transcript.final or 0
    if task.method.samples > 1:
        heading = f"Sample {at + 1} of {len(turns)}, which the vote chose"
        return turns[at].reply, [Passage(heading, turns[at].reply)]
    passages = [passage for turn in turns for passage in _turn(turn)]
    passages += [Passage(key.capitalize(), _plain(note)) for key, note in transcript.notes.items()]
    return transcript.final_text, passages


def _plain(note: object) -> str:
    if not isinstance(note, dict):
        return str(note)
    return "\n".join(
        f"{k}: {v:.3f}" if isinstance(v, float) else f"{k}: {v}" for k, v in note.items()
    )


def _turn(turn: Turn) -> Iterator[Passage]:
    name, notes = turn.step.capitalize(), turn.notes
    name = f"Round {notes['round']}: {name.lower()}" if "round" in notes else name
    if turn.prompt:
        yield Passage(f"{name}, prompt", turn.prompt, folded=True)
    yield Passage(f"{name}, reply", turn.reply)
    if "message" in notes:
        yield Passage(f"{name}, solver{'' if notes['kept'] else ' (set aside)'}", notes["message"])


def _marked(benchmark: GridBenchmark, problem: Problem, reply: str) -> MarkedGrid | None:
    if (grid := benchmark.read(problem, reply)) is None:
        return None
    puzzle, attributes = cached_puzzle(problem["puzzle"]), attributes_of(problem)
    broken = broken_clues(puzzle, attributes, grid)
    rows = [
        [
            (_clipped(given or "(blank)", _MAX_CELL), None if given == gold else gold)
            for given, gold in zip(*pair, strict=True)
        ]
        for pair in zip(grid, gold_grid(problem), strict=True)
    ]
    clues = [(line, at in broken) for at, line in enumerate(puzzle.clue_lines)]
    return MarkedGrid(attributes, rows, clues)


def _clipped(text: str, length: int = MAX_TEXT) -> str:
    if len(text) <= length:
        return text
    start, end = text[: length // 3], text[length // 3 - length :]
    return f"{start}\n[… {len(text) - length:,} characters left out …]\n{end}"
