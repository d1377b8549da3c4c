"""Add our task folder, and those of packages that extend us, to the harness's TaskManager."""

import functools
import inspect
import logging
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from lm_eval_tasks.harness.hook import TASKS

logger = logging.getLogger(__name__)


def extend_task_manager(tasks_package: ModuleType) -> None:
    manager: Any = getattr(tasks_package, "TaskManager", None)
    if not _fits(manager):
        logger.warning(
            "lm-eval-logic: this release of lm-eval does not fit the plugin, so the logic tasks "
            "are off; install lm-eval 0.4.12 or 0.4.13."
        )
        return
    original = manager.__init__
    signature = inspect.signature(original)

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        call = signature.bind(self, *args, **kwargs)
        given, metadata = call.arguments.get("include_path"), call.arguments.get("metadata")
        paths = list(given) if isinstance(given, (list, tuple)) else [given] if given else []
        missing = [
            folder
            for folder in _task_folders()
            if not any(folder.is_relative_to(Path(path).resolve()) for path in paths)
        ]
        call.arguments["include_path"] = [*missing, *paths]
        if metadata and "logic" in metadata:
            from lm_eval_tasks.settings import dotted  # slow, and other runs do not need it

            call.arguments["metadata"] = dotted(metadata)
        original(*call.args, **call.kwargs)
        self.include_path, self.metadata = given, metadata

    manager.__init__ = __init__


def _task_folders() -> list[Path]:
    """Ours, and `tasks/` in each package that has a benchmark or a method. None is imported."""
    groups = entry_points()
    packages = {
        point.module.partition(".")[0]
        for kind in ("benchmarks", "methods")
        for point in groups.select(group=f"lm_eval_logic.{kind}")
    }
    folders = [
        Path(location, "tasks")
        for spec in filter(None, map(find_spec, sorted(packages)))
        for location in spec.submodule_search_locations or ()
    ]
    return list(dict.fromkeys(f.resolve() for f in (Path(TASKS), *folders) if f.is_dir()))


def _fits(manager: Any) -> bool:
    """Whether the harness has the parts that this hook and our task class rest on."""
    from lm_eval.api import model, task

    needed = [
        (manager, "load"),
        (getattr(model, "LM", None), "gather_object"),
        (getattr(model, "CachingLM", None), "__getattr__"),
        (getattr(task, "Task", None), "build_all_requests"),
        (getattr(task, "Task", None), "doc_iterator"),
    ]
    return (
        all(hasattr(owner, name) for owner, name in needed)
        and "include_path" in inspect.signature(manager.__init__).parameters
    )
