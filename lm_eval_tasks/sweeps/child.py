"""Run a command so that it shows no key, and so that none of its processes outlives us."""

import io
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from lm_eval_tasks.secrets import redact
from lm_eval_tasks.sweeps import guard

_LINGER_SECONDS = 1


def execute(command: Sequence[str], secrets: Sequence[str]) -> int:
    """Its exit status. Its output goes to standard error, less the secrets."""
    output = subprocess.PIPE if secrets else 2  # a pipe would cost it its progress bar
    with _guard() as enrol:
        process = subprocess.Popen(
            command,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=enrol,
        )
        relay = threading.Thread(target=_relay, args=(process.stdout, secrets), daemon=True)
        relay.start()
        waiter = threading.Thread(target=process.wait, daemon=True)  # it reaps after Ctrl-C too
        waiter.start()
        waiter.join()
    relay.join(guard.GRACE_SECONDS)  # a process that left the group may hold the pipe for ever
    return process.returncode


@contextmanager
def _guard() -> Iterator[Callable[[], object] | None]:
    """The guard is a process of its own, as nothing in this one runs after SIGKILL.

    The child calls what this yields before it starts, so that it is never unguarded.
    """
    if os.name != "posix":  # no process groups
        yield None
        return
    command = [sys.executable, "-I", "-S", guard.__file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        assert watcher.stdin
        pipe = watcher.stdin.fileno()
        try:
            yield lambda: os.write(pipe, b"%d\n" % os.getpid())
            watcher.communicate(str(_LINGER_SECONDS).encode())
        finally:
            watcher.stdin.close()
            watcher.wait()


def _relay(pipe: IO[bytes] | None, secrets: Sequence[str]) -> None:
    if pipe:
        with io.TextIOWrapper(pipe, errors="replace", newline="") as lines:
            for line in lines:
                print(redact(line, secrets), end="", file=sys.stderr, flush=True)
