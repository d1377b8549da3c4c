"""Compare 10,000 training problems of each benchmark with the default test sets.

The levels are the smallest, where problems can recur. The comparison is made on the text, and so
does not rest on the one that `generate --training` makes.
"""

import re
import time

from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.generated import GeneratedQuestions
from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.training.held_out import task_of, training_problems

ROWS = 10_000
CASES = (
    (GeneratedZebra, (), {"sizes": ["2x2"]}),
    (MathGap, ("mixed",), {"levels": [1, 2]}),
    (MathGap, ("nonlinear",), {"levels": [3]}),
    (GeneratedQuestions, ("proofwriter",), {"levels": [1, 2]}),
    (GeneratedQuestions, ("folio",), {"levels": [2, 3]}),
    (GeneratedQuestions, ("ar_lsat",), {"levels": [5]}),
)
MOST_TESTED = 200
"""The most problems that a frontier can ask of one level."""


def content(problem):
    """Its sentences and lines in any order, each with its words in any order."""
    text = problem.get("puzzle") or problem.get("context") or problem["problem"]
    parts = re.split(r"\n(?:\d+\. )?|(?<=\.) ", text)
    return tuple(sorted(" ".join(sorted(re.findall(r"\w+", part.lower()))) for part in parts))


def main():
    for kind, arguments, levels in CASES:
        (listed,) = levels.values()
        default = kind(Settings(), *arguments)
        frontier = kind(Settings(**levels, count=MOST_TESTED), *arguments)
        tested = set(map(content, [*default.problems(), *frontier.problems()]))
        start = time.process_time()
        benchmark = kind(Settings(**levels, count=ROWS // len(listed)), *arguments)
        problems = list(training_problems(benchmark))
        seconds = time.process_time() - start
        shared = sum(content(problem) in tested for problem in problems)
        print(
            f"{task_of(benchmark)} {listed}: {len(problems):,} rows in {seconds:.1f} s, "
            f"{shared} among {len(tested):,} test problems"
        )
        assert not shared


if __name__ == "__main__":
    main()
