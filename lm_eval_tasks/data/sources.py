"""Where each published file comes from, and how to tell that a copy is the right one."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str | None = None
    rows: int | None = None
    """For a table whose digest at the pinned revision is not confirmed."""
    between: str | None = None
    """For a file that is the part of the download between two such marks."""
    optional: bool = False
    """No task needs it, and the data folders of earlier releases lack it."""

    def fault(self, name: str, content: bytes) -> str | None:
        """Why the content is not this file, if it is not."""
        digest = hashlib.sha256(content).hexdigest()
        if digest == self.sha256:
            return None
        if name.endswith(".parquet") and (fault := self._table_fault(content)):
            return fault
        if self.sha256:
            return f"it is damaged or incomplete: its SHA-256 is {digest}, not {self.sha256}"
        return None

    def _table_fault(self, content: bytes) -> str | None:
        import pyarrow

        try:
            rows = parquet_rows(content)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
            return "it is damaged or incomplete: it cannot be read as Parquet"
        if any("___" in str(row.get("solution", row.get("answer"))) for row in rows):
            return (
                "its answers are masked as ___, as in allenai/ZebraLogicBench, so nothing can be "
                "scored against it; WildEval/ZebraLogic has the answers"
            )
        if self.rows and len(rows) != self.rows:
            return f"it has {len(rows):,} rows, not {self.rows:,}"
        if self.rows and not all(map(_is_question, rows)):
            return "it is damaged: a row is not a question whose answer is among its choices"
        return None


def parquet_rows(content: bytes) -> list[dict[str, Any]]:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read(use_threads=False)
    return list(table.to_pylist())


def _is_question(row: dict[str, Any]) -> bool:
    complete = all(row.get(key) for key in ("id", "puzzle", "question", "choices", "answer"))
    return complete and row["answer"] in row["choices"]


SOURCES = {
    name: Source(**entry)
    for name, entry in json.loads(Path(__file__).with_name("sources.json").read_bytes()).items()
}
