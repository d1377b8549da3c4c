"""The file that marks a checkpoint's folder as a sweep's, and says what was run."""

from pathlib import Path
from typing import NamedTuple

from lm_eval_tasks.textfiles import writing

_NAME = "finished.sha256"


class FinishedMarker(NamedTuple):
    fingerprint: str
    problems: int | None = None
    """The size of a race's stage; None for all the problems."""

    @classmethod
    def read(cls, folder: Path) -> "FinishedMarker | None":
        if not (path := folder / _NAME).is_file():
            return None
        text = path.read_text("ascii", "replace").strip()
        fingerprint, _, problems = text.partition(" ")
        return cls(fingerprint, int(problems)) if problems.isdigit() else cls(text)

    def write(self, folder: Path) -> None:
        with writing(folder / _NAME) as file:
            print(f"{self.fingerprint} {self.problems or ''}".strip(), file=file)

    @staticmethod
    def remove(folder: Path) -> None:
        (folder / _NAME).unlink(missing_ok=True)

    def covers(self, other: "FinishedMarker") -> bool:
        """Whether a run with this marker has every answer that one with the other has."""
        enough = not self.problems or 0 < (other.problems or 0) <= self.problems
        return self.fingerprint == other.fingerprint and enough
