"""The checkpoints of a sweep, each with its folder and with what that already holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.checkpoints import in_step_order
from lm_eval_tasks.runs.race_record import RaceRecord
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.sweeps import layouts
from lm_eval_tasks.sweeps.checkpoints import is_local, location
from lm_eval_tasks.sweeps.folder import Folder, Source, Stored
from lm_eval_tasks.sweeps.sweep import EARLIER_RELEASES, Sweep
from lm_eval_tasks.weights import changed_files, is_weights_file


@dataclass(eq=False)
class Entry:
    checkpoint: str
    folder: Folder
    stored: Stored | None = None
    """Its result, if that is of these weights and options."""
    deleted: bool = False
    """Its weights are gone, as trainers delete old checkpoints."""
    running: bool = False
    tried: bool = False
    """In this call."""
    failure: str | None = None
    files: list[Path] = field(default_factory=list)
    """Those of the checkpoint when it was last looked at."""

    @property
    def is_gone(self) -> bool:
        """Whether it has been deleted since."""
        lost = [file.name for file in self.files if not file.exists()]
        is_lost = any(map(is_weights_file, lost)) or 0 < len(lost) == len(self.files)
        return is_lost and layouts.unfinished(self.checkpoint) is not None

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def can_run(self) -> bool:
        return not (self.running or self.failure or self.deleted)

    @property
    def is_sound(self) -> bool:
        """Whether it has a result. What a server refused is asked again, once in each call."""
        return self.stored is not None and (self.tried or not self.stored.refused)


class Entries:
    """In step order."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._all = sweep, list[Entry]()
        self.earlier_race: RaceRecord | None = None
        self.sources: dict[str, Source] = {}
        """Of the folders that were there at the start."""

    def read_folder(self) -> None:
        self.earlier_race = RaceRecord.read(self._sweep.output)
        self.sources = dict(self._sources())

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def add(self, checkpoint: str) -> Entry:
        """A checkpoint has one entry, by whichever path it is named."""
        place = location(checkpoint)
        for entry in self:
            if location(entry.checkpoint) == place:
                return entry
        self._sweep.check(checkpoint)
        name = re.sub(r"[^\w.=@-]", "__", without_login(checkpoint)).lstrip("._")
        for earlier, source in self.sources.items():
            if source.location == place and name not in self.sources:
                name = earlier
                # The journal knows it by that spelling.
                checkpoint = source.checkpoint if location(source.checkpoint) == place else place
        folder = Folder(self._sweep.output / name)
        if other := next((entry for entry in self if entry.name == name), None):
            both = " and ".join(map(without_login, (other.checkpoint, checkpoint)))
            raise LogicError(f"{both} would share the folder {folder.path}")
        if folder.path.exists() and any(folder.path.iterdir()) and not folder.is_a_sweeps:
            raise LogicError(f"{folder.path} was not made by a sweep: choose another --output")
        return self._append(Entry(checkpoint, folder))

    def add_earlier(self, name: str) -> None:
        """The checkpoint of a folder, if it has not been named."""
        if all(entry.name != name for entry in self):
            source = self.sources[name]
            moved = location(source.checkpoint) != source.location and is_local(source.location)
            checkpoint = source.location if moved else source.checkpoint
            self._append(Entry(checkpoint, Folder(self._sweep.output / name)))

    def has_terms(self, terms: str) -> bool:
        """Whether they are these options, in any release."""
        return terms in map(self._sweep.terms, (None, *EARLIER_RELEASES))

    def inspect(self, entry: Entry) -> None:
        """Find out what its folder holds that is still true."""
        entry.stored, entry.deleted = None, False
        entry.files = layouts.written_files(entry.checkpoint) if is_local(entry.checkpoint) else []
        if not (marker := entry.folder.marker):
            return
        try:
            fingerprint = self._sweep.fingerprint(entry.checkpoint).digest
        except (LogicError, OSError):  # it is reported if the checkpoint has to run
            fingerprint = None
        if fingerprint == marker.fingerprint:
            entry.stored = entry.folder.stored()
        elif (source := entry.folder.source or self.sources.get(entry.name)) and self._is_deleted(
            entry, source
        ):
            entry.deleted = True
            entry.stored = entry.folder.stored() if self.has_terms(source.terms) else None

    def _append(self, entry: Entry) -> Entry:
        self._all = in_step_order([*self._all, entry], lambda each: each.checkpoint)
        return entry

    def _is_deleted(self, entry: Entry, source: Source) -> bool:
        has_weights = any(is_weights_file(f.name) for f in layouts.written_files(entry.checkpoint))
        if not source.stats:  # release 0.2 noted only how many paths a checkpoint had
            entrant = self.earlier_race and self.earlier_race.entrants.get(entry.name)
            return bool(entrant and entrant.files and not has_weights)
        missing = [Path(path).name for path in source.stats if not Path(path).exists()]
        lost = len(missing) == len(source.stats) or any(map(is_weights_file, missing))
        is_whole = has_weights and not layouts.unfinished(entry.checkpoint)
        return lost and not is_whole and not changed_files(source.stats)

    def _sources(self) -> Iterator[tuple[str, Source]]:
        """Releases up to 0.2 wrote none, but their races and results name the checkpoint."""
        race = self.earlier_race
        for folder in map(Folder, sorted(self._sweep.output.glob("*"))):
            if not folder.is_a_sweeps:
                continue
            if source := folder.source:
                yield folder.name, source
            elif race and (entrant := race.entrants.get(folder.name)):
                named = entrant.checkpoint
                yield (
                    folder.name,
                    Source(checkpoint=named, location=location(named), terms=race.terms),
                )
            elif stored := folder.stored():
                named = stored.run.model
                yield folder.name, Source(checkpoint=named, location=location(named))
