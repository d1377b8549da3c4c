"""Failed problems as the page shows them: the grid with its faults, or the transcript."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from lm_eval_tasks.benchmarks.grids import GridBenchmark, attributes_of
from lm_eval_tasks.benchmarks.zebralogic_mc import lettered_choices
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.logic_lm import LogicLM
from lm_eval_tasks.methods.single_turn import SingleTurn
from lm_eval_tasks.methods.transcript import read_transcript
from lm_eval_tasks.methods.verification import grid_of, standing_reply
from lm_eval_tasks.runs.grading import GradedTask
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.voting import majority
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
    grid = _marked(problem, answer) if isinstance(benchmark, GridBenchmark) else None
    passages = [Passage("Problem", _statement(problem), folded=grid is not None), *replies]
    if grid is None:
        passages.append(Passage("Right answer", benchmark.target(problem)))
    if trace := problem.get("reasoning_trace"):
        passages.append(Passage("Worked solution", trace, folded=True))
    return Failure(sample.id, outcome, grid, [p._replace(text=_clipped(p.text)) for p in passages])


def _replies(task: SavedTask, sample: Sample) -> tuple[str, list[Passage]]:
    """The reply that was graded, and what to show of the response."""
    if isinstance(task.method, SingleTurn):
        return sample.response, [Passage("Reply", sample.response)]
    transcript = read_transcript(sample.response)
    if replies := transcript.get("samples"):
        at = majority([grid_of(sample.problem, reply) for reply in replies]) or 0
        heading = f"Sample {at + 1} of {len(replies)}, which the vote chose"
        return replies[at], [Passage(heading, replies[at])]
    if not (turns := transcript.get("turns")):
        scores = transcript["loglikelihoods"].items()
        return "", [Passage("Log-likelihoods", "\n".join(f"{k}: {v:.3f}" for k, v in scores))]
    passages = [passage for at, turn in enumerate(turns, 1) for passage in _turn(at, turn)]
    if isinstance(task.method, LogicLM):
        return task.method.graded_reply(turns), passages
    return standing_reply(sample.problem, turns), passages


def _turn(number: int, turn: dict[str, Any]) -> Iterator[Passage]:
    name = turn.get("step", f"turn {number}").capitalize()
    name = f"Round {turn['round']}: {name.lower()}" if "round" in turn else name
    if turn["prompt"] is not None:
        yield Passage(f"{name}, prompt", turn["prompt"], folded=True)
    yield Passage(f"{name}, reply", turn["reply"])
    if "message" in turn:
        yield Passage(f"{name}, solver{'' if turn['kept'] else ' (set aside)'}", turn["message"])


def _statement(problem: Problem) -> str:
    parts = [problem.get(key) for key in ("puzzle", "context", "problem", "question")]
    choices = lettered_choices(problem) if "choices" in problem else []
    return "\n".join([*filter(None, parts), *problem.get("options", choices)])


def _marked(problem: Problem, reply: str) -> MarkedGrid | None:
    if (grid := grid_of(problem, reply)) is None:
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
