"""Run a command, and end all its processes once our input closes, as it does when our parent dies.

It is a process of its own, since nothing in the parent runs after SIGKILL.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

GRACE_SECONDS = 10  # a launcher needs a moment to end the ranks that it put in groups of their own
_LINGER_SECONDS = 1
NOT_STARTED, BY_SIGNAL = 127, 128


def end_group(group: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for zombies
        os.killpg(group, signal.SIGTERM)
        while time.monotonic() < deadline:
            os.killpg(group, 0)
            time.sleep(0.05)
        os.killpg(group, signal.SIGKILL)


def guard(command: list[str]) -> int:
    """The status is the command's, as a shell gives it."""
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(error, flush=True)
        return NOT_STARTED

    def end(seconds: float) -> None:
        end_group(process.pid, seconds) if os.name == "posix" else process.kill()

    orphaned = threading.Event()

    def watch() -> None:
        os.read(0, 1)
        orphaned.set()
        end(GRACE_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    end(GRACE_SECONDS if orphaned.is_set() else _LINGER_SECONDS)
    return BY_SIGNAL - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(guard(sys.argv[1:]))
