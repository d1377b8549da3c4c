"""The one record of each benchmark, from which come its tasks, `generate`, rows and rewards.

A package's benchmark gets a record from its entry point.
"""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lm_eval_tasks import registry
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.mathgap import FAMILIES
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.programs import Language


@dataclass(frozen=True)
class Dataset:
    name: str
    """That of its plain task, and the `data_source` of its training rows."""
    family: str
    """The benchmark that it belongs to, as `generate` and the overall score name it."""
    recipe: Mapping[str, str]
    keys: tuple[str, ...] = ()
    """Those of a problem that `generate` writes. By default it writes all."""
    test_sets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The other tasks and groups that ask its problems, with their settings."""
    by_default: bool = True
    """Whether `generate` writes it when only the family is named."""

    @property
    def packaged(self) -> bool:
        return self.name not in DATASETS

    @property
    def benchmark_class(self) -> type[Benchmark]:
        found: type[Benchmark] = registry.find("benchmark", self.recipe["benchmark"])
        return found

    def build(self, settings: Settings) -> Benchmark:
        kind, arguments = self.benchmark_class, dict(self.recipe)
        del arguments["benchmark"]
        try:
            inspect.signature(kind).bind(settings, **arguments)
        except TypeError as error:
            raise LogicError(f"{self.name} needs the keys of a task's recipe: {error}") from None
        return kind(settings, **arguments)


@dataclass(frozen=True, kw_only=True)
class QuestionSet(Dataset):
    """Stories with lettered options."""

    generator: str
    """The module that makes them. It is imported on first use."""
    prompts: str
    """The module that holds what the question means, and the prompt for a program."""
    language: Language
    scale: str
    """What a level counts."""
    solver_level: int | None = None
    """Above it a right program can exceed the solver's limits, and would count as a failure."""


FRESH = "logic_fresh"
_FRESH_PUZZLES = {"sizes": ["2x2", "2x3", "3x3", "4x4", "5x5", "6x6", "8x8", "10x10"], "count": 25}
_SIZE_LADDER = {
    "sizes": [f"{h}x{a}" for h in range(2, 13) for a in range(2, 13) if abs(h - a) <= 2]
}
_STEP_LADDER = {"levels": sorted({round(200 ** (rung / 79)) for rung in range(80)})}
_WORD_PROBLEM = ("id", "family", "depth", "width", "problem", "reasoning_trace", "answer")
_QUESTION = (
    "id",
    "level",
    "context",
    "question",
    "options",
    "answer",
    "program",
    "reasoning_trace",
)


def _questions(family: str, **facts: Any) -> QuestionSet:
    usual: dict[str, Any] = {
        "name": f"{family}_generated",
        "family": family,
        "recipe": {"benchmark": "questions_generated", "dataset": family},
        "keys": _QUESTION,
        "test_sets": {FRESH: {}},
        "generator": f"lm_eval_tasks.generators.{family}",
        "prompts": f"lm_eval_tasks.benchmarks.questions.prompts_{family}",
    }
    return QuestionSet(**(usual | facts))


FALLACIES = _questions(
    "fallacies",
    name="logic_fallacies",
    recipe={"benchmark": "fallacies"},
    keys=(
        "id",
        "fallacy",
        "arm",
        "triplet",
        "context",
        "question",
        "options",
        "answer",
        "bait",
        "program",
    ),
    test_sets={},
    prompts="lm_eval_tasks.benchmarks.questions.prompts_folio",
    language="fol",
    scale="steps",
)
_ALL = (
    Dataset(
        "zebralogic_generated",
        "zebralogic",
        {"benchmark": "zebralogic_generated"},
        ("id", "size", "puzzle", "solution"),
        {FRESH: _FRESH_PUZZLES, "zebralogic_frontier": _SIZE_LADDER},
    ),
    *(
        Dataset(
            f"mathgap_{name}", "mathgap", {"benchmark": "mathgap", "family": name}, _WORD_PROBLEM
        )
        for name in FAMILIES
    ),
    Dataset(
        "mathgap_mixed",
        "mathgap",
        {"benchmark": "mathgap", "family": "mixed"},
        (*_WORD_PROBLEM, "level", "program"),
        {FRESH: {}, "mathgap_frontier": _STEP_LADDER},
        by_default=False,
    ),
    _questions("folio", language="fol", scale="premises needed", solver_level=30),
    _questions(
        "proofwriter",
        language="rules",
        scale="proof depth",
        solver_level=100,
        test_sets={FRESH: {}, "proofwriter_frontier": _STEP_LADDER},
    ),
    _questions("ar_lsat", language="constraints", scale="entities"),
    FALLACIES,
)
DATASETS = {dataset.name: dataset for dataset in _ALL}
QUESTION_SETS = {d.family: d for d in _ALL if isinstance(d, QuestionSet) and d is not FALLACIES}
"""Those that have published problems too."""


def is_frontier(test_set: str) -> bool:
    """Its settings are then the ladder of levels that it chooses from."""
    return test_set.endswith("_frontier")


def question_set(family: str) -> QuestionSet:
    if family == FALLACIES.family:
        return FALLACIES
    if family not in QUESTION_SETS:
        raise LogicError(f"the recipe's dataset is one of {', '.join(QUESTION_SETS)}, not {family}")
    return QUESTION_SETS[family]


def families() -> dict[str, list[Dataset]]:
    """Ours, and then those of installed packages."""
    found: dict[str, list[Dataset]] = {}
    for dataset in _ALL:
        found.setdefault(dataset.family, []).append(dataset)
    for name in registry.packaged("benchmark"):
        found.setdefault(name, [Dataset(name, name, {"benchmark": name})])
    return found


def dataset_of(task: object) -> Dataset:
    """By the name of a family, or of any task that begins with one. The longest name wins."""
    known = families() | {FALLACIES.name: [FALLACIES]}
    for name in sorted(known, key=len, reverse=True):
        if f"{task}_".startswith(f"{name}_"):
            return DATASETS.get(str(task), known[name][0])
    raise LogicError(f"the data_source {task!r:.60} starts with none of {', '.join(known)}")
