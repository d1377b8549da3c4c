"""Compare 10,000 training problems of each benchmark with the default test sets.

The levels are the smallest, where problems can recur. The comparison is made on the text, and so
does not rest on the one that `generate --training` makes.
"""

import re
import time

from lm_eval_tasks.benchmarks.datasets import DATASETS
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.training.held_out import training_problems

ROWS = 10_000
CASES = {
    "zebralogic_generated": {"sizes": ["2x2"]},
    "mathgap_mixed": {"levels": [1, 2]},
    "mathgap_nonlinear": {"levels": [3]},
    "proofwriter_generated": {"levels": [1, 2]},
    "folio_generated": {"levels": [2, 3]},
    "ar_lsat_generated": {"levels": [5]},
}
MOST_TESTED = 200
"""The most problems that a frontier can ask of one level."""


def content(problem):
    """Its sentences and lines in any order, each with its words in any order."""
    text = problem.get("puzzle") or problem.get("context") or problem["problem"]
    parts = re.split(r"\n(?:\d+\. )?|(?<=\.) ", text)
    return tuple(sorted(" ".join(sorted(re.findall(r"\w+", part.lower()))) for part in parts))


def main():
    for name, levels in CASES.items():
        dataset = DATASETS[name]
        (listed,) = levels.values()
        default = dataset.build(Settings())
        frontier = dataset.build(Settings(**levels, count=MOST_TESTED))
        tested = set(map(content, [*default.problems(), *frontier.problems()]))
        start = time.process_time()
        benchmark = dataset.build(Settings(**levels, count=ROWS // len(listed)))
        problems = list(training_problems(dataset, benchmark))
        seconds = time.process_time() - start
        shared = sum(content(problem) in tested for problem in problems)
        print(
            f"{name} {listed}: {len(problems):,} rows in {seconds:.1f} s, "
            f"{shared} among {len(tested):,} test problems"
        )
        assert not shared


if __name__ == "__main__":
    main()
