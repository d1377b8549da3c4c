"""A task's `recipe` names a benchmark and a method. It is saved with the results for rescoring."""

import inspect
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, partial
from typing import Any

from lm_eval_tasks import registry
from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.customize import CustomOptions, customized
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.settings import Settings

_KINDS: tuple[registry.Kind, ...] = ("benchmark", "method")


def build_method(recipe: Mapping[str, Any], settings: Settings) -> Method[Benchmark]:
    """The method on its benchmark. The recipe's other keys go to the benchmark's constructor."""
    arguments = {key: value for key, value in recipe.items() if key not in _KINDS}
    benchmark_class, method_class = (registry.find(kind, recipe.get(kind)) for kind in _KINDS)
    try:
        inspect.signature(benchmark_class).bind(settings, **arguments)
    except TypeError as error:
        raise LogicError(f"the recipe does not fit {recipe['benchmark']}: {error}") from None
    if Scalable in method_class.requires and settings.given.get("problems"):
        raise LogicError(
            f"setting 'problems': the method {recipe['method']} needs problems generated as it goes"
        )
    benchmark = customized(partial(benchmark_class, **arguments), settings)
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
    names = {"tasks", *RunOptions.model_fields, *CustomOptions.model_fields}
    for kind in _KINDS:
        for name in registry.names(kind):
            names |= _settings_of(kind, name)
    return sorted(names)


@cache
def _settings_of(kind: registry.Kind, name: str) -> set[str]:
    try:
        part = registry.find(kind, name)
    except LogicError:  # a package that no task here needs
        return set()
    return {*part.Options.model_fields, *part.uses}
