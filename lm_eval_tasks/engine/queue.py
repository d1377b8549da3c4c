"""Get each call its reply: from a store where one has it, otherwise from the back end."""

import json
import re
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from lm_eval_tasks.engine.backend import Backend, Call, Completion
from lm_eval_tasks.engine.diagnostics.progress import Progress
from lm_eval_tasks.engine.journal import JournalStore, Store

_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_SAVES = 256
Deliver = Callable[[Call, Completion], None]
Options = Sequence[tuple[Call, str]]
"""One prompt, with each of its continuations."""


class CallQueue:
    """First come, first served. A reply is saved before its place at the back end is reused."""

    def __init__(
        self,
        backend: Backend,
        stores: Sequence[Store],
        deliver: Deliver,
        progress: Progress,
    ) -> None:
        self._backend, self._stores = backend, stores
        self._deliver, self._progress = deliver, progress
        journals = [store for store in stores if isinstance(store, JournalStore)]
        self._key: Callable[[Call], Hashable] = journals[0].key if journals else id
        self.waiting: deque[Call] = deque()
        self._open: dict[Hashable, list[Call]] = {}
        """Calls with one journal key share one reply, as they would on resuming."""
        self._keys: dict[Call, Hashable] = {}
        self._unsent: list[Call] = []

    @property
    def busy(self) -> bool:
        return bool(self._open)

    def __len__(self) -> int:
        return len(self.waiting) + len(self._open)

    def add(self, calls: Sequence[Call], *, first: bool = False) -> None:
        if first:
            self.waiting.extendleft(reversed(calls))
        else:
            self.waiting.extend(calls)

    def sort(self, key: Callable[[Call], Any]) -> None:
        self.waiting = deque(sorted(self.waiting, key=key))

    def fill(self) -> None:
        """Take calls until the back end has enough. Saved replies are delivered on the way."""
        while self.waiting and len(self._open) < self._backend.capacity:
            call = self.waiting.popleft()
            if (key := self._key(call)) in self._open:
                self._open[key].append(call)
            elif saved := next(filter(None, (store.find(call) for store in self._stores)), None):
                self._progress.saved += 1
                self._deliver(call, saved)
            else:
                self._open[key], self._keys[call] = [call], key
                self._unsent.append(call)

    def exchange(self, timeout: float) -> None:
        """Send what `fill` took, and deliver the replies that come."""
        calls, self._unsent = self._unsent, []
        self._backend.submit(calls)
        self._backend.collect(self._receive, timeout)

    def drain(self) -> None:
        self._backend.drain(self._save)

    def _save(self, replies: Sequence[tuple[Call, Completion]]) -> None:
        if kept := [(call, _encodable(reply)) for call, reply in replies if reply.worth_keeping]:
            for store in self._stores:
                store.save(kept)

    def _receive(self, replies: Sequence[tuple[Call, Completion]]) -> None:
        self._save(replies)
        for call, reply in replies:
            self._progress.generated += 1
            self._progress.tokens += reply.tokens or 0
            for twin in self._open.pop(self._keys.pop(call)):
                self._deliver(twin, _encodable(reply))
        self._progress.show(len(self))


def loglikelihoods(
    backend: Backend, store: Store | None, requests: Sequence[Options]
) -> list[list[float]]:
    if store is None:
        return _ask(backend, requests)
    calls = [replace(own[0][0], kwargs={"continuations": [c for _, c in own]}) for own in requests]
    saved = {at: store.find(call) for at, call in enumerate(calls)}
    found = {at: json.loads(reply.text) for at, reply in saved.items() if reply}
    missing = [at for at in saved if at not in found]
    for start in range(0, backend.max_over_ranks(len(missing)), _BETWEEN_SAVES):
        batch = missing[start : start + _BETWEEN_SAVES]
        # A rank with nothing left asks too, as some back ends wait for every rank in each call.
        scores = _ask(backend, [requests[at] for at in batch] or requests[:1])
        found |= zip(batch, scores, strict=False)
        store.save([(calls[at], Completion(json.dumps(found[at]))) for at in batch])
    return [found[at] for at in saved]


def _ask(backend: Backend, requests: Sequence[Options]) -> list[list[float]]:
    pairs = [pair for options in requests for pair in options]
    scores = iter(backend.loglikelihoods(pairs) if pairs else ())
    return [list(islice(scores, len(options))) for options in requests]


def _encodable(reply: Completion) -> Completion:
    """A lone surrogate, which JSON can carry, would make the harness lose the samples file."""

    def mended(text: str) -> str:
        return _SURROGATE.sub("?", text)

    return replace(reply, text=mended(reply.text), reasoning=mended(reply.reasoning or "") or None)
