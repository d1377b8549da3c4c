"""Ctrl-C, in the forms in which it reaches the top of a command."""

import sys

STATUS = 130


def is_interrupt(error: BaseException | None) -> bool:
    """An extension module that is interrupted raises an error of its own.

    python-sat and ctypes, through which Z3 is called, tell the cause only in the message.
    """
    while error is not None and not isinstance(error, KeyboardInterrupt):
        native = type(error).__module__.startswith(("pysolvers", "pycard", "ctypes"))
        if native and "keyboardinterrupt" in str(error).lower().replace(" ", ""):
            return True
        error = error.__context__
    return error is not None


def report_interrupt() -> int:
    """Print the command's last line, and return its exit status."""
    print("lm-eval-logic: interrupted", file=sys.stderr)
    return STATUS
