"""The races that saved runs took part in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lm_eval_tasks.runs.markers import FinishedMarker
from lm_eval_tasks.runs.race_record import RaceRecord
from lm_eval_tasks.runs.saved import Run


class Result(NamedTuple):
    label: str
    scores: Sequence[float]
    """On each stage that it reached."""
    answered: int
    dropped_by: str | None
    failed: bool


@dataclass(frozen=True)
class SavedRace:
    folder: Path
    tasks: Sequence[str]
    stages: Sequence[int]
    ended: bool
    results: Mapping[str, Result]
    """By label."""

    @property
    def reached(self) -> int:
        """How many stages have been decided."""
        return max(len(result.scores) for result in self.results.values())

    @property
    def left(self) -> list[str]:
        return [r.label for r in self.results.values() if not (r.dropped_by or r.failed)]

    @property
    def behind(self) -> list[Result]:
        """Those short of the last stage that two reached; none if a sweep has finished them all."""
        if {result.answered for result in self.results.values()} <= {0, self.stages[-1]}:
            return []
        shared = sorted(len(result.scores) for result in self.results.values())[-2:]
        return [r for r in self.results.values() if len(r.scores) < (shared[0] or shared[-1])]

    @property
    def answered(self) -> int:
        return sum(result.answered for result in self.results.values())

    @property
    def full_sweep(self) -> int:
        """What a failed checkpoint did not answer was not saved."""
        return sum(r.answered if r.failed else self.stages[-1] for r in self.results.values())

    @property
    def saved(self) -> float:
        return 1 - self.answered / self.full_sweep if self.full_sweep else 0.0


def races_among(runs: Sequence[Run]) -> Iterator[SavedRace]:
    """Those whose checkpoints are all among the runs. A choice of some is compared as it is."""
    labels = {run.files[0].absolute().parent: run.label for run in runs}
    for folder in dict.fromkeys(place.parent for place in labels):
        if (record := RaceRecord.read(folder)) and (race := _race(folder, record, labels)):
            yield race


def _race(folder: Path, record: RaceRecord, labels: Mapping[Path, str]) -> SavedRace | None:
    answered = {}
    for name, entrant in record.entrants.items():
        marker = FinishedMarker.read(folder / name)
        if marker and marker.fingerprint == entrant.fingerprint:
            if folder / name not in labels and not entrant.failed:
                return None
            answered[name] = marker.problems or record.stages[-1]
        elif marker and entrant.scores:  # replaced by a run with other options
            return None

    def label(name: str) -> str:
        return labels.get(folder / name, name)

    results = [
        Result(
            label(name),
            entrant.scores,
            answered.get(name, 0),
            entrant.dropped_by and label(entrant.dropped_by),
            entrant.failed,
        )
        for name, entrant in record.entrants.items()
        if name in answered or not entrant.scores  # or its folder was deleted
    ]
    by_label = {result.label: result for result in results}
    return (
        SavedRace(folder, record.tasks, record.stages, record.ended, by_label) if answered else None
    )
