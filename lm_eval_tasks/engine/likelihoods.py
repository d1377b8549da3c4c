"""Get log-likelihoods: from the journal where it has them, otherwise from the back end."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from lm_eval_tasks.engine.backend import Backend, Call, Completion
from lm_eval_tasks.engine.stores import Store

Options = Sequence[tuple[Call, str]]
"""One prompt, with each of its continuations."""
_BETWEEN_SAVES = 256


def loglikelihoods(
    backend: Backend, store: Store | None, requests: Sequence[Options]
) -> list[list[float]]:
    if store is None:
        return _ask(backend, requests)
    calls = [replace(own[0][0], kwargs={"continuations": [c for _, c in own]}) for own in requests]
    saved = {at: store.find(call) for at, call in enumerate(calls)}
    found = {at: json.loads(reply.text) for at, reply in saved.items() if reply}
    missing = [at for at in saved if at not in found]
    for start in range(0, backend.most(len(missing)), _BETWEEN_SAVES):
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
