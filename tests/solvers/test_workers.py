import os
import sys
import threading

import pytest

from lm_eval_tasks.solvers.workers import Lost, run_jobs

GIB = 1024**3


def run(*jobs, seconds=60):
    def work(job):  # nested, so that it is pickled by value
        if job == "crash":
            os._exit(1)
        if job == "stick":
            threading.Event().wait()
        if job == "grow":
            return len(bytearray(2 * GIB))
        return 12 // job

    return run_jobs(work, [(job,) for job in jobs], seconds=seconds, memory=GIB)


def test_results_come_in_order():
    assert run(*range(1, 40)) == [12 // n for n in range(1, 40)]


def test_no_jobs():
    assert run() == []


def test_a_crash_costs_one_job():
    assert run(1, "crash", 2, "crash") == [12, Lost.CRASHED, 6, Lost.CRASHED]


def test_a_stuck_job_costs_one_job():
    assert run("stick", 2, seconds=3) == [Lost.TIMED_OUT, 6]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_job_over_the_memory_limit_costs_one_job():
    assert run("grow", 2) == [Lost.CRASHED, 6]


def test_a_bug_is_raised():
    with pytest.raises(ZeroDivisionError):
        run(1, 0, 2)
