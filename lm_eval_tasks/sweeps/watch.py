"""Follow a training run: find each checkpoint once it is completely written."""

import time
from collections.abc import Sequence
from pathlib import Path

from lm_eval_tasks.sweeps import layouts
from lm_eval_tasks.sweeps.checkpoints import expand, is_local
from lm_eval_tasks.weights import Stats, stats_of

POLL_SECONDS = 1.0
QUIET_SECONDS = 3.0
"""For so long no file of a checkpoint must have changed."""
QUIET_WITHOUT_TOKENIZER = 15.0
"""Trainers save the tokenizer after the weights, if they save it at all."""
_HUB_SECONDS = 300


class Watcher:
    def __init__(self, arguments: Sequence[str], idle_minutes: float | None) -> None:
        self._arguments, self._idle_minutes = arguments, idle_minutes
        self._seen: dict[str, tuple[Stats, float]] = {}
        """With when its files were first seen to be as they are."""
        self._taken: dict[str, Stats] = {}
        self._listed: dict[str, tuple[float, list[str]]] = {}
        self.unfinished: dict[str, str] = {}
        """Why each of these has not been taken."""
        self._last_news = time.monotonic()

    @property
    def is_idle(self) -> bool:
        minutes = (time.monotonic() - self._last_news) / 60
        return self._idle_minutes is not None and minutes >= self._idle_minutes

    def wake(self) -> None:
        self._last_news = time.monotonic()

    def poll(self) -> list[str]:
        """The checkpoints that have become ready, for the first time or with other files."""
        self.unfinished = {}
        found = [name for argument in self._arguments for name in self._list(argument)]
        return [name for name in expand(found) if self._is_new(name)]

    def _list(self, argument: str) -> list[str]:
        due, names = self._listed.get(argument, (0.0, []))
        if time.monotonic() >= due:
            names = expand([argument], may_be_none=True)
            pause = _HUB_SECONDS if layouts.hub_revision(argument) else 0
            self._listed[argument] = time.monotonic() + pause, names
        # A match may be deleted at any moment, and must not then pass for a hosted model.
        return [n for n in names if n == argument or is_local(n) or layouts.hub_revision(n)]

    def _is_new(self, checkpoint: str) -> bool:
        is_named = checkpoint in self._arguments or layouts.hub_revision(checkpoint)
        is_hosted = is_named and not is_local(checkpoint) and not self._taken.get(checkpoint)
        stats = {} if is_hosted else stats_of(layouts.written_files(checkpoint))
        if self._taken.get(checkpoint) == stats or not (
            is_hosted or self._is_ready(checkpoint, stats)
        ):
            return False
        self._taken[checkpoint], self._last_news = stats, time.monotonic()
        return True

    def _is_ready(self, checkpoint: str, stats: Stats) -> bool:
        now = time.monotonic()
        if checkpoint not in self._seen:
            written = max((changed / 1e9 for *_, changed in stats.values()), default=time.time())
            self._seen[checkpoint] = stats, now - max(0.0, time.time() - written)
        elif self._seen[checkpoint][0] != stats:
            self._seen[checkpoint], self._last_news = (stats, now), now
        if why := layouts.unfinished(checkpoint):
            if checkpoint not in self._taken:  # or else it is being deleted
                self.unfinished[checkpoint] = why
            return False
        self._last_news = now
        has_tokenizer = any("token" in Path(path).name or ".gguf" in path for path in stats)
        quiet = QUIET_SECONDS if has_tokenizer else QUIET_WITHOUT_TOKENIZER
        return now - self._seen[checkpoint][1] >= quiet
