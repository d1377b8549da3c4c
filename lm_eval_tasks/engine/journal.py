"""Replies saved as they arrive, in one SQLite file that the ranks of a run can share."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from lm_eval_tasks.engine.backend import Completion
from lm_eval_tasks.errors import LogicError

FORMAT = 2
FILE_NAME = "journal.sqlite"
_APPLICATION = int.from_bytes(b"lelJ", "big")
_LOCK_WAIT_SECONDS = 300
# What leads from each format to the next. A new file starts at 0.
_MIGRATIONS = {
    0: ["CREATE TABLE replies (key BLOB PRIMARY KEY, reply TEXT, checksum INT)"],
    1: [
        "ALTER TABLE replies ADD COLUMN details TEXT",
        "CREATE TABLE models (identity TEXT UNIQUE)",
        "INSERT INTO models SELECT NULL FROM replies LIMIT 1",
    ],
}


class Journal:
    """Every failure is a LogicError, and leaves the file as it was."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        with self._errors_explained():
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

    def save(self, replies: Mapping[bytes, Completion], model: str) -> None:
        rows = []
        for key, reply in replies.items():
            fields = {k: v for k, v in asdict(reply).items() if k != "text" and (v or v == 0)}
            details = json.dumps(fields, ensure_ascii=False)
            rows.append((key, reply.text, _checksum(key, reply.text, details), details))
        with self._errors_explained(), self._transaction():
            self._db.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", rows)
            self._db.execute("INSERT OR IGNORE INTO models VALUES (?)", [model])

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
