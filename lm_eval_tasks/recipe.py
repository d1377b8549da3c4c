"""A task's `recipe` names a benchmark and a method. It is saved with the results for rescoring."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.base import Method
from lm_eval_tasks.settings import Settings


def build_method(recipe: Mapping[str, Any], settings: Settings) -> Method[Benchmark]:
    """The method on its benchmark. The recipe's other keys go to the benchmark's constructor."""
    options = {key: value for key, value in recipe.items() if key not in ("benchmark", "method")}
    benchmark = _find("benchmark", recipe.get("benchmark"))(settings, **options)
    method: Method[Benchmark] = _find("method", recipe.get("method"))(benchmark, settings)
    return method


def settings_in_force(method: Method[Benchmark]) -> dict[str, Any]:
    return {
        key: value
        for part in (method.benchmark, method)
        for key, value in part.settings.model_dump(mode="json", include=set(part.uses)).items()
    }


def _find(kind: str, name: object) -> Any:
    # A recipe can come from a results file, so it may name only our own modules.
    package = importlib.import_module(f"lm_eval_tasks.{kind}s")
    if name in [module.name for module in pkgutil.iter_modules(package.__path__)]:
        module = importlib.import_module(f"{package.__name__}.{name}")
        if found := getattr(module, kind.upper(), None):
            return found
    raise LogicError(f"this version of lm-eval-logic has no {kind} named {name!r}")
