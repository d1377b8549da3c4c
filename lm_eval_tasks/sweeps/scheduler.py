"""Keep every slot busy with the checkpoint that a plan wants next."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.assignment import RaceEntry
from lm_eval_tasks.sweeps.display import Display
from lm_eval_tasks.sweeps.entries import Entries, Entry
from lm_eval_tasks.sweeps.folder import Stored
from lm_eval_tasks.sweeps.layouts import written_files
from lm_eval_tasks.sweeps.slots import Slot
from lm_eval_tasks.sweeps.sweep import Sweep
from lm_eval_tasks.weights import changed_files

_TRIES = 3
"""For a checkpoint that is written again while it runs."""


class Plan:
    """A plain sweep: every checkpoint answers every problem. Its methods run under one lock."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self.entries = Entries(sweep)

    def enter(self, checkpoints: Sequence[str]) -> None:
        """The output folder must be ours alone by now."""
        self.entries.read_folder()
        for checkpoint in checkpoints:
            self.entries.add(checkpoint)

    def waiting(self) -> list[Entry]:
        return [e for e in self.entries if e.can_run and not self._is_finished(e)]

    def next(self) -> Entry | None:
        return next(iter(self.waiting()), None)

    def take(self, entry: Entry) -> None:
        """Its stored result has changed."""

    def race_entry(self, entry: Entry) -> RaceEntry | None:
        return None

    def stage_size(self, entry: Entry) -> int | None:
        """Of the run that its worker has just ended; None for all the problems."""
        return None

    def outcome(self, entry: Entry) -> str:
        return "finished"

    def _is_finished(self, entry: Entry) -> bool:
        return entry.is_sound and entry.stored is not None and entry.stored.problems is None


class Scheduler:
    def __init__(self, sweep: Sweep, plan: Plan, slots: Sequence[Slot], display: Display) -> None:
        self._sweep, self._plan, self._slots, self._display = sweep, plan, slots, display
        self._change = threading.Condition()
        self._ended: SimpleQueue[Entry | BaseException] = SimpleQueue()
        self._closed = False

    @contextmanager
    def running(self) -> Iterator[None]:
        for slot in self._slots:
            threading.Thread(target=self._serve, args=(slot,), daemon=True).start()
        try:
            yield
        finally:
            with self._change:
                self._closed = True
                self._change.notify_all()
            for slot in self._slots:
                slot.close()
            for slot in self._slots:
                slot.wait()

    def admit(self, checkpoints: Sequence[str]) -> None:
        """New checkpoints, or known ones that have been written again."""
        entries = self._plan.entries
        with self._change:
            admitted = [entry for entry in map(entries.add, checkpoints) if not entry.running]
            self.review(admitted)

    def review(self, admitted: Sequence[Entry]) -> None:
        with self._change:
            for entry in admitted:
                entry.failure = None
                self._plan.entries.inspect(entry)
            for entry in admitted:
                self._plan.take(entry)
            waiting = self._plan.waiting()
            for entry in admitted:
                if entry.deleted and not entry.stored:
                    entry.failure = f"{entry.checkpoint} has been deleted"
                    self._say(entry, f"failed: {entry.failure}")
                elif entry not in waiting:
                    kept = " (its weights are deleted)" * entry.deleted
                    self._say(entry, f"already {self._plan.outcome(entry)}, skipped{kept}")
            self._change.notify_all()
        threading.Thread(target=self._hash, args=(waiting,), daemon=True).start()

    @property
    def busy(self) -> bool:
        with self._change:
            running = any(entry.running for entry in self._plan.entries)
            return running or bool(self._plan.waiting()) or not self._ended.empty()

    def wait(self, seconds: float) -> bool:
        """Whether any checkpoint has ended."""
        ended = []
        with suppress(Empty):
            ended.append(self._ended.get(timeout=seconds))
            while True:
                ended.append(self._ended.get_nowait())
        for each in ended:
            if isinstance(each, BaseException):
                raise each
        return bool(ended)

    def _hash(self, entries: Sequence[Entry]) -> None:
        """Ahead of their turn, so that no GPU waits for it."""
        for entry in entries:
            with suppress(LogicError, OSError):
                if not self._closed:
                    self._sweep.fingerprint(entry.checkpoint)

    def _serve(self, slot: Slot) -> None:
        try:
            while entry := self._next():
                self._run(entry, slot)
        except BaseException as error:  # noqa: BLE001  # `wait` raises it
            self._ended.put(error)

    def _next(self) -> Entry | None:
        with self._change:
            while not self._closed:
                if entry := self._plan.next():
                    entry.running = True
                    return entry
                self._change.wait()
        return None

    def _run(self, entry: Entry, slot: Slot) -> None:
        self._say(entry, "running" + (f" on GPU {','.join(slot.devices)}" if slot.devices else ""))
        self._display.start(entry.name)
        stored, failure, shown = None, None, []
        try:
            stored = self._evaluate(entry, slot)
        except (LogicError, OSError) as error:
            failure = str(error)
            shown = [f"    {line}" for line in getattr(error, "last_lines", ())]
        finally:
            self._display.stop(entry.name)
        with self._change:
            if self._closed:
                return
            entry.running, entry.tried, entry.failure = False, True, failure
            entry.deleted = not (stored or failure)
            entry.stored = stored or entry.stored
            self._plan.take(entry)
            if failure:
                self._say(entry, "\n".join([f"failed: {failure}", *shown]))
            else:
                deleted = "skipped, as it was deleted before it had been evaluated"
                self._say(entry, self._plan.outcome(entry) if stored else deleted)
            self._ended.put(entry)
            self._change.notify_all()

    def _evaluate(self, entry: Entry, slot: Slot) -> Stored | None:
        """None if the checkpoint is deleted first."""
        for tries_left in reversed(range(_TRIES)):
            if entry.is_gone:
                return None
            stats, files = {}, entry.files and written_files(entry.checkpoint)
            try:
                fingerprint = self._sweep.fingerprint(entry.checkpoint)
                stats = dict(fingerprint.stats)
                with self._change:
                    if (marker := entry.folder.marker) and marker.fingerprint != fingerprint.digest:
                        entry.stored = None
                    self._plan.take(entry)
                    race = self._plan.race_entry(entry)
                return self._sweep.evaluate(
                    entry.checkpoint,
                    entry.folder,
                    fingerprint,
                    slot,
                    race,
                    lambda line: self._display.hear(entry.name, line),
                    lambda: self._plan.stage_size(entry),
                )
            except (LogicError, OSError):
                if entry.is_gone:
                    return None
                has_more = files and written_files(entry.checkpoint) != files
                if not (tries_left and (has_more or changed_files(stats))):
                    raise
            self._say(entry, "its files have changed, so it starts again")
        return None

    def _say(self, entry: Entry, words: str) -> None:
        entries = list(self._plan.entries)
        self._display.say(f"[{entries.index(entry) + 1}/{len(entries)}] {entry.name} {words}")
