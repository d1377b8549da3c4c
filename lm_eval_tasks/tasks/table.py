"""Every task and group. `python -m lm_eval_tasks.tasks.table` writes their YAML files."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from lm_eval_tasks.benchmarks.datasets import DATASETS, FALLACIES, FRESH, QUESTION_SETS, is_frontier
from lm_eval_tasks.generators.mathgap import FAMILIES as PAPER_FAMILIES

FOLDER = Path(__file__).parent
METHODS = {
    "": "single_turn",
    "_bon": "best_of_n",
    "_self_verify": "self_verify",
    "_oracle_verify": "oracle_verify",
    "_logiclm": "logic_lm",
    "_logiclm_pp": "logic_lm_pp",
}
SUITE_TAGS = {"": "logic_suite", "_bon": "logic_suite_bon"}
REGIMES = ("primitive", "range", "iid")

# A change to a task's prompts, targets or grades raises its version, once in a release. Each list
# has patterns for the tasks and groups that one release raised.
_RAISED = (
    (
        "zebralogic_mc",
        *(
            puzzles + suffix
            for puzzles in ("zebralogic", "zebralogic_generated")
            for suffix in (*METHODS, "_checker_feedback")
        ),
        *(
            questions + suffix
            for questions in QUESTION_SETS
            for suffix in ("", "_direct", "_logiclm", "_logiclm_pp")
        ),
        *(
            f"mathgap{family}{regime}"
            for family in ("", *(f"_{family}" for family in PAPER_FAMILIES))
            for regime in ("", *(f"_{regime}" for regime in REGIMES))
        ),
    ),
    (
        FRESH,
        "zebralogic_mc",
        "zebralogic_frontier",
        "*_generated*",
        "*_logiclm*",
        "mathgap*",
        "proofwriter_frontier",
        "proofwriter_twins",
        *(questions + suffix for questions in QUESTION_SETS for suffix in (*METHODS, "_direct")),
    ),
)
LATEST_VERSION = 1 + len(_RAISED)

File = tuple[str, dict[str, Any]]


def files() -> dict[str, str]:
    """The text of each file, by its path in this folder."""
    every = (*_zebralogic(), *_questions(), *_mathgap(), _fresh_group(), *_frontiers(), *_twins())
    return {path: yaml.safe_dump(content, sort_keys=False) for path, content in every}


def _version(name: str) -> int:
    if name.startswith(FALLACIES.name):  # no earlier release had it
        return 1
    return 1 + sum(any(fnmatchcase(name, each) for each in patterns) for patterns in _RAISED)


def _zebralogic() -> Iterator[File]:
    for name in ("zebralogic", "zebralogic_generated"):
        yield from _every_method("zebralogic", name, suite=name == "zebralogic", benchmark=name)
        yield _task("zebralogic", f"{name}_checker_feedback", "checker_feedback", benchmark=name)
    yield _task("zebralogic", "zebralogic_mc", "single_turn", benchmark="zebralogic_mc")


def _questions() -> Iterator[File]:
    for dataset in QUESTION_SETS:
        for origin in ("", "_generated"):
            recipe = {"benchmark": f"questions{origin}", "dataset": dataset}
            yield from _question_tasks(dataset, dataset + origin, suite=not origin, **recipe)
    yield from _question_tasks(FALLACIES.family, FALLACIES.name, suite=False, **FALLACIES.recipe)


def _question_tasks(folder: str, name: str, *, suite: bool, **recipe: Any) -> Iterator[File]:
    yield from _every_method(folder, name, suite=suite, **recipe)
    yield _task(folder, f"{name}_direct", "single_turn", **recipe, direct=True)
    yield _task(folder, f"{name}_loglikelihood", "loglikelihood", **recipe, direct=True)


def _mathgap() -> Iterator[File]:
    for family in (*PAPER_FAMILIES, "mixed"):
        name, suite = f"mathgap_{family}", family in PAPER_FAMILIES
        yield from _every_method("mathgap", name, suite=suite, benchmark="mathgap", family=family)
    yield _mathgap_group("mathgap", [f"mathgap_{family}" for family in PAPER_FAMILIES])
    for regime in REGIMES:
        families = [f for f in PAPER_FAMILIES if (f, regime) != ("moved", "primitive")]
        names = [f"mathgap_{family}_{regime}" for family in families]
        for name, family in zip(names, families, strict=True):
            yield _task(
                "mathgap", name, "single_turn", benchmark="mathgap", family=family, regime=regime
            )
        yield _mathgap_group(f"mathgap_{regime}", names)


def _frontiers() -> Iterator[File]:
    for dataset in DATASETS.values():
        for name in filter(is_frontier, dataset.test_sets):
            path, task = _task(dataset.family, name, "frontier", None, **dataset.recipe)
            task["metadata"]["logic"] = dataset.test_sets[name]
            yield path, task | {"include": "../_frontier_yaml"}


def _twins() -> Iterator[File]:
    for folder in ("zebralogic", "proofwriter"):
        yield _task(folder, f"{folder}_twins", "twins", benchmark=f"{folder}_twins")


def _every_method(folder: str, name: str, *, suite: bool, **recipe: Any) -> Iterator[File]:
    for suffix, method in METHODS.items():
        yield _task(
            folder, name + suffix, method, SUITE_TAGS.get(suffix) if suite else None, **recipe
        )


def _task(folder: str, name: str, method: str, tag: str | None = None, **recipe: Any) -> File:
    return f"{folder}/{name}.yaml", {
        "include": "../_base_yaml",
        "task": name,
        **({"tag": tag} if tag else {}),
        **({"output_type": "multiple_choice"} if method == "loglikelihood" else {}),
        "recipe": {**recipe, "method": method},
        "metadata": {"version": _version(name)},
    }


def _mathgap_group(name: str, tasks: list[str]) -> File:
    return f"mathgap/_{name}.yaml", {
        "include": "_group_yaml",
        "group": name,
        "task": tasks,
        "metadata": {"version": _version(name)},
    }


def _fresh_group() -> File:
    tasks = {name: d.test_sets[FRESH] for name, d in DATASETS.items() if FRESH in d.test_sets}
    return f"groups/_{FRESH}.yaml", {
        "group": FRESH,
        "task": [{"task": name, "logic": own} if own else name for name, own in tasks.items()],
        "aggregate_metric_list": [{"metric": "acc", "weight_by_size": False}],
        "metadata": {"version": _version(FRESH)},
    }


if __name__ == "__main__":
    for path, text in files().items():
        (FOLDER / path).parent.mkdir(exist_ok=True)
        (FOLDER / path).write_text(text, encoding="utf-8")
