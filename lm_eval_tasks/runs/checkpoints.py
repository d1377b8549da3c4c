"""Checkpoints by name: which ones a pattern means, and at which training step each stands."""

import glob
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from lm_eval_tasks.errors import LogicError

T = TypeVar("T")
_STEP = re.compile(r"(.*(?<![a-z])(?:checkpoint|ckpt|steps?|iter(?:ation)?)[-_=]?)(\d{1,15})", re.I)


def step_of(name: str) -> int | None:
    match = _STEP.match(name)
    return int(match[2]) if match else None


def training_of(name: str) -> str:
    """What the checkpoints of one training have in common: the name up to the step."""
    return _STEP.sub(r"\1\n", name, count=1).partition("\n")[0]


def in_step_order(items: Sequence[T], name_of: Callable[[T], str] = str) -> list[T]:
    """Those with a step in its order. The others, such as a base model, keep their places."""
    steps = {at: step_of(name_of(item)) for at, item in enumerate(items)}
    order = iter(sorted((step, at) for at, step in steps.items() if step is not None))
    return [items[at if step is None else next(order)[1]] for at, step in steps.items()]


def expand(arguments: Iterable[str]) -> list[str]:
    """Paths, patterns and the names of hosted models, each once."""
    names = []
    for argument in arguments:
        path = Path(argument).expanduser()
        if path.exists():
            names.append(str(path))
        elif re.search(r"[*?[]", argument) and "://" not in argument:
            found = [Path(match) for match in glob.glob(str(path))]  # noqa: PTH207 (it may be absolute)
            models = [str(match) for match in found if match.is_dir() or match.suffix == ".gguf"]
            if not models:
                raise LogicError(f"no checkpoint matches {argument}")
            names += sorted(models, key=natural_key)
        else:
            names.append(argument)
    return in_step_order(list(dict.fromkeys(names)))


def natural_key(name: str) -> str:
    """Sorts 9 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
