"""Make the harness find our tasks: it has no entry point for them.

`lm_eval_tasks.pth` runs `install` at every interpreter start, so this module imports only what
the interpreter has loaded by then.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_PACKAGE, _COMMAND = "lm_eval.tasks", "lm_eval.__main__"


def install() -> None:
    if os.environ.get("LM_EVAL_LOGIC_NO_HOOK", "0") in ("", "0") and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    """Lets the other finders locate the harness's task package, and extends it once it has run."""

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name == _COMMAND:  # for a Ctrl-C that comes before our tasks are loaded
            from lm_eval_tasks.harness.console import explain_errors

            explain_errors()
        if name != _PACKAGE:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_then_extend(module: "ModuleType") -> None:
            run(module)
            from lm_eval_tasks.harness.discovery import extend_task_manager

            extend_task_manager()

        spec.loader.exec_module = run_then_extend  # type: ignore[method-assign]
        return spec
