"""A task's `recipe` names a benchmark and a method. It is saved with the results for rescoring."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.own.benchmark import OwnOptions, with_own_parts
from lm_eval_tasks.settings import Settings

Kind = Literal["benchmark", "method"]
_BASES: dict[Kind, type] = {"benchmark": Benchmark, "method": Method}


def build_method(recipe: Mapping[str, Any], settings: Settings) -> Method[Benchmark]:
    """The method on its benchmark. The recipe's other keys go to the benchmark's constructor."""
    arguments = {key: value for key, value in recipe.items() if key not in _BASES}
    benchmark_class, method_class = (_find(kind, recipe.get(kind)) for kind in _BASES)
    try:
        inspect.signature(benchmark_class).bind(settings, **arguments)
    except TypeError as error:
        raise LogicError(f"the recipe does not fit {recipe['benchmark']}: {error}") from None
    if Scalable in method_class.requires and settings.given.get("problems"):
        raise LogicError(
            f"setting 'problems': the method {recipe['method']} needs problems generated as it goes"
        )
    benchmark = with_own_parts(benchmark_class, settings)(settings, **arguments)
    for ability in method_class.requires:
        if not isinstance(benchmark, ability):
            raise LogicError(
                f"the method {recipe['method']} cannot run on {recipe['benchmark']}: it needs a "
                f"benchmark that is {ability.__name__}"
            )
    method: Method[Benchmark] = method_class(benchmark, settings)
    check_names(settings.given.keys() - settings_in_force(method).keys())
    return method


def settings_in_force(method: Method[Benchmark]) -> dict[str, Any]:
    return method.benchmark.settings_in_force() | method.settings_in_force()


def check_names(names: Iterable[str]) -> None:
    """Refuse a setting that no installed benchmark or method has."""
    others = set(names) - RunOptions.model_fields.keys()
    if others and (unknown := others.difference(known := setting_names())):
        name = min(unknown)
        near = get_close_matches(name.lower(), known, n=1)
        hint = f"did you mean {near[0]!r}? T" if near else "t"
        raise LogicError(f"unknown setting {name!r} ({hint}he settings are {', '.join(known)})")


def setting_names() -> list[str]:
    names = {"tasks", *RunOptions.model_fields, *OwnOptions.model_fields}
    installed = entry_points()
    for kind in _BASES:
        for name in (*_own_modules(kind), *installed.select(group=_group(kind)).names):
            names |= _settings_of(kind, name)
    return sorted(names)


@cache
def _settings_of(kind: Kind, name: str) -> set[str]:
    try:
        part = _find(kind, name)
    except LogicError:  # a helper module, or a package that no task here needs
        return set()
    return {*part.Options.model_fields, *part.uses}


def _find(kind: Kind, name: object) -> Any:
    """A recipe can come from a results file, so it names only our modules and entry points."""
    if name in _own_modules(kind):
        module = importlib.import_module(f"lm_eval_tasks.{kind}s.{name}")
        if found := getattr(module, kind.upper(), None):
            return found
    points = {point.value: point for point in entry_points(group=_group(kind), name=str(name))}
    if not points:
        raise LogicError(
            f"there is no {kind} named {name!r}: neither lm-eval-logic nor an installed package "
            f"with the entry-point group {_group(kind)} has one"
        )
    if len(points) > 1:
        raise LogicError(f"several packages have a {kind} named {name!r}: {', '.join(points)}")
    ((source, point),) = points.items()
    try:
        found = point.load()
    except (ImportError, AttributeError) as error:
        raise LogicError(f"the {kind} {name} cannot be loaded from {source}: {error}") from None
    found = getattr(found, kind.upper(), found) if inspect.ismodule(found) else found
    if not (isinstance(found, type) and issubclass(found, _BASES[kind])):
        raise LogicError(f"the {kind} {name}, {source}, is not a subclass of {kind.capitalize()}")
    return found


@cache
def _own_modules(kind: Kind) -> list[str]:
    package = importlib.import_module(f"lm_eval_tasks.{kind}s")
    return [module.name for module in pkgutil.iter_modules(package.__path__)]


def _group(kind: Kind) -> str:
    return f"lm_eval_logic.{kind}s"
