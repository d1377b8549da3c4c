"""At which training step a checkpoint stands, by its name."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
_STEP = re.compile(r"(.*(?<![a-z])(?:checkpoint|ckpt|steps?|iter(?:ation)?)[-_=]?)(\d{1,15})", re.I)
_STAGE = re.compile(r".*(?<![a-z])(?:stage|phase)[-_]?(\d{1,3})", re.I)
_STAGE_NUMBER = re.compile(r"(?<=stage)[-_]?\d+|(?<=phase)[-_]?\d+", re.I)


def step_of(name: str) -> int | None:
    match = _STEP.match(name)
    return int(match[2]) if match else None


def training_of(name: str) -> str:
    """What the checkpoints of one training have in common: the name up to the step."""
    return _STEP.sub(r"\1\n", name, count=1).partition("\n")[0]


def trainings(models: Mapping[str, str]) -> dict[str, dict[int, str]]:
    """From each label's model: for each training, the label at each step, in order."""
    found: dict[str, dict[int, str]] = {}
    for (label, model), step in zip(
        models.items(), total_steps(list(models.values())), strict=True
    ):
        if step is not None:
            name = f"{_STAGE_NUMBER.sub('*', training_of(model))}*"
            while step in found.get(name, {}):  # the same checkpoint with other settings
                name += "′"
            found.setdefault(name, {})[step] = label
    return {name: dict(sorted(steps.items())) for name, steps in found.items()}


def in_step_order(items: Sequence[T], name_of: Callable[[T], str] = str) -> list[T]:
    """Those with a step in its order. The others, such as a base model, keep their places."""
    steps = dict(enumerate(total_steps(list(map(name_of, items)))))
    order = iter(sorted((step, at) for at, step in steps.items() if step is not None))
    return [items[at if step is None else next(order)[1]] for at, step in steps.items()]


def total_steps(names: Sequence[str]) -> list[int | None]:
    """Where a stage counts its steps anew, as in OLMo's `stage2-step2000`, they are added on."""
    own = [(_stage_of(name), step_of(name)) for name in names]
    offsets, reached = {}, -1
    for stage in sorted({stage for stage, step in own if step is not None}):
        steps = [step for other, step in own if other == stage and step is not None]
        offsets[stage] = reached if min(steps) <= reached else 0
        reached = offsets[stage] + max(steps)
    return [None if step is None else offsets[stage] + step for stage, step in own]


def natural_key(name: str) -> str:
    """Sorts 9 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _stage_of(name: str) -> int:
    match = _STAGE.match(training_of(name))
    return int(match[1]) if match else 0
