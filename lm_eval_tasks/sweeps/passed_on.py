"""The options that a sweep gives to every `lm_eval`, and what it has to know of them."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from pydantic import TypeAdapter, ValidationError

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.arguments import Pairs
from lm_eval_tasks.harness.selection import Selection
from lm_eval_tasks.secrets import secrets_in
from lm_eval_tasks.settings import logic_in, scoped
from lm_eval_tasks.textfiles import read_text
from lm_eval_tasks.weights import Hashes

_SAMPLES = TypeAdapter(dict[str, list[int]])
_TAKE_PAIRS = ("gen_kwargs", "hf_hub_log_args", "wandb_args", "wandb_config_args", "trackio_args")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LogicError(message)


class PassedOn:
    def __init__(self, tasks: Sequence[str], metadata: Mapping[str, Any], rest: Sequence[str]):
        self.words, self._rest = [*_naming(tasks, metadata), *rest], rest

        parser = _Parser(add_help=False)
        parser.add_argument("--limit", "-L", type=float)
        parser.add_argument("--samples", "-E")
        parser.add_argument("--batch_size", "-b")
        parser.add_argument("--config", "-C")
        parser.add_argument("--include_path")
        for name in _TAKE_PAIRS:
            parser.add_argument(f"--{name}", nargs="+", action=Pairs)
        known: Namespace = parser.parse_known_args(rest)[0]
        if known.config:
            raise LogicError(
                "a sweep would override parts of --config: give its settings as options"
            )
        if (known.limit or 0) < 0:
            raise LogicError("--limit takes a number of problems, or a share of them, above 0")
        if known.limit is not None and known.samples:
            raise LogicError("--limit and --samples cannot both be given")
        self._chosen, self.batch_size = known, known.batch_size
        self.selection = Selection(tasks, known.include_path, metadata)

        # lm_eval quotes an option that it does not know, such as --api_key KEY.
        flags = [*pairwise(rest), *(word.partition("=")[::2] for word in rest)]
        typed = [{flag.lstrip("-"): value} for flag, value in flags if flag.startswith("--")]
        self.secrets = list(secrets_in([vars(known), metadata, typed]))

    @cached_property
    def identity(self) -> list[object]:
        """The options, and the content of the user's files that they lead to, if there are any."""
        tasks = self.selection.own_configs()
        named = _files_in([logic_in(self.selection.metadata), self._chosen.samples, tasks])
        content = [*map(repr, tasks), *map(Hashes().of, named)]
        return [self.words, *([content] if content else [])]

    @property
    def has_model_id(self) -> bool:
        logic = logic_in(self.selection.metadata)
        return any("model_id" in settings for settings in (logic, *scoped(logic).values()))

    def with_metadata(self, more: Mapping[str, Any]) -> list[str]:
        return [*_naming(self.selection.names, {**self.selection.metadata, **more}), *self._rest]

    def places(self, task: Any) -> Sequence[int]:
        """Of the problems that `--limit` or `--samples` leave to one of the selection's tasks."""
        from lm_eval.evaluator_utils import get_sample_size  # slow, and only a race needs it

        given = self._chosen.samples or "{}"
        try:
            samples = _SAMPLES.validate_json(next(map(read_text, _files_in(given)), given))
        except ValidationError:
            raise LogicError('--samples takes JSON such as {"folio": [0, 1]}, or a file') from None
        limit = get_sample_size(task, self._chosen.limit)
        places: Sequence[int] = task.places(limit, samples.get(task.task_name))
        return places


def _naming(tasks: Sequence[str], metadata: Mapping[str, Any]) -> list[str]:
    return ["--tasks", ",".join(tasks), "--metadata", json.dumps(metadata)]


def _files_in(settings: object, key: str = "") -> Iterator[Path]:
    """The files that settings name, such as the user's own prompt, and those of a data set."""
    if isinstance(settings, Mapping):
        for name, inner in settings.items():
            yield from _files_in(inner, str(name))
    elif isinstance(settings, list):
        for inner in settings:
            yield from _files_in(inner, key)
    elif isinstance(settings, str):
        with suppress(OSError, RuntimeError):  # text that cannot be a path
            path = Path(settings).expanduser()
            inside = sorted(path.rglob("*")) if key.endswith("problems") else []
            yield from filter(Path.is_file, [path, *inside])
