"""Add our task folder to the harness's TaskManager."""

import functools
import inspect
import logging
import re
import sys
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
    if _reads_entry_points(tasks_package):
        return
    original = manager.__init__
    signature = inspect.signature(original)

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        call = signature.bind(self, *args, **kwargs)
        given = call.arguments.get("include_path")
        paths = list(given) if isinstance(given, (list, tuple)) else [given] if given else []
        ours = Path(TASKS).resolve()
        if not any(ours.is_relative_to(Path(path).resolve()) for path in paths):
            call.arguments["include_path"] = [TASKS, *paths]
        original(*call.args, **call.kwargs)
        self.include_path = given

    manager.__init__ = __init__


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


def _reads_entry_points(tasks_package: ModuleType) -> bool:
    """Whether the harness's task loading names the entry-point group that we declare."""
    prefix = tasks_package.__name__
    files = [
        getattr(module, "__file__", None)
        for name, module in list(sys.modules.items())
        if name.startswith(prefix) or (name.startswith("lm_eval.") and "plugin" in name)
    ]
    source = "".join(Path(file).read_text("utf-8", "replace") for file in files if file)
    return bool(
        re.search("entry.?point", source) and re.search(r"""["']lm_eval\.tasks["']""", source)
    )
