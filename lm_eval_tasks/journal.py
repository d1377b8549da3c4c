"""Replies saved as they arrive, in one SQLite file that the ranks of a run can share."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lm_eval_tasks.errors import LogicError

FORMAT = 1
FILE_NAME = "journal.sqlite"
_APPLICATION = int.from_bytes(b"lelJ", "big")
_LOCK_WAIT_SECONDS = 300


class Journal:
    """Every failure is a LogicError, and leaves the file as it was."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        with self._errors_explained():
            folder.mkdir(parents=True, exist_ok=True)
            # Not in write-ahead mode, which does not work between machines.
            self._db = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def find(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        found = {}
        with self._errors_explained(), self._transaction("DEFERRED"):
            for key in keys:
                query = self._db.execute("SELECT reply, checksum FROM replies WHERE key = ?", [key])
                for reply, checksum in query.fetchall():
                    if not isinstance(reply, str) or checksum != _checksum(key, reply):
                        raise sqlite3.DatabaseError("a reply does not match its checksum")
                    found[key] = reply
        return found

    def save(self, replies: Mapping[bytes, str]) -> None:
        rows = [(key, reply, _checksum(key, reply)) for key, reply in replies.items()]
        with self._errors_explained(), self._transaction("IMMEDIATE"):
            self._db.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", rows)

    def _prepare(self) -> None:
        db = self._db
        with self._transaction("IMMEDIATE"):
            if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                db.execute("CREATE TABLE replies (key BLOB PRIMARY KEY, reply TEXT, checksum INT)")
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
        if self._pragma("application_id") != _APPLICATION:
            raise LogicError(f"{self._path} is not a journal of lm-eval-logic")
        if (found := self._pragma("user_version")) != FORMAT:
            raise LogicError(
                f"the journal {self._path} has format version {found}, and this release reads "
                f"version {FORMAT}: upgrade lm-eval-logic, or use another folder"
            )
        if (health := self._pragma("quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(" ".join(str(health).split()))

    def _pragma(self, name: str) -> object:
        return self._db.execute(f"PRAGMA {name}").fetchall()[0][0]

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        self._db.execute(f"BEGIN {mode}")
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
                    f"the journal {self._path} cannot be written ({error}). What it holds is "
                    "intact: if the disk is full, free some space, then run the same command again."
                ) from None
            raise LogicError(
                f"the journal {self._path} is damaged ({error}) and was left as it is. Use another "
                "folder, or copy out what is readable with the sqlite3 command `.recover`."
            ) from None


def _checksum(key: bytes, reply: str) -> int:
    return zlib.crc32(key + reply.encode())
