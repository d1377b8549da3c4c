"""What a user wrote under `logic`, in a task file or in `--metadata`."""

import json
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, ClassVar, TypeVar

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from lm_eval_tasks import options
from lm_eval_tasks.errors import LogicError

KEY = "logic"
O = TypeVar("O", bound=options.Options)  # noqa: E741


class Settings:
    """Settings as they were given. Each benchmark and method takes its own from them."""

    def __init__(self, /, **given: Any) -> None:
        self.given = given

    @classmethod
    def read(cls, given: object) -> "Settings":
        return cls(**_mapping(given, f'"{KEY}"'))

    @classmethod
    def for_task(cls, task: str, *layers: Mapping[str, Any]) -> "Settings":
        """A later layer wins, key by key. Within one, `tasks` wins, and a name over a pattern."""
        given: dict[str, Any] = {}
        for layer in layers:
            given |= {key: value for key, value in layer.items() if key != "tasks"}
            for pattern, own in sorted(scoped(layer).items(), key=lambda item: item[0] == task):
                given |= own if fnmatchcase(task, pattern) else {}
        return cls(**given)

    def of(self, kind: type[O]) -> O:
        """Validated, and with the defaults of `kind`. The error names each wrong setting."""
        try:
            return kind.model_validate_json(json.dumps(self.given, default=str))
        except ValidationError as error:
            raise LogicError("; ".join(map(_complaint, error.errors()))) from None

    def with_defaults(self, **defaults: object) -> "Settings":
        return Settings(**(defaults | self.given))

    def __getattr__(self, name: str) -> Any:
        if name not in _Released.model_fields:
            raise AttributeError(name)
        return getattr(self.of(_Released), name)


class _Released(options.RunOptions):
    """What `settings.count` and the like give a class that has `uses` and no `Options`."""

    count: options.Count = 1
    sizes: options.Sizes = ()
    levels: options.Levels = ()
    order: str = "canonical"
    distractors: int = 0
    numbers: options.Bounds = (2, 20)
    split: str = "dev"
    samples: options.Samples = 32
    rounds: options.Rounds = 0
    backup: str = "cot"
    backtrack: bool = True
    refine: str = "all"


class Configurable:
    """A benchmark or a method. It finds its settings in `options`."""

    Options: ClassVar[type[options.Options]] = options.Options
    uses: ClassVar[tuple[str, ...]] = ()
    """Settings that it reads from `settings` without declaring them in `Options`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.options: Any = settings.of(self.Options)

    @classmethod
    def setting_fields(cls) -> dict[str, FieldInfo]:
        undeclared = {name: f for name, f in _Released.model_fields.items() if name in cls.uses}
        return undeclared | cls.Options.model_fields

    def settings_in_force(self) -> dict[str, Any]:
        undeclared = self.settings.of(_Released) if self.uses else options.Options()
        return {
            **undeclared.model_dump(mode="json", include=set(self.uses)),
            **self.options.model_dump(mode="json"),
        }


def logic_in(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The `logic` object of some metadata, and over it the keys such as `logic.seed`."""
    logic = _mapping(metadata.get(KEY, {}), f'"{KEY}"')
    for key, value in metadata.items():
        if is_setting(key) and key != KEY:
            logic = _with(logic, key.split(".")[1:], value)
    return logic


def dotted(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata with `logic` spelled key by key, so that it replaces no task file's `logic`."""
    if not isinstance(logic := metadata.get(KEY), Mapping):
        return dict(metadata)
    rest = {key: value for key, value in metadata.items() if key != KEY}
    return dict(_leaves(KEY, logic)) | rest


def is_setting(key: object) -> bool:
    return str(key).partition(".")[0] == KEY


def scoped(logic: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The settings under `tasks`, by task name or pattern."""
    tasks = _mapping(logic.get("tasks", {}), "setting 'tasks'", '{"folio*": {"rounds": 1}}')
    return {pattern: _mapping(own, f"setting 'tasks.{pattern}'") for pattern, own in tasks.items()}


def _leaves(path: str, content: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        nests = isinstance(value, Mapping) and value and not any("." in str(k) for k in value)
        yield from _leaves(f"{path}.{key}", value) if nests else [(f"{path}.{key}", value)]


def _with(content: object, path: list[str], value: object) -> dict[str, Any]:
    old = dict(content) if isinstance(content, Mapping) else {}
    key, *rest = path
    return old | {key: _with(old.get(key), rest, value) if rest else value}


def _mapping(given: object, name: str, example: str = '{"seed": 7}') -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise LogicError(f"{name} takes an object such as {example}, not {given!r}")
    return {str(key): value for key, value in given.items()}


def _complaint(error: Any) -> str:
    why = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return str(why)
    got = "" if error["type"] == "missing" else f", got {error['input']!r}"
    return f"setting {error['loc'][0]!r}: {why}{got}"
