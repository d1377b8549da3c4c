"""Speak to the user of `lm_eval` as the harness does, and without tracebacks."""

import logging
import sys
from traceback import walk_tb
from types import TracebackType

from lm_eval_tasks.errors import LogicError

_former_hook = sys.excepthook


def attach() -> None:
    global _former_hook
    # The harness's command line sets up only its own logger.
    ours, theirs = logging.getLogger("lm_eval_tasks"), logging.getLogger("lm_eval")
    if not logging.getLogger().handlers:
        for handler in theirs.handlers:
            ours.addHandler(handler)
    ours.setLevel(ours.level or theirs.level)
    if sys.excepthook is not _explain:
        _former_hook, sys.excepthook = sys.excepthook, _explain


def _explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """A Python program keeps its tracebacks."""
    on_command_line = any(frame.f_code.co_name == "cli_evaluate" for frame, _ in walk_tb(trace))
    if on_command_line and isinstance(error, LogicError):
        print(f"lm-eval-logic: {error}", file=sys.stderr)
    elif on_command_line and isinstance(error, KeyboardInterrupt):
        print("lm-eval-logic: interrupted", file=sys.stderr)
    else:
        _former_hook(kind, error, trace)
