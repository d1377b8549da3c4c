"""What a race writes down in its folder: who ran, and how each stage ended."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from lm_eval_tasks.runs.jsonfiles import read_json, shaped
from lm_eval_tasks.textfiles import writing

FILE_NAME = "race_record.json"


class Entrant(BaseModel):
    checkpoint: str
    """Less any key."""
    fingerprint: str
    files: int
    """How many of its arguments were local paths. With fewer, it has been deleted since."""
    scores: list[FiniteFloat] = []
    """On each stage that it reached."""
    dropped_by: str | None = None
    """The leader of its last stage, if that was shown to be better."""
    failed: bool = False


class RaceRecord(BaseModel):
    format: Literal[1] = 1
    terms: str
    tasks: list[str]
    """Those that decide."""
    stages: Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=1)]
    """How many problems each has. Each includes the one before, and the last is all of them."""
    entrants: Annotated[dict[str, Entrant], Field(min_length=1)]
    """By the name of their folder."""
    ended: bool = False

    @classmethod
    def read(cls, folder: Path) -> "RaceRecord | None":
        if not (path := folder / FILE_NAME).is_file():
            return None
        return shaped(cls, read_json(path), f"{path} is not the record of a race")

    def write(self, folder: Path) -> None:
        with writing(folder / FILE_NAME) as file:
            print(self.model_dump_json(indent=2), file=file)
