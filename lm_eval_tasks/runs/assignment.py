"""What a sweep tells the `lm_eval` that it starts for one checkpoint, and what that tells others.

Both are files, so a worker may run on any machine that sees the output folder.
"""

from pathlib import Path

from pydantic import BaseModel

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.jsonfiles import read_json, shaped
from lm_eval_tasks.scorers.grades import Share
from lm_eval_tasks.textfiles import writing
from lm_eval_tasks.weights import changed_files

WORK = ".work"
"""In a checkpoint's folder, what is no result. Readers of runs pass over hidden folders."""
_SCORES = "race_scores.json"


class RaceEntry(BaseModel):
    folder: Path
    """The checkpoint's. Those of its rivals are beside it."""
    rivals: int
    """How many share the chance of a false drop."""
    least_stages: int
    """It has answered so many before, and would lose results if it stopped earlier."""


class Assignment(BaseModel):
    hashes: dict[str, str]
    """As `Hashes` knows them."""
    stats: dict[str, tuple[int, int, int]]
    """Of the files that were hashed."""
    weights: str
    """A digest of their contents, and of the commits of what comes from the Hub."""
    race: RaceEntry | None = None

    @classmethod
    def read(cls, path: Path) -> "Assignment":
        if not path.is_file():
            raise LogicError(f"{path} is missing: a launcher's machines must see the same files")
        return shaped(cls, read_json(path), str(path))

    def check_weights(self) -> None:
        """Replies of other weights must not be saved as those of the weights that were hashed."""
        if changed := changed_files(self.stats):
            raise LogicError(f"{changed[0]} was written while the checkpoint was in use")


class RaceScores(BaseModel):
    """What a checkpoint has scored in a race so far."""

    stages: int
    """How many it has answered whole."""
    scores: dict[str, dict[int, Share]]
    """By task and place."""

    @classmethod
    def of_all(cls, output: Path) -> dict[str, "RaceScores"]:
        """By the names of the folders."""
        paths = sorted(output.glob(f"*/{WORK}/{_SCORES}"))
        found = {path.parents[1].name: cls.read(path.parents[1]) for path in paths}
        return {name: scores for name, scores in found.items() if scores}

    @classmethod
    def read(cls, folder: Path) -> "RaceScores | None":
        try:
            return cls.model_validate_json((folder / WORK / _SCORES).read_bytes())
        except OSError:  # withdrawn just now, or on NFS replaced just now
            return None

    def write(self, folder: Path) -> None:
        with writing(folder / WORK / _SCORES) as file:
            file.write(self.model_dump_json())

    @classmethod
    def withdraw(cls, folder: Path) -> None:
        (folder / WORK / _SCORES).unlink(missing_ok=True)
