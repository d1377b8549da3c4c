"""Read a result file of ZeroEval, the program behind the ZebraLogic leaderboard."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.transcript import write_transcript
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.runs.jsonfiles import shaped
from lm_eval_tasks.runs.saved import Run, Sample, SavedTask
from lm_eval_tasks.scorers.thinking import TAG
from lm_eval_tasks.secrets import without_login, without_secrets
from lm_eval_tasks.settings import Settings


class _Entry(BaseModel):
    id: str = Field(validation_alias=AliasChoices("id", "session_id"))
    output: Annotated[list[str | None], Field(min_length=1)]
    puzzle: str | None = None
    chat_history: list[str] = []
    generator: str | None = None
    configs: dict[str, Any] = {}


def read_zeroeval(path: Path, content: Sequence[object]) -> Run:
    """One output a puzzle is the task `zebralogic`, and several are `zebralogic_bon`."""
    entries = [shaped(_Entry, item, f"{path}, entry {at}") for at, item in enumerate(content, 1)]
    if not entries:
        raise LogicError(f"{path} has no entries")
    counts = sorted({len(entry.output) for entry in entries})
    if len(counts) > 1:
        raise LogicError(f"{path} has from {counts[0]} to {counts[-1]} outputs for a puzzle")
    if len({entry.generator for entry in entries}) > 1:
        raise LogicError(f"{path} holds several runs: its entries name different generators")
    many = {"samples": counts[0]} if counts[0] > 1 else {}
    recipe = {"benchmark": "zebralogic", "method": "best_of_n" if many else "single_turn"}
    method = build_method(recipe, Settings.read(many))
    official = {problem["id"]: problem for problem in method.benchmark.problems()}
    samples = list(_samples(path, entries, official))

    configs = without_secrets(entries[0].configs)
    engine = str(configs.pop("engine", "unknown"))
    decoding = {
        "max_gen_toks" if key == "max_tokens" else key: value
        for key, value in configs.items()
        if value is not None
    }
    notes = []
    if tagged := sum(bool(TAG.search(sample.response)) for sample in samples):
        notes.append(f"{tagged} outputs hold thinking, which the leaderboard reads and we do not")
    task = SavedTask(
        name="zebralogic_bon" if many else "zebralogic",
        path=path,
        recipe=recipe,
        method=method,
        samples=lambda: iter(samples),
        terms={"recipe": recipe},
        conditions=decoding | many,
        available=len(official),
        notes=notes,
    )
    model = without_login(entries[0].generator or path.stem)
    return Run(model, engine, [path], {task.name: task})


def _samples(
    path: Path, entries: Sequence[_Entry], official: dict[str, Problem]
) -> Iterator[Sample]:
    seen: dict[str, int] = {}
    for number, entry in enumerate(entries, 1):
        place, problem = f"{path}, entry {number}", official.get(entry.id)
        if problem is None:
            raise LogicError(f"{place}: {entry.id} is not an official ZebraLogic grid puzzle")
        if (first := seen.setdefault(entry.id, number)) != number:
            raise LogicError(f"{place}: the id {entry.id} is repeated from entry {first}")
        if len(entry.chat_history) > 1:
            raise LogicError(f"{place} has several turns, and only one-turn files can be read")
        prompt = entry.chat_history[0] if entry.chat_history else None
        words = " ".join(problem["puzzle"].split())
        if any(text and words not in " ".join(text.split()) for text in (entry.puzzle, prompt)):
            raise LogicError(f"{place} is misaligned: its puzzle is not the official {entry.id}")
        replies = [reply or "" for reply in entry.output]
        if len(replies) == 1:
            yield Sample(problem, replies[0], prompt)
        else:
            transcript = write_transcript(prompt=prompt or problem["puzzle"], samples=replies)
            yield Sample(problem, transcript, prompt)
