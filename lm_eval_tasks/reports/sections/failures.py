"""Failed problems as the page shows them: the grid with its faults, or the transcript."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from lm_eval_tasks.benchmarks.base import MarkedGrid
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.methods.accounting import with_ending
from lm_eval_tasks.methods.transcript import Transcript, Turn
from lm_eval_tasks.reports.model.task_comparison import TaskComparison
from lm_eval_tasks.reports.tables import counted
from lm_eval_tasks.runs.saved import Sample, SavedTask
from lm_eval_tasks.scorers.replies import Reply

MAX_FAILURES = 100
MAX_TEXT = 4000
_MAX_CELL = 60
_ENDINGS = {"length": "cut off at its token budget", "refused": "refused by the server"}


class Passage(NamedTuple):
    heading: str
    text: str
    folded: bool = False


@dataclass(frozen=True)
class Failure:
    id: str
    outcome: str
    grid: MarkedGrid | None
    passages: Sequence[Passage]


def failures(task: TaskComparison, label: str) -> Iterator[Failure]:
    """A fixed random sample that takes the kinds of failure in turn, so any prefix has them all."""
    run = task.runs[label]
    kinds: dict[str, list[str]] = {}
    for key in Draws("failures").shuffled(sorted(run.grades)):
        if (outcome := run.grades[key].outcome) != "right":
            kinds.setdefault(outcome, []).append(key)
    chosen = [key for key in chain(*zip_longest(*kinds.values())) if key][:MAX_FAILURES]
    found = {s.id: s for s in (run.saved.samples() if chosen else ()) if s.id in chosen}
    return (_failure(task, run.saved, found[key], run.grades[key].outcome) for key in chosen)


def _failure(task: TaskComparison, saved: SavedTask, sample: Sample, outcome: str) -> Failure:
    problem, method, about = sample.problem, saved.method, task.descriptions[sample.id]
    transcript = method.transcript(problem, with_ending(sample.response, sample.endings))
    grid = method.benchmark.mark(problem, transcript.final_text)
    passages = [
        Passage("Problem", about.statement, folded=grid is not None),
        *_replies(transcript, sampled=method.samples > 1),
    ]
    if grid is None:
        passages.append(Passage("Right answer", method.benchmark.target(problem)))
    else:
        rows = [[(_clipped(given, _MAX_CELL), gold) for given, gold in row] for row in grid.rows]
        grid = grid._replace(rows=rows)
    if about.solution:
        passages.append(Passage("Worked solution", about.solution, folded=True))
    return Failure(sample.id, outcome, grid, [p._replace(text=_clipped(p.text)) for p in passages])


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
