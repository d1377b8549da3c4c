"""Failed and changed problems as the page shows them, with their faults and replies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from lm_eval_tasks.benchmarks.base import MarkedGrid
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.accounting import with_ending
from lm_eval_tasks.methods.transcript import Transcript, Turn
from lm_eval_tasks.reports.model.task_comparison import TaskComparison, grouped
from lm_eval_tasks.reports.tables import counted, listed
from lm_eval_tasks.runs.saved import Sample
from lm_eval_tasks.scorers.replies import Reply

MAX_FAILURES = 100
MAX_TEXT = 4000
"""Of a reply or a follow-up prompt."""
REGRESSED, FIXED = "regressed", "fixed"
_MAX_CELL = 60
_NARROW_GRID = 4
_ENDINGS = {"length": "cut off at its token budget", "refused": "refused by the server"}


class Passage(NamedTuple):
    heading: str
    text: str
    folded: bool = False


@dataclass(frozen=True)
class Attempt:
    """One run's answer to a problem."""

    label: str
    outcome: str
    faults: str
    """In a few words, such as "2 cells wrong, clue 5 broken"."""
    departure: Sequence[str]
    """The first wrong step, and then the clues that it cites."""
    grid: MarkedGrid | None
    passages: Sequence[Passage]


@dataclass(frozen=True)
class Shown:
    id: str
    badge: str
    attempts: Sequence[Attempt]
    problem: Passage
    after: Sequence[Passage]


def failures(task: TaskComparison, label: str) -> Iterator[Shown]:
    """A fixed random sample that takes the kinds of failure in turn, so any prefix has them all."""
    grades = task.runs[label].grades
    kinds = grouped({key: grades[key].shown_outcome for key in _shuffled(grades)})
    kinds.pop("right", None)
    chosen = [key for key in chain(*zip_longest(*kinds.values())) if key][:MAX_FAILURES]
    samples = _samples(task, label, chosen)
    for key in chosen:
        attempt = _attempt(task, label, samples[key])
        yield _shown(task, key, attempt.outcome, [attempt])


def changed(task: TaskComparison, label: str) -> Iterator[Shown]:
    """Two regressions for each fix, so that any prefix has both."""
    assert task.baseline is not None
    fixed, regressed = map(_shuffled, task.changes[label])
    turns = zip_longest(regressed[::2], regressed[1::2], fixed)
    chosen = [key for key in chain(*turns) if key][:MAX_FAILURES]
    sides = {own: _samples(task, own, chosen) for own in (task.baseline, label)}
    for key in chosen:
        attempts = [_attempt(task, own, samples[key]) for own, samples in sides.items()]
        yield _shown(task, key, FIXED if key in fixed else REGRESSED, attempts)


def _shuffled(keys: Iterable[str]) -> list[str]:
    return Draws("failures").shuffled(sorted(keys))


def _samples(task: TaskComparison, label: str, keys: Sequence[str]) -> dict[str, Sample]:
    return {s.id: s for s in (task.runs[label].saved.samples() if keys else ()) if s.id in keys}


def _shown(task: TaskComparison, key: str, badge: str, attempts: Sequence[Attempt]) -> Shown:
    """The problem and its solution stand whole, or nobody could check them."""
    about, has_grid = task.descriptions[key], any(attempt.grid for attempt in attempts)
    after = []
    if not has_grid:
        after.append(Passage("Right answer", task.method.benchmark.target(task.problems[key])))
    if about.solution:
        after.append(Passage("Worked solution", about.solution, folded=True))
    return Shown(key, badge, attempts, Passage("Problem", about.statement, has_grid), after)


def _attempt(task: TaskComparison, label: str, sample: Sample) -> Attempt:
    problem, method = sample.problem, task.runs[label].saved.method
    graded = task.runs[label].grades[sample.id]
    transcript = method.transcript(
        problem, response := with_ending(sample.response, sample.endings)
    )
    passages = [
        p._replace(text=_clipped(p.text)) for p in _replies(transcript, sampled=method.samples > 1)
    ]
    grid, departure = None, []
    if graded.outcome != "right":
        grid = method.benchmark.mark(problem, transcript.final_text)
    if found := task.departures.get(label, {}).get(sample.id):
        departure = [
            f"It first contradicts step {found.number} of our solution: {found.text}",
            *found.clues,
        ]
    elif not grid and isinstance(
        missed := method.grade(problem, response).notes.get("first_missed_step"), dict
    ):
        number, steps, step = (missed.get(key) for key in ("number", "of", "step"))
        departure = [f"The first step of our proof that it lacks is {number} of {steps}: {step}"]
    faults = _faults(grid) if grid else ""
    return Attempt(
        label, graded.shown_outcome, faults, departure, grid and _in_view(grid), passages
    )


def _faults(grid: MarkedGrid) -> str:
    wrong = sum(gold is not None for row in grid.rows for _, gold in row)
    broken = [str(number) for number, (_, breaks) in enumerate(grid.clues, 1) if breaks]
    clues = f", clue{'s' * (len(broken) > 1)} {listed(broken, 6)} broken" if broken else ""
    return f"{counted(wrong, 'cell')} wrong{clues}"


def _in_view(grid: MarkedGrid) -> MarkedGrid:
    """In a wide grid, the columns with a wrong cell come first."""
    columns = list(range(len(grid.header)))
    if len(columns) > _NARROW_GRID:
        columns[1:] = sorted(
            columns[1:], key=lambda at: all(row[at][1] is None for row in grid.rows)
        )
    rows = [[(_clipped(row[at][0], _MAX_CELL), row[at][1]) for at in columns] for row in grid.rows]
    return MarkedGrid([grid.header[at] for at in columns], rows, grid.clues)


def _replies(transcript: Transcript, *, sampled: bool) -> Iterator[Passage]:
    if sampled and transcript.turns:
        reply = transcript.turns[at := transcript.final or 0].reply
        chosen = "" if transcript.final is None else ", which was chosen"
        yield Passage(f"Sample {at + 1} of {len(transcript.turns)}{chosen}{_ending(reply)}", reply)
    else:
        yield from (passage for turn in transcript.turns for passage in _turn(turn))
    yield from (Passage(key.capitalize(), _plain(note)) for key, note in transcript.notes.items())


def _turn(turn: Turn) -> Iterator[Passage]:
    name = str(turn.step).capitalize()
    if turn.prompt:
        yield Passage(f"{name}, prompt", str(turn.prompt), folded=True)
    yield Passage(f"{name}, reply{_ending(turn.reply)}", turn.reply)
    # A note that only repeats a part of the reply, as its program does, would double its room.
    notes = {
        key: note
        for key, note in turn.notes.items()
        if note is not None and not (len(text := str(note)) > _MAX_CELL and text in turn.reply)
    }
    if notes:
        yield Passage(f"{name}, notes", _plain(notes))


def _ending(reply: Reply) -> str:
    tokens = None if reply.tokens is None else counted(reply.tokens, "token")
    facts = ", ".join(filter(None, [tokens, _ENDINGS.get(reply.finish)]))
    return f" ({facts})" if facts else ""


def _plain(note: object) -> str:
    if isinstance(note, dict):
        return "\n".join(f"{key}: {_plain(value)}" for key, value in note.items())
    if isinstance(note, list):
        return "\n\n".join(map(_plain, note))
    return f"{note:.3f}" if isinstance(note, float) else str(note)


def _clipped(text: str, length: int = MAX_TEXT) -> str:
    if len(text) <= length:
        return text
    start, end = text[: length // 3], text[length // 3 - length :]
    return f"{start}\n[… {len(text) - length:,} characters left out …]\n{end}"
