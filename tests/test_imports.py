"""Imports run one way."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.support.runs import ROOT

PACKAGE = "lm_eval_tasks"
LAYERS = (
    "errors",
    "digests textfiles secrets progress interrupts text",
    "solvers weights",
    "generators scorers",
    "public stats data options conversation",
    "settings registry",
    "benchmarks",
    "methods own tasks",
    "recipe engine",
    "runs training",
    "harness rewards",
    "reports",
    "sweeps callbacks",
    "cli",
)
"""A part imports only from the lines above its own."""
LAYER = {part: at for at, parts in enumerate(LAYERS) for part in parts.split()}


def modules():
    for folder in (PACKAGE, "generators", "scorers", "solvers"):
        for path in (ROOT / folder).rglob("*.py"):
            parts = path.relative_to(ROOT).with_suffix("").parts
            name = ".".join(parts if folder == PACKAGE else (PACKAGE, *parts))
            yield name.removesuffix(".__init__"), ast.parse(path.read_text(encoding="utf-8"))


MODULES = dict(modules())


def imported_by(tree):
    """Also inside functions, but not for type checkers alone."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        yield from imported_by(node)
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module


IMPORTS = {name: set(imported_by(tree)) for name, tree in MODULES.items() if name != PACKAGE}


def part_of(module):
    return module.split(".")[1]


def test_a_part_imports_only_from_lower_layers():
    upwards = [
        (name, other)
        for name, others in IMPORTS.items()
        for other in others & IMPORTS.keys()
        if part_of(other) != part_of(name) and LAYER[part_of(other)] >= LAYER[part_of(name)]
    ]
    assert upwards == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: others & IMPORTS.keys() for name, others in IMPORTS.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)


@pytest.mark.parametrize("part", sorted(LAYER.keys() - {"harness", "sweeps", "callbacks"}))
def test_only_the_parts_that_run_models_import_the_harness(part):
    others = {other for name in IMPORTS if part_of(name) == part for other in IMPORTS[name]}
    assert [other for other in others if other.split(".")[0] == "lm_eval"] == []
