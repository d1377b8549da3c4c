"""The places in which a sweep runs one command at a time. None of its processes outlives us."""

import io
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import IO

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.sweeps import guard

MAX_SLOTS = 1024
_VISIBLE = "CUDA_VISIBLE_DEVICES"


class Slot:
    def __init__(self, devices: Sequence[str] = ()) -> None:
        self.devices = devices
        self._running: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, threading.Lock()

    def execute(self, command: Sequence[str], hear: Callable[[str], None]) -> int:
        """Its exit status. `hear` gets each line of its output."""
        with self._lock:
            if self._closed:
                raise LogicError("the sweep is ending")
            self._running = process = subprocess.Popen(
                [sys.executable, "-I", "-S", guard.__file__, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | ({_VISIBLE: ",".join(self.devices)} if self.devices else {}),
                start_new_session=True,
            )
        assert process.stdin and process.stdout
        relay = threading.Thread(target=_relay, args=(process.stdout, hear), daemon=True)
        relay.start()
        with process.stdin:
            status = process.wait()
        relay.join(guard.GRACE_SECONDS)  # a process that left the group may hold the pipe for ever
        return status

    def close(self) -> None:
        """Have its command ended, and start no other."""
        with self._lock:
            self._closed = True
            if self._running and self._running.stdin:
                self._running.stdin.close()

    def wait(self) -> None:
        if self._running:
            self._running.wait()


def device_slots(typed: str) -> list[Slot]:
    """From `0,1` or `0+1,2+3`. The numbers count the GPUs that this process sees."""
    groups = [group.split("+") for group in "".join(typed.split()).split(",")]
    named = [device for group in groups for device in group]
    if not all(re.fullmatch(r"\d{1,4}|(GPU|MIG)-[\w/-]+", device) for device in named):
        raise LogicError(f"--devices takes GPU numbers such as 0,1 or 0+1,2+3, not {typed!r}")
    if len(set(named)) < len(named):
        raise LogicError("--devices names a GPU twice. For several jobs on one GPU, use --jobs")
    if len(set(map(len, groups))) > 1:
        raise LogicError("--devices: every slot needs the same number of GPUs")
    visible = [device for device in os.environ.get(_VISIBLE, "").split(",") if device]

    def seen(device: str) -> str:
        if not (visible and device.isdigit()):
            return device
        if int(device) >= len(visible):
            raise LogicError(
                f"--devices: there is no GPU {device}. With {_VISIBLE}={','.join(visible)} they "
                f"are numbered from 0 to {len(visible) - 1}"
            )
        return visible[int(device)]

    return [Slot(list(map(seen, group))) for group in groups]


def job_slots(count: int) -> list[Slot]:
    if not 1 <= count <= MAX_SLOTS:
        raise LogicError(f"--jobs takes a number from 1 to {MAX_SLOTS:,}")
    return [Slot() for _ in range(count)]


def _relay(pipe: IO[bytes], hear: Callable[[str], None]) -> None:
    with io.TextIOWrapper(pipe, errors="replace") as lines:
        for line in lines:
            hear(line.rstrip("\n"))
