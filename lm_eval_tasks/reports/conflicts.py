"""Z3's conflicts on the puzzles of a report: once for each puzzle, over the cores."""

from collections.abc import Mapping

from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.solvers.programs import limits
from lm_eval_tasks.solvers.workers import Lost, run_jobs
from lm_eval_tasks.solvers.zebra import read_puzzle
from lm_eval_tasks.solvers.zebra.conflicts import count_conflicts

MAX_PUZZLES = 1000
SEARCHES = 8


class Conflicts:
    def __init__(self) -> None:
        self._known: dict[str, float | Lost] = {}

    def of(self, problems: Mapping[str, Problem]) -> dict[str, float]:
        """By id, for a fixed random sample of at most MAX_PUZZLES, less any that Z3 gave up on."""
        chosen = Draws("conflicts").shuffled(sorted(problems))[:MAX_PUZZLES]
        texts = {key: problems[key]["puzzle"] for key in chosen}
        new = [text for text in dict.fromkeys(texts.values()) if text not in self._known]
        counts = run_jobs(
            _count,
            [(text,) for text in new],
            seconds=limits.WORKER_SECONDS,
            memory=limits.WORKER_MEMORY,
        )
        self._known.update(zip(new, counts, strict=True))
        found = {key: self._known[text] for key, text in texts.items()}
        return {key: count for key, count in found.items() if not isinstance(count, Lost)}


def _count(text: str) -> float:
    return count_conflicts(read_puzzle(text), runs=SEARCHES)
