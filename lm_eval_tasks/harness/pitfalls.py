"""Settings that were typed, but would have no effect."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from fnmatch import filter as matching
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import setting_names
from lm_eval_tasks.settings import KEY, scoped


def refuse_near_misses(outside: Mapping[str, Any]) -> None:
    """`outside` holds the keys of --metadata and --model_args that are not under "logic"."""
    for key, value in outside.items():
        if _looks_like_ours(key) and ("." in key or isinstance(value, Mapping)):
            raise LogicError(
                f'--metadata has {key!r}: settings go under "{KEY}", as in {KEY}.seed=7'
            )


def stray_settings(outside: Mapping[str, Any], model: Any) -> Iterator[str]:
    """The harness mixes the two flags, so a key is known as the model's only by the model."""
    names = setting_names() if outside else []
    stray = [
        key
        for key, value in outside.items()
        if (key.lower() in names or _looks_like_ours(key))
        and value not in internals.stored_arguments(model, key)
    ]
    if stray:
        yield (
            f'Ignoring {", ".join(sorted(stray))}: settings go under "{KEY}" in --metadata, as in '
            f"{KEY}.seed=7."
        )


def unused_settings(given: Mapping[str, Any], used: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """`used` has the names of the settings that each task of the run reads."""

    def idle(names: Iterable[str], tasks: Iterable[str]) -> str:
        read = {"tasks", *RunOptions.model_fields, *(key for task in tasks for key in used[task])}
        return ", ".join(sorted(set(names) - read))

    if names := idle(given, used):
        yield f"No task of this run uses the setting {names}."
    for pattern, own in scoped(given).items():
        if not (tasks := matching(used, pattern)):
            yield f"The setting tasks has {pattern!r}, which matches no task of this run."
        elif names := idle(own, tasks):
            yield f"No task that matches {pattern!r} uses the setting {names}."


def _looks_like_ours(key: str) -> bool:
    head = key.lower().replace("_", ".").replace("-", ".").partition(".")[0]
    return head != "login" and bool(get_close_matches(head, [KEY], cutoff=0.8))
