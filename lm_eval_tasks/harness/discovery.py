"""Add our task folder, and those of packages that extend us, to the harness's TaskManager."""

import functools
import inspect
from collections.abc import Iterable, Iterator
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lm_eval_tasks.harness import console, internals
from lm_eval_tasks.tasks import SWEEP, TASKS


def extend_task_manager() -> None:
    """A release that does not fit is left as it is, so that its own tasks still run."""
    if reason := internals.misfit():
        console.report_tasks_off(reason)
        return
    original, build_index = internals.MANAGER_INIT.get(), internals.BUILD_INDEX.get()
    signature = inspect.signature(original)
    ours: list[Path] = []

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        call = signature.bind(self, *args, **kwargs)
        given, metadata = call.arguments.get("include_path"), call.arguments.get("metadata")
        paths = list(given) if isinstance(given, (list, tuple)) else [given] if given else []
        ours[:] = _task_folders()
        call.arguments["include_path"] = [*ours, *paths]
        if worker := (metadata or {}).get(SWEEP):
            internals.start_quickly(needs_torch=not (worker["hosted"] and worker["only_ours"]))
            if worker["only_ours"]:  # indexing the others is half of a launch
                call.arguments["include_defaults"] = False
        if metadata and "logic" in metadata:
            from lm_eval_tasks.settings import dotted  # slow, and other runs do not need it

            call.arguments["metadata"] = dotted(metadata)
        original(*call.args, **call.kwargs)
        self.include_path, self.metadata = given, metadata

    @functools.wraps(build_index)
    def build(paths: Iterable[Path], *args: Any, **kwargs: Any) -> Any:
        return build_index(list(_without_repeats(list(paths), ours)), *args, **kwargs)

    internals.MANAGER_INIT.set(__init__)
    internals.BUILD_INDEX.set(staticmethod(build))


def _without_repeats(paths: list[Path], ours: list[Path]) -> Iterator[Path]:
    """The user or the harness may name our folders too, and each task would draw a warning."""
    real = [Path(path).resolve() for path in paths]
    for at, folder in enumerate(real):
        repeated = folder in real[at + 1 :] or any(other in folder.parents for other in real)
        if not (repeated and any(map(folder.is_relative_to, ours))):
            yield paths[at]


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
