"""See that a run's output can be written, and that a failure to write it is not a success."""

import atexit
import logging
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals

failures: list[str] = []
"""Why the harness could not write its output."""


def check_output() -> Iterator[str]:
    """Before the first request. It yields warnings."""
    path, logs_samples = internals.command_output()
    _watch(on_command_line=bool(path))
    if not path:
        return
    folder = Path(path).parent if path.endswith(".json") else Path(path)
    there = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (there.is_dir() and os.access(there, os.W_OK | os.X_OK)):
        raise LogicError(f"--output_path: {there} is not a folder that may be written to")
    if not logs_samples:
        yield (
            "Without --log_samples the replies are not written to --output_path, so compare, "
            "rescore and export cannot read this run."
        )


@cache
def _watch(*, on_command_line: bool) -> None:
    internals.on_failure_to_save(lambda error: failures.append(str(error)))
    if on_command_line:  # before the journal's handler is registered, so that it runs after it
        atexit.register(_fail)


def _fail() -> None:
    """Not at once: the table that the harness prints next is then the only copy of the scores."""
    if failures:
        print(f"lm-eval-logic: the results were not written: {failures[0]}", file=sys.stderr)
        logging.shutdown()
        sys.stdout.flush()
        os._exit(1)  # an exit handler has no other way to set the status
