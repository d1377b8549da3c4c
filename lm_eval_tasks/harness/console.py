"""Speak to the user of `lm_eval` as the harness does, and without tracebacks."""

import logging
import re
import sys
from pathlib import Path
from traceback import walk_tb
from types import TracebackType

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.interrupts import is_interrupt, report_interrupt
from lm_eval_tasks.tasks import TASKS

_former_hook = sys.excepthook
_task_loaded = _tasks_off = False


def attach() -> None:
    """Called when one of our tasks is loaded."""
    global _task_loaded
    _task_loaded = True
    # The harness's command line sets up only its own logger.
    ours, theirs = logging.getLogger("lm_eval_tasks"), logging.getLogger("lm_eval")
    if not logging.getLogger().handlers:
        for handler in theirs.handlers:
            ours.addHandler(handler)
    ours.setLevel(ours.level or theirs.level)
    explain_errors()


def explain_errors() -> None:
    global _former_hook
    if sys.excepthook is not _explain:
        _former_hook, sys.excepthook = sys.excepthook, _explain


def report_tasks_off(reason: str) -> None:
    global _tasks_off
    _tasks_off = True
    logging.getLogger(__name__).warning("lm-eval-logic: %s", reason)


def _explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """A Python program keeps its tracebacks, and so does a run of other tasks."""
    on_command_line = any(frame.f_code.co_name == "cli_evaluate" for frame, _ in walk_tb(trace))
    if not (on_command_line and (_task_loaded or _names_our_tasks())):
        _former_hook(kind, error, trace)
    elif isinstance(error, LogicError):
        print(f"lm-eval-logic: {error}", file=sys.stderr)
    elif is_interrupt(error):
        sys.exit(report_interrupt())
    elif not (_tasks_off and str(error).startswith("Tasks not found")):  # we have said why
        _former_hook(kind, error, trace)


def _names_our_tasks() -> bool:
    """The harness loads the tasks last, after its index and the model. Tags start with logic_."""
    ours = {path.stem for path in Path(TASKS).rglob("*.yaml")}
    words = re.split(r"[\s,=]", " ".join(sys.argv[1:]))
    return any(word in ours or word.startswith("logic_") for word in words)
