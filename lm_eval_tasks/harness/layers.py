"""Take a task's settings apart from the config in which the harness has merged them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lm_eval_tasks.harness.internals import LOAD_YAML
from lm_eval_tasks.settings import KEY, Settings, is_setting, logic_in
from lm_eval_tasks.tasks import SWEEP


@dataclass(frozen=True)
class Layers:
    version: Any
    defaults: list[dict[str, Any]]
    """The task file's settings, then those of its entry in a group."""
    typed: dict[str, Any]
    """Those of --metadata."""
    outside: dict[str, Any]
    """The other keys of --metadata and --model_args. They may hold a key, and are never saved."""
    assignment: str | None
    """The file that says what a sweep wants of this run."""

    @classmethod
    def read(cls, config: Mapping[str, Any]) -> "Layers":
        """A `logic` object replaces the file's whole, so the file is read again."""
        merged = dict(config.get("metadata") or {})
        source = Path(merged.pop("config_source", ""))
        assignment = merged.pop(SWEEP, {}).get("assignment")
        load_yaml = LOAD_YAML.get()
        written = (
            load_yaml(source, resolve_func=False).get("metadata") if source.is_file() else None
        )
        written = written if isinstance(written, Mapping) else {}
        version = merged.pop("version", written.get("version"))
        typed = {key: value for key, value in merged.items() if written.get(key, ...) != value}
        return cls(
            version,
            [logic_in(written), logic_in({KEY: config.get(KEY, {})})],
            logic_in(typed),
            {key: value for key, value in merged.items() if not is_setting(key)},
            assignment,
        )

    def settings(self, task: str) -> Settings:
        return Settings.for_task(task, *self.defaults, self.typed)
