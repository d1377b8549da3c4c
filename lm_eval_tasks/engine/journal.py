"""Replies saved as they arrive, in one SQLite file that the ranks of a run can share."""

import json
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Protocol

from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.engine.backend import Call, Completion
from lm_eval_tasks.engine.chat import Rendered
from lm_eval_tasks.errors import LogicError

FORMAT = 3
FILE_NAME = "journal.sqlite"
_APPLICATION = int.from_bytes(b"lelJ", "big")
_BUDGET = "max_gen_toks"
_LOCK_WAIT_SECONDS = 300
_DATE_FORMAT = re.compile(r"""strftime_now\(\s*["']([^"']+)""")
# What leads from each format to the next. A new file starts at 0.
_MIGRATIONS = {
    0: ["CREATE TABLE replies (key BLOB PRIMARY KEY, reply TEXT, checksum INT)"],
    1: [
        "ALTER TABLE replies ADD COLUMN details TEXT",
        "CREATE TABLE models (identity TEXT UNIQUE)",
        "INSERT INTO models SELECT NULL FROM replies LIMIT 1",
    ],
    # Earlier formats did not note their budgets, so the usual ones are tried.
    2: [
        "CREATE TABLE budgets (tokens INT UNIQUE)",
        *(f"INSERT INTO budgets SELECT {2**n} FROM replies LIMIT 1" for n in range(4, 18)),
    ],
}


class Journal:
    """Every failure is a LogicError, and leaves the file as it was."""

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        """One that is `read_only` takes no lock, and must be of the current format."""
        self.path = folder / FILE_NAME
        with self._errors_explained():
            if read_only:
                address = f"{self.path.absolute().as_uri()}?mode=ro&nolock=1"
                self._db = sqlite3.connect(address, uri=True)
                return
            folder.mkdir(parents=True, exist_ok=True)
            # Not in write-ahead mode, which does not work between machines.
            self._db = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def find(self, key: bytes) -> Completion | None:
        query = "SELECT reply, details, checksum FROM replies WHERE key = ?"
        with self._errors_explained():
            for reply, details, checksum in self._db.execute(query, [key]).fetchall():
                texts = (reply, details or "")
                if {*map(type, texts)} != {str} or checksum != _checksum(key, *texts):
                    raise sqlite3.DatabaseError("a reply does not match its checksum")
                return Completion(reply, **json.loads(details or "{}"))
        return None

    def save(
        self, replies: Mapping[bytes, Completion], model: str, budgets: Iterable[int] = ()
    ) -> None:
        rows = []
        for key, reply in replies.items():
            fields = {k: v for k, v in asdict(reply).items() if k != "text" and (v or v == 0)}
            details = json.dumps(fields, ensure_ascii=False)
            rows.append((key, reply.text, _checksum(key, reply.text, details), details))
        with self._errors_explained(), self._transaction():
            self._db.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", rows)
            self._db.execute("INSERT OR IGNORE INTO models VALUES (?)", [model])
            self._db.executemany("INSERT OR IGNORE INTO budgets VALUES (?)", zip(budgets))

    def budgets(self) -> list[int]:
        """The token budgets under which it may hold replies."""
        with self._errors_explained():
            return [tokens for (tokens,) in self._db.execute("SELECT * FROM budgets").fetchall()]

    def models(self) -> set[str | None]:
        """Whose replies it holds. None stands for those that were saved in format 1."""
        with self._errors_explained():
            return {model for (model,) in self._db.execute("SELECT * FROM models").fetchall()}

    def _prepare(self) -> None:
        with self._transaction():
            if not self._db.execute("SELECT 1 FROM sqlite_master").fetchall():
                self._db.execute(f"PRAGMA application_id = {_APPLICATION}")
            if self._pragma("application_id") != _APPLICATION:
                raise LogicError(f"{self.path} is not a journal of lm-eval-logic")
            if (found := int(self._pragma("user_version"))) not in (*_MIGRATIONS, FORMAT):
                raise LogicError(
                    f"the journal {self.path} has format version {found}, and this release reads "
                    f"up to version {FORMAT}: upgrade lm-eval-logic, or use another folder"
                )
            if (health := self._pragma("quick_check(1)")) != "ok":
                raise sqlite3.DatabaseError(" ".join(str(health).split()))
            for version in range(found, FORMAT):
                for statement in _MIGRATIONS[version]:
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {version + 1}")

    def _pragma(self, name: str) -> int | str:
        value: int | str = self._db.execute(f"PRAGMA {name}").fetchall()[0][0]
        return value

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            access = isinstance(error, (OSError, sqlite3.OperationalError))
            if access and "decode" not in str(error) and "no such" not in str(error):
                raise LogicError(
                    f"the journal {self.path} cannot be written ({error}). What it holds is "
                    f"intact. {_remedy(str(error))}, then run the same command again."
                ) from None
            raise LogicError(
                f"the journal {self.path} is damaged ({error}) and was left as it is. Use another "
                "folder, or copy out what is readable with the sqlite3 command `.recover`."
            ) from None


class Store(Protocol):
    """A place that holds replies, so that a call is not paid for twice."""

    def find(self, call: Call) -> Completion | None: ...

    def save(self, replies: Sequence[tuple[Call, Completion]]) -> None: ...


class JournalStore:
    """One model's part of a journal."""

    def __init__(
        self,
        journal: Journal,
        identity: str,
        chat_template: str = "",
        former_calls: Callable[[Call], Iterable[Call]] = lambda call: (),
    ) -> None:
        """`former_calls` gives the forms in which an earlier release may have saved a reply."""
        self.journal, self._identity, self._former_calls = journal, identity, former_calls
        self._budgets = journal.budgets()
        self.passed_over = 0
        """Sampled replies that had finished under another budget."""
        self._date_formats = _DATE_FORMAT.findall(chat_template)
        self.found = self.saved = 0
        self.fallback: JournalStore | None = None
        """Where to look for what this one lacks."""
        self.before_saving: Callable[[], None] = lambda: None

    def key(self, call: Call) -> bytes:
        parts = (call.problem_id, call.turn, call.sample, self._undated(call.prompt))
        return bytes.fromhex(digest_of(self._identity, *parts, call.kwargs, call.seed))

    def find(self, call: Call) -> Completion | None:
        completion = self._look_up(call)
        self.found += completion is not None
        return completion

    def save(self, replies: Sequence[tuple[Call, Completion]]) -> None:
        self.before_saving()
        budgets = {call.kwargs[_BUDGET] for call, _ in replies if _BUDGET in call.kwargs}
        keyed = {self.key(call): reply for call, reply in replies}
        self.journal.save(keyed, self._identity, budgets)
        self.saved += len(replies)

    def holds_only_others(self, calls: Iterable[Call]) -> bool:
        """Replies of format 1 name no model, so they are known only by the calls that they fit."""
        models = self.journal.models()
        if not models or self._identity in models or self.fallback:
            return False
        return None not in models or not any(map(self._look_up, calls))

    def _look_up(self, call: Call) -> Completion | None:
        found = self._as_asked(call) or self._of_another_budget(call)
        return self.fallback._look_up(call) if self.fallback and found is None else found

    def _as_asked(self, call: Call) -> Completion | None:
        """Not one for which an earlier release dropped a setting that the user had typed."""
        found = map(self.journal.find, map(self.key, chain([call], self._former_calls(call))))
        return next((each for each in found if each and not each.changes.keys() & call.typed), None)

    def _of_another_budget(self, call: Call) -> Completion | None:
        """A greedy reply that has ended by itself is the same under any budget that holds it."""
        if not (self._budgets and (budget := call.kwargs.get(_BUDGET))):
            return None
        for other in {*self._budgets, call.usual_budget or budget} - {budget}:
            found = self._as_asked(replace(call, kwargs=call.kwargs | {_BUDGET: other}))
            if found and found.finish == "stop" and (found.tokens or other) <= budget:
                if call.greedy and "temperature" not in found.changes:
                    return found
                self.passed_over += 1
                break
        return None

    def _undated(self, prompt: Rendered) -> Rendered:
        """Some chat templates write today's date, which must not lose a run at midnight."""
        if isinstance(prompt, str):
            for pattern in self._date_formats:
                prompt = prompt.replace(datetime.now().strftime(pattern), pattern, 1)
        return prompt


class WriteOnly:
    """A store that only a later run reads."""

    def __init__(self, store: Store) -> None:
        self.save = store.save

    def find(self, call: Call) -> None:
        return None


def _remedy(error: str) -> str:
    if "full" in error or "space" in error:
        return "The disk is full: free some space"
    if "I/O error" in error or "lock" in error:  # SQLite's words for both causes
        return (
            "Either the file system has no working locks, as on some NFS and Lustre mounts, or "
            "the disk is full: put the journal on a local disk with room"
        )
    return "Make it a folder that you may write to"


def _checksum(key: bytes, reply: str, details: str) -> int:
    return zlib.crc32(key + reply.encode() + details.encode())
