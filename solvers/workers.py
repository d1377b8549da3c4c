"""Run jobs in worker processes, so that one that crashes or sticks costs only itself."""

import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from loky import ProcessPoolExecutor, cpu_count
from loky.process_executor import TerminatedWorkerError

Result = TypeVar("Result")
_JOBS_PER_WORKER = 8  # fewer do not repay starting a process


class Lost(Enum):
    CRASHED = auto()
    TIMED_OUT = auto()


class _Task(NamedTuple):
    worker: ProcessPoolExecutor
    job: int | None
    """None while the worker starts."""
    deadline: float


def run_jobs(
    function: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    *,
    seconds: float,
    memory: int,
) -> list[Result | Lost]:
    """`function(*job)` for each job, in order, with `seconds` and `memory` bytes for each.

    An exception from the function, or a worker that cannot start, is raised here.
    """
    waiting = deque(range(len(jobs)))
    results: dict[int, Result | Lost] = {}
    tasks: dict[Future[Any], _Task] = {}
    workers: list[ProcessPoolExecutor] = []

    # A pool fails all its jobs when one process dies, so each process is a pool of its own.
    def start_worker() -> None:
        worker = ProcessPoolExecutor(max_workers=1, initializer=_limit_memory, initargs=(memory,))
        workers.append(worker)
        tasks[worker.submit(callable, function)] = _Task(worker, None, float("inf"))

    try:
        for _ in range(min(cpu_count(), -(-len(jobs) // _JOBS_PER_WORKER))):
            start_worker()
        while len(results) < len(jobs):
            patience = min(task.deadline for task in tasks.values()) - time.monotonic()
            wait(tasks, max(0, min(patience, seconds)), FIRST_COMPLETED)
            now = time.monotonic()
            for future in [f for f, task in tasks.items() if f.done() or task.deadline <= now]:
                worker, job, _ = tasks.pop(future)
                if job is None:
                    future.result()
                else:
                    results[job] = _outcome(future)
                if job is not None and isinstance(results[job], Lost):
                    workers.remove(worker)
                    worker.shutdown(kill_workers=True)
                    if waiting:
                        start_worker()
                elif waiting:
                    job = waiting.popleft()
                    deadline = time.monotonic() + seconds
                    tasks[worker.submit(function, *jobs[job])] = _Task(worker, job, deadline)
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=len(results) < len(jobs))
    return [results[job] for job in range(len(jobs))]


def _outcome(future: Future[Result]) -> Result | Lost:
    if not future.done():
        return Lost.TIMED_OUT
    try:
        return future.result()
    except (TerminatedWorkerError, MemoryError):
        return Lost.CRASHED


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or size < soft:
            resource.setrlimit(resource.RLIMIT_AS, (size, hard))
