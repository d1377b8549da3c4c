"""A checkpoint's folder in a sweep: its results, its log, and what they were made from."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.assignment import WORK
from lm_eval_tasks.runs.finding import runs_at
from lm_eval_tasks.runs.jsonfiles import read_json, shaped
from lm_eval_tasks.runs.markers import FinishedMarker
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.sweeps.checkpoints import location
from lm_eval_tasks.textfiles import writing

ASIDE = ".attempts"
_RESULTS = ("results_*.json", "samples_*.jsonl")


class Source(BaseModel):
    checkpoint: str
    """As it was first named, less any key."""
    location: str
    terms: str = ""
    """Of the sweep that made the results."""
    stats: dict[str, tuple[int, int, int]] = {}
    """Of the model's files then."""


@dataclass(frozen=True)
class Stored:
    """A complete run."""

    run: Run
    problems: int | None
    """The size of a race's stage; None for all the problems."""
    refused: bool
    """Whether the server refused any of its requests."""


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def log(self) -> Path:
        return self.path / "lm_eval.log"

    @property
    def work(self) -> Path:
        return self.path / WORK

    @property
    def draft(self) -> Path:
        """Where `lm_eval` writes. An earlier result stays until the new one is complete."""
        return self.work / "new"

    @property
    def marker(self) -> FinishedMarker | None:
        return FinishedMarker.read(self.path)

    @property
    def is_a_sweeps(self) -> bool:
        return self.work.is_dir() or self.marker is not None

    @property
    def source(self) -> Source | None:
        path = self.work / "source.json"
        return shaped(Source, read_json(path), str(path)) if path.is_file() else None

    def claim(self, checkpoint: str) -> Source:
        """Note whose it is, unless that is known."""
        source = Source(
            checkpoint=without_login(checkpoint), location=without_login(location(checkpoint))
        )
        if not (self.source or self.marker):
            self.work.mkdir(parents=True, exist_ok=True)
            self.record(source)
        return source

    def record(self, source: Source) -> None:
        with writing(self.work / "source.json") as file:
            print(source.model_dump_json(indent=2), file=file)

    def stored(self) -> Stored | None:
        """None if it has no result, or a damaged one. The journal still has the replies then."""
        try:
            return whole_run(self.path, marker.problems) if (marker := self.marker) else None
        except LogicError:
            return None

    def install(self, marker: FinishedMarker, source: Source) -> None:
        """Make the draft the result. Whenever this is cut short, the folder has no marker."""
        earlier = self.marker
        FinishedMarker.remove(self.path)
        old = [file for pattern in _RESULTS for file in self.path.glob(pattern)]
        if earlier and marker.covers(earlier):  # the new run holds all that it held
            for file in old:
                file.unlink()
        elif old:
            (aside := self.path.parent / ASIDE).mkdir(exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix=f"{self.name}-", dir=aside))
            for file in old:
                file.rename(kept / file.name)
        for pattern in reversed(_RESULTS):
            for file in self.draft.glob(pattern):
                file.rename(self.path / file.name)
        self.record(source)
        marker.write(self.path)
        shutil.rmtree(self.draft)


def whole_run(path: Path, problems: int | None) -> Stored:
    run, *others = runs_at(path)
    if others:
        raise LogicError(f"{path} holds several runs")
    finishes = {
        ending["finish"]
        for task in run.tasks.values()
        for sample in task.samples()
        for ending in sample.endings
    }
    return Stored(run, problems, "refused" in finishes)
