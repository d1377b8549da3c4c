"""Give each model its own part of the --use_cache file. The harness's key leaves the model out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lm_eval_tasks.harness.backend import Backend


@contextmanager
def own_cache(backend: Backend, identity: str) -> Iterator[None]:
    holders = (backend.lm, backend.model.cache_hook)
    shared = backend.lm.dbdict
    for holder in holders:
        holder.dbdict = _Part(shared, identity)
    try:
        yield
    finally:
        for holder in holders:
            holder.dbdict = shared


class _Part:
    def __init__(self, shared: Any, prefix: str) -> None:
        self._shared, self._prefix = shared, prefix
        self.commit = shared.commit

    def __contains__(self, key: str) -> bool:
        return self._prefix + key in self._shared

    def __getitem__(self, key: str) -> object:
        return self._shared[self._prefix + key]

    def __setitem__(self, key: str, reply: object) -> None:
        if reply and str(reply).strip():  # an empty reply is often a server's hiccup
            self._shared[self._prefix + key] = reply
