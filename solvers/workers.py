"""Run jobs in worker processes, so that one that crashes or sticks costs only itself."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar

from loky import ProcessPoolExecutor, cpu_count
from loky.process_executor import TerminatedWorkerError

Key = TypeVar("Key")
Result = TypeVar("Result")
_JOBS_PER_WORKER = 8  # fewer do not repay starting a process
_SLOW_SECONDS = 1  # a job that takes longer makes those behind it worth another process


class Lost(Enum):
    CRASHED = auto()
    TIMED_OUT = auto()


class _Running(NamedTuple):
    worker: ProcessPoolExecutor
    key: Any
    since: float | None
    """None while the worker starts."""


class Workers(Generic[Key, Result]):
    """Processes that are started as work piles up, with `seconds` and `memory` bytes for a job.

    An exception from the function, or a worker that cannot start, is raised by `collect`.
    """

    def __init__(self, function: Callable[..., Result], *, seconds: float, memory: int) -> None:
        self._function, self._seconds, self._memory = function, seconds, memory
        self._waiting: deque[tuple[Key, tuple[Any, ...]]] = deque()
        self._running: dict[Future[Any], _Running] = {}
        self._idle: list[ProcessPoolExecutor] = []
        self._cores = cpu_count()
        self.unfinished = 0

    def __enter__(self) -> "Workers[Key, Result]":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._idle:
            worker.shutdown()
        for running in self._running.values():
            running.worker.shutdown(kill_workers=True)

    def submit(self, key: Key, *arguments: Any) -> None:
        self.unfinished += 1
        self._waiting.append((key, arguments))
        self._hand_out()

    def collect(self, patience: float = _SLOW_SECONDS) -> list[tuple[Key, Result | Lost]]:
        """The jobs that have ended, after waiting at most `patience` seconds for one."""
        wait(self._running, patience, FIRST_COMPLETED)
        ended: list[tuple[Key, Result | Lost]] = []
        for future, running in list(self._running.items()):
            if not future.done() and not _older(running, self._seconds):
                continue
            result = future.result() if running.since is None else _outcome(future)
            del self._running[future]
            if isinstance(result, Lost):
                running.worker.shutdown(kill_workers=True)
            else:
                self._idle.append(running.worker)
            if running.since is not None:
                ended.append((running.key, result))
        self.unfinished -= len(ended)
        self._hand_out()
        return ended

    def _hand_out(self) -> None:
        while self._waiting and self._idle:
            worker, (key, arguments) = self._idle.pop(), self._waiting.popleft()
            future = worker.submit(self._function, *arguments)
            self._running[future] = _Running(worker, key, time.monotonic())
        lively = sum(not _older(running, _SLOW_SECONDS) for running in self._running.values())
        if len(self._waiting) > _JOBS_PER_WORKER * lively and len(self._running) < self._cores:
            # A pool fails all its jobs when one process dies, so each process is a pool of its own.
            worker = ProcessPoolExecutor(
                max_workers=1, initializer=_prepare, initargs=(self._memory, os.getpid())
            )
            self._running[worker.submit(callable, self._function)] = _Running(worker, None, None)


def run_jobs(
    function: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    *,
    seconds: float,
    memory: int,
) -> list[Result | Lost]:
    """`function(*job)` for each job, in order, with `seconds` and `memory` bytes for each."""
    results: dict[int, Result | Lost] = {}
    with Workers[int, Result](function, seconds=seconds, memory=memory) as workers:
        for at, job in enumerate(jobs):
            workers.submit(at, *job)
        while workers.unfinished:
            results.update(workers.collect())
    return [results[at] for at in range(len(jobs))]


def _older(running: _Running, seconds: float) -> bool:
    return running.since is not None and time.monotonic() - running.since >= seconds


def _outcome(future: Future[Result]) -> Result | Lost:
    if not future.done():
        return Lost.TIMED_OUT
    try:
        return future.result()
    except (TerminatedWorkerError, MemoryError):
        return Lost.CRASHED


def _prepare(memory: int, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or memory < soft:
            resource.setrlimit(resource.RLIMIT_AS, (memory, hard))


def _die_with(parent: int) -> None:
    """A killed parent cannot stop its workers, and loky's do not notice."""
    while sys.platform == "win32" or os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
