"""Get one step's replies: from the journal where it has them, otherwise from the model."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backend import Backend, Call
from lm_eval_tasks.harness.cache import own_cache
from lm_eval_tasks.harness.chat import Rendered
from lm_eval_tasks.harness.decoding import Decoding
from lm_eval_tasks.harness.identity import model_identity
from lm_eval_tasks.harness.ranks import Ranks
from lm_eval_tasks.journal import Journal

_DATE_FORMAT = re.compile(r"""strftime_now\(\s*["']([^"']+)""")


class Replies(ExitStack):
    def __init__(
        self,
        backend: Backend,
        ranks: Ranks,
        decodings: Mapping[str, Decoding],
        model_args: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self._backend, self._ranks = backend, ranks
        self._journal: Journal | None = None
        self._date_formats = _DATE_FORMAT.findall(backend.chat_template)
        wishes = {(d.settings.journal, d.settings.journal_batch) for d in decodings.values()}
        if len(wishes) > 1:
            raise LogicError("journal: the tasks of one run must share one journal setting")
        folder, batch = wishes.pop()
        self._batch = batch or backend.journal_batch
        if folder or backend.cached:
            self._identity = model_identity(backend, model_args)
        if folder:
            self._journal = self.enter_context(Journal(Path(folder).expanduser()))
        if backend.cached:
            self.enter_context(own_cache(backend, self._identity))

    def get(self, calls: list[Call]) -> list[str]:
        journal = self._journal
        if journal is None:
            return self._ranks.generate(calls) if self._ranks.most(len(calls)) else []
        keys = [self._key(call) for call in calls]
        replies = journal.find(keys)
        missing = [
            (k, c) for k, c in dict(zip(keys, calls, strict=True)).items() if k not in replies
        ]
        if self._backend.is_api:  # only requests with the same seed run concurrently
            missing.sort(key=lambda item: item[1].sample)
        for start in range(0, self._ranks.most(len(missing)), self._batch):
            batch = dict(missing[start : start + self._batch])
            fresh = dict(zip(batch, self._ranks.generate(list(batch.values())), strict=True))
            # An empty reply is often a server's hiccup, so a resumed run asks for it again.
            journal.save({key: reply for key, reply in fresh.items() if reply.strip()})
            replies |= fresh
        return [replies[key] for key in keys]

    def _key(self, call: Call) -> bytes:
        parts = [
            self._identity,
            call.problem_id,
            call.turn,
            call.sample,
            self._undated(call.prompt),
            call.kwargs,
            call.seed,
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).digest()

    def _undated(self, prompt: Rendered) -> Rendered:
        """Some chat templates write today's date, which must not lose a run at midnight."""
        if isinstance(prompt, str):
            for pattern in self._date_formats:
                prompt = prompt.replace(datetime.now().strftime(pattern), pattern, 1)
        return prompt
