"""Places that hold replies, so that a call is not paid for twice."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, Protocol

from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.engine.backend import Call, Completion
from lm_eval_tasks.engine.chat import Rendered
from lm_eval_tasks.engine.journal import Journal

_DATE_FORMAT = re.compile(r"""strftime_now\(\s*["']([^"']+)""")


class Store(Protocol):
    def find(self, call: Call) -> Completion | None: ...

    def save(self, replies: Sequence[tuple[Call, Completion]]) -> None: ...


class JournalStore:
    """One model's part of a journal."""

    def __init__(
        self,
        journal: Journal,
        identity: str,
        chat_template: str = "",
        former_kwargs: Callable[[Call], dict[str, Any] | None] = lambda call: None,
    ) -> None:
        """`former_kwargs` gives the settings under which format 1 may hold a call's reply."""
        self.journal, self._identity, self._former_kwargs = journal, identity, former_kwargs
        self._date_formats = _DATE_FORMAT.findall(chat_template)
        self.found = self.saved = 0

    def key(self, call: Call, kwargs: dict[str, Any] | None = None) -> bytes:
        parts = (call.problem_id, call.turn, call.sample, self._undated(call.prompt))
        return bytes.fromhex(digest_of(self._identity, *parts, kwargs or call.kwargs, call.seed))

    def find(self, call: Call) -> Completion | None:
        completion = self._look_up(call)
        self.found += completion is not None
        return completion

    def save(self, replies: Sequence[tuple[Call, Completion]]) -> None:
        self.journal.save({self.key(call): reply for call, reply in replies}, self._identity)
        self.saved += len(replies)

    def holds_only_others(self, calls: Iterable[Call]) -> bool:
        """Replies of format 1 name no model, so they are known only by the calls that they fit."""
        models = self.journal.models()
        if not models or self._identity in models:
            return False
        return None not in models or not any(map(self._look_up, calls))

    def _look_up(self, call: Call) -> Completion | None:
        found = self.journal.find(self.key(call))
        if found is None and (former := self._former_kwargs(call)):
            return self.journal.find(self.key(call, former))
        return found

    def _undated(self, prompt: Rendered) -> Rendered:
        """Some chat templates write today's date, which must not lose a run at midnight."""
        if isinstance(prompt, str):
            for pattern in self._date_formats:
                prompt = prompt.replace(datetime.now().strftime(pattern), pattern, 1)
        return prompt


class Spare:
    """A store that only a later run reads."""

    def __init__(self, store: Store) -> None:
        self.save = store.save

    def find(self, call: Call) -> None:
        return None
