"""A program that ends a process group once its input closes, as it does when its parent dies.

Its input is a line with the group, and then the seconds that it gets between SIGTERM and SIGKILL.
"""

import os
import signal
import sys
import time
from contextlib import suppress

GRACE_SECONDS = 10  # a launcher needs a moment to end the ranks that it put in groups of their own


def end_group(group: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for zombies
        os.killpg(group, signal.SIGTERM)
        while time.monotonic() < deadline:
            os.killpg(group, 0)
            time.sleep(0.05)
        os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    if leader := sys.stdin.readline():
        end_group(int(leader), float(sys.stdin.read() or GRACE_SECONDS))
