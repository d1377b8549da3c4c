"""What `--tasks` means, found as `lm_eval` finds it, but without its slow index of stock tasks."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.datasets import DATASETS
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals
from lm_eval_tasks.tasks import TASKS


@dataclass(frozen=True)
class Selection:
    names: Sequence[str]
    """Tasks, groups, tags, patterns, task files, or one folder of them."""
    include_path: str | None
    metadata: Mapping[str, Any]

    def own_configs(self) -> list[dict[str, Any]]:
        """What the user's task files say, of those that it draws on, with what they include."""
        if not self.include_path and not any(map(_task_files, self.names)):
            return []
        ours = Path(TASKS).resolve()
        found = ((path, config) for _, path, config in self._members() if path)
        return [config for path, config in found if not path.resolve().is_relative_to(ours)]

    @cached_property
    def is_all_ours(self) -> bool:
        """Whether it means the same without the harness's own tasks."""
        starts = ("logic_", *{dataset.family for dataset in DATASETS.values()})
        if any(
            glob.has_magic(n) and not (n.startswith(starts) or _task_files(n)) for n in self.names
        ):
            return False
        return all(config.keys() & {"recipe", "group"} for _, _, config in self._members())

    def load(self) -> dict[str, Any]:
        """Each task by its name. All must be ours."""
        for name, _, config in self._members():
            if not config.keys() & {"recipe", "group"}:
                raise LogicError(f"{name} is not a task of lm-eval-logic")
        try:
            return dict(self.manager.load(self.specs())["tasks"])
        except ValueError as error:  # such as a task that is named twice
            raise LogicError(str(error)) from None

    def specs(self) -> list[str | dict[str, Any]]:
        """As `simple_evaluate` takes them."""
        return [s if isinstance(s, str) else _read(s, functions=True) for s in self._matches()]

    @cached_property
    def manager(self) -> Any:
        from lm_eval.tasks import TaskManager  # slow, and other commands do not need it

        internals.require_harness()
        return TaskManager(
            include_path=self.include_path, include_defaults=False, metadata=dict(self.metadata)
        )

    def _matches(self) -> list[str | Path]:
        found = (self.manager.match_tasks([n]) or _task_files(n) or [n] for n in self.names)
        return list(dict.fromkeys(spec for specs in found for spec in specs))

    def _members(self) -> Iterator[tuple[str, Path | None, dict[str, Any]]]:
        """Every task and group, at any depth. An unknown name has an empty config."""
        waiting: list[Any] = self._matches()
        seen = set()
        while waiting:
            spec = waiting.pop(0)
            if isinstance(spec, dict):  # a member of a group, with overrides
                inner = [spec["group"]] if spec.get("group") in self.manager.task_index else []
                waiting += inner or _listed(spec.get("task"))
            elif spec not in seen:
                seen.add(spec)
                entry = self.manager.task_index.get(spec)
                if entry and entry.cfg is None:  # a tag
                    waiting += sorted(entry.tags)
                    continue
                path = spec if isinstance(spec, Path) else entry and entry.yaml_path
                config = _read(path, functions=False) if path else {}
                yield str(spec), path, config
                waiting += _listed(config.get("task")) if "group" in config else []


def _task_files(name: str) -> list[Path]:
    pattern = name if name.endswith(".yaml") else str(Path(name, "*.yaml"))
    return sorted(Path(path).absolute() for path in glob.glob(pattern))  # noqa: PTH207 (it may be absolute)


def _listed(members: Any) -> list[Any]:
    return members if isinstance(members, list) else [members]


def _read(path: Path, *, functions: bool) -> dict[str, Any]:
    from yaml import YAMLError

    try:
        return dict(internals.LOAD_YAML.get()(path, resolve_func=functions))
    except (YAMLError, ValueError) as error:
        raise LogicError(f"{path} is not a task file: {' '.join(str(error).split())}") from None
