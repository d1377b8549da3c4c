"""The report and the curves of an output folder, from all that it holds."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lm_eval_tasks.errors import LogicError, excerpt
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.model.curve import curve_point
from lm_eval_tasks.reports.sections.race import compare_with_races
from lm_eval_tasks.runs.checkpoints import in_step_order, step_of, trainings
from lm_eval_tasks.runs.finding import labelled
from lm_eval_tasks.runs.race_record import RaceRecord
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.secrets import without_login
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
            self._check_conditions(stored, current)
            return compare_with_races(_runs(stored), notes=[*notes, *older])
        except LogicError as error:
            why = str(error)
        if not (own := {name: stored[name] for name in stored if name in current}):
            raise LogicError(why)
        left_out = [f"Left out: {', '.join(stored.keys() - own.keys())}. {why}."]
        return compare_with_races(
            _runs(own), intersect=True, notes=[*notes, *left_out * (len(own) < len(stored))]
        )

    def _check_conditions(self, stored: Mapping[str, Stored], current: Set[str]) -> None:
        """A trial with a small budget would lose to the same weights."""
        wanted = {t: own.conditions for n in current for t, own in stored[n].run.tasks.items()}
        for name in filter(self._has_other_options, stored.keys() - current):
            for task, own in stored[name].run.tasks.items():
                then, now = own.conditions, wanted.get(task, own.conditions)
                if odd := sorted(key for key in {*then, *now} if then.get(key) != now.get(key)):
                    raise LogicError(f"{task}: {name} was run with another {', '.join(odd)}")

    def _has_other_options(self, name: str) -> bool:
        source = Folder(self._output / name).source
        return source is not None and not self._entries.has_terms(source.terms)

    def log_curves(self) -> None:
        """A dropped checkpoint has no full score, so a race adds a curve on its first problems."""
        if not self._trackers:
            return
        stored = {n: own for n, own in self._stored().items() if not self._has_other_options(n)}
        race = RaceRecord.read(self._output)
        for prefix, step, name in self._places(stored):
            own = stored[name]
            point = {} if own.problems else self._point(own.run)
            if race and (entrant := race.entrants.get(name)) and entrant.scores:
                point = point | {f"overall_on_{race.stages[0]}": entrant.scores[0]}
            named = {f"{prefix}/{key}": value for key, value in point.items()}
            self._tell(lambda tracker: tracker.log(step, named))  # noqa: B023 (called at once)

    def _places(self, stored: Mapping[str, Stored]) -> Iterator[tuple[str, int, str]]:
        """Each result's curve and step, which must not depend on what has finished so far."""
        named = {entry.name: without_login(entry.checkpoint) for entry in self._entries}
        found = trainings({name: own.run.model for name, own in stored.items()} | named)
        first, *later = [*named] or [""]
        is_base = later and [name for name in named if step_of(named[name]) is None] == [first]
        for training, names in found.items():
            own = "/" + re.sub(r"[^\w./-]", "_", training.rstrip("*-_=")).strip("./")
            for step, name in ({0: first} | names if is_base else names).items():
                if name in stored:
                    yield "logic" + own * (len(found) > 1), step, name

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
