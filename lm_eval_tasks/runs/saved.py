"""A saved run, whichever program wrote it. It holds no secret, and its replies stay on disk."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.recipe import build_method, settings_in_force
from lm_eval_tasks.scorers.replies import Ending
from lm_eval_tasks.settings import Settings

SYSTEM_INSTRUCTION = "system instruction of the prompts"
EXAMPLES = "number of examples in the prompts"
"""Keys of `SavedTask.terms`."""


class Doubt(str):
    """A note or a flag that says that runs may not have had the same test."""


@dataclass(frozen=True)
class Sample:
    problem: Problem
    response: str
    prompt: str | None
    """The opening prompt, if it was saved."""
    wrapped: bool = False
    """Whether the prompt holds the markup of a chat template."""
    endings: Sequence[Ending] = ()
    """Of each reply. Runs of release 0.1 and of ZeroEval have none."""
    edited: Callable[[], bool] = lambda: False
    """Whether its file shows that it is not as it was logged. Asked only when grading fails."""
    budget: int | None = None
    """The new tokens that its opening request allowed, if that was saved."""
    place: int | None = None
    """Among the task's problems, as `--samples` counts."""

    @property
    def id(self) -> str:
        return str(self.problem["id"])


@dataclass(frozen=True)
class Origin:
    """How lm_eval was run."""

    options: Mapping[str, Any]
    """Under the names that its config files use."""
    logic: Mapping[str, Any]
    data_sha256: str | None
    versions: Mapping[str, str]
    """Of the harness, the plugin, the solver and the model, as far as they are known."""
    date: float | None


@dataclass(frozen=True)
class SavedTask:
    name: str
    path: Path
    """The file that holds the replies."""
    recipe: Mapping[str, Any]
    method: Method[Benchmark]
    samples: Callable[[], Iterator[Sample]]
    terms: Mapping[str, object]
    """What must be equal for two scores to be comparable. What is not known is left out."""
    conditions: Mapping[str, object]
    """Budget, decoding and the method's settings, which may differ between runs."""
    available: int
    """The problems that the task had before `--limit` or `--samples`."""
    reported: Mapping[str, object] = field(default_factory=dict)
    """The scores in the results file."""
    notes: Sequence[str] = ()
    version: int | float | str | None = None
    seeds: Sequence[object] = ()
    """Every seed that may have decided its samples."""
    repeats: Sequence["SavedTask"] = ()
    """The same with other sampling seeds, to be averaged with it."""
    origin: Origin | None = None

    @cached_property
    def chosen_settings(self) -> dict[str, Any]:
        """Those that are not the defaults of its recipe. Own problems and prompts have labels."""
        usual = settings_in_force(build_method(self.recipe, Settings()))
        own = settings_in_force(self.method)
        return {key: value for key, value in own.items() if usual.get(key, value) != value}


@dataclass(frozen=True)
class Group:
    tasks: Sequence[str]
    """Those of its subgroups too."""
    by_size: bool = True
    """Whether its scores weigh each problem equally, and not each task."""


@dataclass(frozen=True)
class Run:
    model: str
    engine: str
    files: Sequence[Path]
    """Its results files."""
    tasks: Mapping[str, SavedTask]
    label: str = ""
    foreign: Sequence[str] = ()
    """Tasks in its files that are not ours."""
    groups: Mapping[str, Group] = field(default_factory=dict)


def protect(runs: Iterable[Run], output: Path | None) -> None:
    """Refuse to write over a file that the runs were read from."""
    if output is None or not output.exists():
        return
    for run in runs:
        samples = [each.path for task in run.tasks.values() for each in (task, *task.repeats)]
        if any(path.exists() and output.samefile(path) for path in (*run.files, *samples)):
            raise LogicError(f"{output} is part of the input and is not overwritten")
