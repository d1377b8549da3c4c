"""The typed settings of a benchmark, a method or a run, and the types that several share."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.puzzle import Size

MAX_RANGE = 10_000
_RANGE = re.compile(r"(\d{1,18})(?:(?:-|–|\.\.)(\d{1,18}))?")


class Options(BaseModel):
    """Subclass it with a field for each setting. It sees only the settings that it names."""

    model_config = ConfigDict(extra="ignore", frozen=True, strict=True)


def entries(value: Any) -> tuple[Any, ...]:
    """A list, one value, or a list typed as text, as the harness passes on `[4x4,5x5]`."""
    if isinstance(value, str):
        return tuple(re.findall(r"[^][(),;\s'\"]+", re.sub(r"\s*([-–x*×])\s*", r"\1", value)))
    return tuple(value) if isinstance(value, (list, tuple)) else (value,)


def _integers(value: Any) -> tuple[Any, ...]:
    found: list[Any] = []
    for entry in entries(value):
        if isinstance(entry, str) and (span := _RANGE.fullmatch(entry)):
            low, high = int(span[1]), int(span[2] or span[1])
            if not 0 <= high - low < MAX_RANGE:
                raise ValueError(f"a range runs upwards, over at most {MAX_RANGE:,} numbers")
            found += range(low, high + 1)
        else:
            found.append(entry)
    return tuple(found)


def _bounds(value: Any) -> tuple[Any, ...]:
    ends = entries(value)
    if len(ends) == 1 and (span := _RANGE.fullmatch(str(ends[0]))) and span[2]:
        return int(span[1]), int(span[2])
    if len(ends) != 2:
        raise ValueError("it takes the lowest and the highest number, such as 2,20")
    return _integers(ends)


def _sizes(value: Any) -> tuple[str, ...]:
    """Spelled one way. A range such as `2x2-3x4` holds every size between its corners."""
    found = []
    for entry in entries(value):
        first, _, last = str(entry).replace("–", "-").partition("-")
        try:
            low, high = Size.parse(first), Size.parse(last or first)
        except LogicError as error:
            raise ValueError(error) from None
        houses, attributes = (range(a, b + 1) for a, b in zip(low, high, strict=True))
        if not 0 < len(houses) * len(attributes) <= MAX_RANGE:
            raise ValueError(f"a range runs upwards, over at most {MAX_RANGE:,} sizes")
        found += [str(Size(h, a)) for h in houses for a in attributes]
    return tuple(found)


def _distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if not items:
        raise ValueError("it needs at least one entry")
    if len(set(items)) < len(items):
        raise ValueError("an entry is repeated")
    return items


def _text(value: Any) -> Any:
    """The harness reads `model_id=7` as a number."""
    return str(value) if type(value) in (int, float) else value


Seed = Annotated[int, Field(ge=0, lt=2**63)]
Count = Annotated[int, Field(ge=1, le=10**9, description="problems per size or level")]
Generator = Annotated[int, Field(ge=1, le=2, description="1 gives the problems of release 0.2")]
Samples = Annotated[int, Field(ge=1, le=1024)]
Rounds = Annotated[int, Field(ge=0, le=32)]
Levels = Annotated[
    tuple[int, ...],
    BeforeValidator(_integers),
    AfterValidator(_distinct),
    Field(description="such as 6,8 or 6-10"),
]
Sizes = Annotated[
    tuple[str, ...],
    BeforeValidator(_sizes),
    AfterValidator(_distinct),
    Field(description="houses by attributes, such as 4x4 or 2x2-3x4"),
]
Bounds = Annotated[
    tuple[int, int], BeforeValidator(_bounds), Field(description="the lowest and the highest")
]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]


class RunOptions(Options):
    """How the model is driven, whatever the benchmark and the method."""

    seed: Seed = 0
    thinking: Literal[True, False, "prefilled", None] = None
    max_refused: Annotated[float, Field(ge=0, le=1)] = 0.05
    journal: Text | None = None
    journal_batch: Annotated[int, Field(ge=1)] | None = None
    model_id: Text | None = None

    model_config = ConfigDict(protected_namespaces=())
