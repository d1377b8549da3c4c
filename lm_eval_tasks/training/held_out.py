"""The default test sets, and a stream of problems that keeps clear of them."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.mathgap import ALL_FAMILIES, FAMILIES
from lm_eval_tasks.methods.frontier import FrontierSearch
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks.table import FRESH_PUZZLES, LADDERS
from lm_eval_tasks.training.subjects import subject_of

MAX_MISSES = 1000
"""A level has run out of problems when this many in a row are repeats."""
FRONTIER_DIFFICULTY = 10
"""Above it a frontier's problems are slow to make, and far too varied to be drawn again."""
_FRONTIERS = {
    "zebralogic_generated": "zebralogic",
    "proofwriter_generated": "proofwriter",
    "mathgap_mixed": "mathgap",
}


def task_of(benchmark: Scalable) -> str:
    if isinstance(benchmark, MathGap):
        return f"mathgap_{benchmark.family}"
    return benchmark.name.removesuffix("_generated") + "_generated"


def tasks_testing_on(benchmark: Scalable) -> list[str]:
    """The tasks and groups that, by default, ask some of the problems of this benchmark."""
    task = task_of(benchmark)
    default = _default(task).options
    # MathGAP's `order` and `distractors` keep a problem's facts and its answer.
    if any(
        getattr(benchmark.options, name, None) != getattr(default, name, None)
        for name in ("seed", "numbers")
    ):
        return []
    return list(dict.fromkeys(name for at in benchmark.levels for name in _counts(task, at)))


def training_problems(benchmark: Scalable) -> Iterator[Problem]:
    """`count` distinct problems of each level, one from each in turn."""
    seen: set[str] = set()
    streams = [_stream(benchmark, level, seen) for level in benchmark.levels]
    for _ in range(benchmark.options.count):
        yield from map(next, streams)


def _stream(benchmark: Scalable, level: Any, seen: set[str]) -> Iterator[Problem]:
    task = task_of(benchmark)
    subject = subject_of(task)
    tested = {subject.facts(problem) for problem in _test_problems(task, level)}
    seed = -1 - benchmark.options.seed  # evaluations refuse a negative seed
    found = misses = 0
    for index in count():
        problem = benchmark.generate(level, index, seed)
        facts = subject.facts(problem)
        # The questions on one LSAT game share their facts.
        key = digest_of(sorted(facts), problem.get("question"), sorted(problem.get("options", ())))
        if facts not in tested and key not in seen:
            seen.add(key)
            found, misses = found + 1, 0
            yield problem
        elif (misses := misses + 1) == MAX_MISSES:
            raise LogicError(
                f"count: {task} ran out of new problems at {level}, after {found:,}. Ask for "
                "fewer, or for a higher level"
            )


def _test_problems(task: str, level: Any) -> Iterator[Problem]:
    """Those that a problem of this level could equal."""
    for other, at in _alike(task, level):
        benchmark, counts = _default(other), _counts(other, at)
        if benchmark.difficulty(at) > FRONTIER_DIFFICULTY:
            counts = {name: n for name, n in counts.items() if not name.endswith("_frontier")}
        for index in range(max(counts.values(), default=0)):
            yield benchmark.generate(at, index, benchmark.options.seed)


def _alike(task: str, level: Any) -> list[tuple[str, Any]]:
    """The paper's families share their wording: `moved` reorders a comparison of depth 5."""
    if not (family := FAMILIES.get(task.removeprefix("mathgap_"))):
        return [(task, level)]
    return [
        (f"mathgap_{name}", at)
        for name, other in FAMILIES.items()
        for at in other.levels
        if other.width(at) == family.width(level)
    ]


def _counts(task: str, level: Any) -> dict[str, int]:
    """How many of a level's first problems each task or group can ask by default."""
    default, counts = _default(task), {}
    if level in default.levels:
        counts[task] = default.options.count
    if task == "zebralogic_generated":
        fresh = Settings(**FRESH_PUZZLES).of(default.Options).model_dump()
        if str(level) in fresh["sizes"]:
            counts["logic_fresh"] = fresh["count"]
    if name := _FRONTIERS.get(task):
        (ladder,) = LADDERS[name].values()
        if str(level) in map(str, ladder):
            counts[f"{name}_frontier"] = FrontierSearch.Options().count
    return counts


@cache
def _default(task: str) -> Scalable:
    if (family := task.removeprefix("mathgap_")) in ALL_FAMILIES:
        return MathGap(Settings(), family)
    return subject_of(task).benchmark
