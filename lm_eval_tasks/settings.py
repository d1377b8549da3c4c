"""The settings under `--metadata '{"logic": {...}}'`."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.puzzle import Size


class Settings(BaseModel):
    """One object serves every task of a run. Each task fills in its own defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    count: Annotated[int, Field(ge=1, le=10**9)] = 1
    sizes: Annotated[tuple[str, ...], Field(min_length=1)] = ()
    levels: Annotated[tuple[int, ...], Field(min_length=1)] = ()
    order: Literal["canonical", "shuffled"] = "canonical"
    distractors: Annotated[int, Field(ge=0)] = 0
    numbers: tuple[int, int] = (2, 20)
    split: Literal["dev", "test"] = "dev"
    thinking: Literal[True, False, "prefilled", None] = None
    samples: Annotated[int, Field(ge=1, le=1024)] = 32
    rounds: Annotated[int, Field(ge=0, le=32)] = 0
    backup: Literal["cot", "random", "none"] = "cot"
    backtrack: bool = True
    refine: Literal["all", "failed"] = "all"
    journal: Annotated[str, Field(min_length=1)] | None = None
    journal_batch: Annotated[int, Field(ge=1)] | None = None

    @classmethod
    def read(cls, given: object) -> "Settings":
        """Validate what a user wrote. The error names each setting that is wrong."""
        if not isinstance(given, dict):
            raise LogicError(f'"logic" takes an object such as {{"seed": 7}}, not {given!r}')
        try:
            return cls.model_validate_json(json.dumps(given, default=str))
        except ValidationError as error:
            raise LogicError("; ".join(map(_complaint, error.errors()))) from None

    def with_defaults(self, **defaults: object) -> "Settings":
        unset = {key: value for key, value in defaults.items() if key not in self.model_fields_set}
        return self.model_copy(update=unset)

    @field_validator("sizes")
    @classmethod
    def _spell_sizes_one_way(cls, sizes: tuple[str, ...]) -> tuple[str, ...]:
        try:
            return _without_repeats(tuple(str(Size.parse(size)) for size in sizes))
        except LogicError as error:
            raise ValueError(error) from None

    @field_validator("levels")
    @classmethod
    def _check_levels(cls, levels: tuple[int, ...]) -> tuple[int, ...]:
        return _without_repeats(levels)


def _without_repeats(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(items)) < len(items):
        raise ValueError("an entry is repeated")
    return items


def _complaint(error: Any) -> str:
    name = error["loc"][0]
    if error["type"] == "extra_forbidden":
        return f"unknown setting {name!r} (the settings are {', '.join(Settings.model_fields)})"
    return f"setting {name!r}: {error['msg'].removeprefix('Value error, ')}, got {error['input']!r}"
