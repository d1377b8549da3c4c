"""The report and the curves of an output folder, from all that it holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lm_eval_tasks.errors import LogicError, excerpt
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.curve import curve_point
from lm_eval_tasks.reports.sections.race import compare_with_races
from lm_eval_tasks.runs.checkpoints import in_step_order, total_steps
from lm_eval_tasks.runs.finding import labelled
from lm_eval_tasks.runs.race_record import RaceRecord
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.sweeps.entries import Entries
from lm_eval_tasks.sweeps.folder import Folder, Stored
from lm_eval_tasks.sweeps.trackers import TRACKERS, Tracker


class Results:
    def __init__(self, output: Path, entries: Entries, say: Callable[[str], None]) -> None:
        self._output, self._entries, self._say = output, entries, say
        self._trackers: dict[str, Tracker] = {}
        self._points: dict[Path, dict[str, float]] = {}
        self._unnamed: dict[str, Stored | None] = {}

    @contextmanager
    def tracking(self, names: Sequence[str], wandb_args: Mapping[str, Any]) -> Iterator[None]:
        try:
            for name in names:
                try:
                    self._trackers[name] = TRACKERS[name](self._output, wandb_args)
                except Exception as error:  # noqa: BLE001 (each library has its own)
                    raise LogicError(f"--report-to {name}: {excerpt(str(error))}") from None
            yield
        finally:
            self._tell(lambda tracker: tracker.close())

    def comparison(self, notes: Sequence[str]) -> Comparison | None:
        """Runs with other options are left out only if they cannot be compared."""
        stored, current = self._stored(), {e.name for e in self._entries if e.stored}
        if not stored:
            return None
        stale = [e.name for e in self._entries if e.name in stored and e.name not in current]
        older = [f"The row of {name} is of an earlier run of it." for name in stale]
        try:
            return compare_with_races(_runs(stored), notes=[*notes, *older])
        except LogicError as error:
            why = str(error)
        if not (own := {name: stored[name] for name in stored if name in current}):
            raise LogicError(why)
        left_out = [f"Left out: {', '.join(stored.keys() - own.keys())}. {why}."]
        return compare_with_races(
            _runs(own), intersect=True, notes=[*notes, *left_out * (len(own) < len(stored))]
        )

    def log_curves(self) -> None:
        """A dropped checkpoint has no full score, so a race adds a curve on its first problems."""
        if not self._trackers:
            return
        stored = {
            name: own
            for name, own in self._stored().items()
            if (source := Folder(self._output / name).source) is None
            or self._entries.has_terms(source.terms)
        }
        race = RaceRecord.read(self._output)
        for (name, own), step in zip(stored.items(), _steps(stored), strict=True):
            point = {} if own.problems else self._point(own.run)
            if race and (entrant := race.entrants.get(name)) and entrant.scores:
                point = point | {f"overall_on_{race.stages[0]}": entrant.scores[0]}
            if step is not None:
                named = {f"logic/{key}": value for key, value in point.items()}
                self._tell(lambda tracker: tracker.log(step, named))  # noqa: B023 (called at once)

    def _point(self, run: Run) -> dict[str, float]:
        if run.files[0] not in self._points:
            self._points[run.files[0]] = curve_point(run)
        return self._points[run.files[0]]

    def _stored(self) -> dict[str, Stored]:
        """By the names of the folders, in step order."""
        known = {entry.name: entry.stored for entry in self._entries}
        for folder in map(Folder, sorted(self._output.glob("*"))):
            if not known.get(folder.name) and folder.marker:
                if folder.name not in self._unnamed:
                    self._unnamed[folder.name] = folder.stored()
                known[folder.name] = self._unnamed[folder.name]
        found = [(name, own) for name, own in known.items() if own]
        return dict(in_step_order(found, lambda item: item[1].run.model))

    def _tell(self, call: Callable[[Tracker], None]) -> None:
        """A tracker that is down must not cost the sweep. The next call logs what it missed."""
        for name, tracker in self._trackers.items():
            try:
                call(tracker)
            except Exception as error:  # noqa: BLE001 (each library has its own)
                self._say(f"--report-to {name} failed: {excerpt(str(error))}")


def _runs(stored: Mapping[str, Stored]) -> list[Run]:
    return labelled([own.run for own in stored.values()])


def _steps(stored: Mapping[str, Stored]) -> list[int | None]:
    """A single model without a step that comes first, as a base model does, stands at step 0."""
    steps = total_steps([own.run.model for own in stored.values()])
    if steps.count(None) == 1 and steps[0] is None and 0 not in steps:
        return [0, *steps[1:]]
    return steps
