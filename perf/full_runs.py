"""CPU time per problem for whole tasks through the harness, against a model that answers at once.

It needs the official data. Pass --profile TASK to see where the time goes.
"""

import cProfile
import logging
import os
import sys
import time

os.environ["TQDM_DISABLE"] = "1"

from lm_eval.tasks import TaskManager

from lm_eval_tasks.solvers.zebra import cached_puzzle
from tests.support.runs import grid_reply, run

REASONING = "The next clue rules out another case, so we carry on with the rest. " * 40
TASKS = [
    "zebralogic", "zebralogic_mc", "zebralogic_generated", "folio", "proofwriter", "ar_lsat",
    "mathgap_comparison", "mathgap_comparison_iid", "mathgap_nonlinear", "mathgap_nonlinear_iid",
]  # fmt: skip


def wrong_reply(problem):
    """Wrong replies cost the most: they reach the lenient reader or the error analysis."""
    if "solution" in problem:
        return REASONING + grid_reply(problem, swap=True)
    if "reasoning_trace" in problem:
        # The second half of the proof is miscalculated.
        steps = problem["reasoning_trace"].rsplit("= ", (len(problem["steps"]) + 1) // 2)
        return "= 9".join(steps)
    return REASONING + "The correct option is: B"


def measure(task, profile=None):
    problems = TaskManager(include_defaults=False).load(task)["tasks"][task].eval_docs
    replies = {problem["id"]: wrong_reply(problem) for problem in problems}
    cached_puzzle.cache_clear()
    start = time.process_time()
    (profile.runcall if profile else lambda f, *a: f(*a))(run, lambda r: replies[r.doc["id"]], task)
    return len(replies), 1000 * (time.process_time() - start) / len(replies)


def main():
    logging.disable(logging.WARNING)
    run(lambda _: "", "mathgap_moved", limit=2)  # the harness imports torch on its first run
    if sys.argv[1:2] == ["--profile"]:
        measure(sys.argv[2], profile := cProfile.Profile())
        return profile.print_stats("cumulative")
    for task in TASKS:
        count, milliseconds = measure(task)
        print(f"{task}: {milliseconds:.1f} ms a problem over {count:,} (aim: 5 ms)")
    return None


if __name__ == "__main__":
    main()
