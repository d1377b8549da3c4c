"""Give each model its own part of the --use_cache file. The harness's key leaves the model out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from lm_eval_tasks.engine.backend import Call, Completion
from lm_eval_tasks.harness.backends.base import HarnessBackend
from lm_eval_tasks.harness.internals import CACHE_DB, CACHE_HOOK, HASH_ARGS


class Cache:
    """A store of greedy replies, and the mapping in which the harness keeps log-likelihoods."""

    def __init__(self, shared: Any, identity: str) -> None:
        self._shared, self._prefix = shared, identity
        self.commit = shared.commit

    def __contains__(self, key: str) -> bool:
        return self._prefix + key in self._shared

    def __getitem__(self, key: str) -> Any:
        return self._shared[self._prefix + key]

    def __setitem__(self, key: str, value: object) -> None:
        self._shared[self._prefix + key] = value

    def find(self, call: Call) -> Completion | None:
        if call.kwargs["do_sample"] or (key := _key(call)) not in self:
            return None
        reply = self[key]  # release 0.1 kept only the text
        return Completion(reply) if isinstance(reply, str) else Completion(**reply)

    def save(self, replies: Sequence[tuple[Call, Completion]]) -> None:
        for call, reply in replies:
            if not call.kwargs["do_sample"]:
                self[_key(call)] = asdict(reply)
        self.commit()


@contextmanager
def own_cache(backend: HarnessBackend, identity: str) -> Iterator[Cache]:
    cache = Cache(CACHE_DB.of(backend.lm), identity)
    with (
        CACHE_DB.replaced(backend.lm, cache),
        CACHE_DB.replaced(CACHE_HOOK.of(backend.model), cache),
    ):
        yield cache


def _key(call: Call) -> str:
    return str(HASH_ARGS.get()("generate_until", (call.prompt, call.kwargs)))
