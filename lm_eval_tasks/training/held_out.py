"""The default test sets, and a stream of problems that keeps clear of them."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.datasets import Dataset, families, is_frontier
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.frontier import FrontierSearch
from lm_eval_tasks.settings import Settings

MAX_MISSES = 1000
"""A level has run out of problems when this many in a row are repeats."""
FRONTIER_DIFFICULTY = 10
"""Above it a frontier's problems are slow to make, and far too varied to be drawn again."""
_SAME_FACTS = ("count", "levels", "sizes", "order", "distractors")
"""The settings that leave a problem's facts and its answer as they are."""


class DefaultTest(NamedTuple):
    """A task or group with its default settings."""

    name: str
    dataset: str
    benchmark: Scalable
    most: int
    """How many of each level's first problems it can ask."""


def tasks_testing_on(dataset: Dataset, benchmark: Benchmark) -> list[str]:
    """The tasks and groups that, by default, ask some of the problems of this benchmark."""
    if not isinstance(benchmark, Scalable):
        default = dataset.build(Settings())
        return [dataset.name] if _source(benchmark) == _source(default) else []
    return [
        test.name
        for test in default_tests(dataset.family)
        if test.dataset == dataset.name
        and _source(test.benchmark) == _source(benchmark)
        and not set(benchmark.levels).isdisjoint(test.benchmark.levels)
    ]


def training_problems(dataset: Dataset, benchmark: Benchmark) -> Iterator[Problem]:
    """`count` distinct problems of each level, one from each in turn."""
    if not isinstance(benchmark, Scalable):
        yield from _beyond_the_test_set(dataset, benchmark)
        return
    seen: set[str] = set()
    streams = [_stream(dataset, benchmark, level, seen) for level in benchmark.levels]
    for _ in range(benchmark.per_level):
        yield from map(next, streams)


@cache
def default_tests(family: str) -> list[DefaultTest]:
    found = []
    for dataset in families()[family]:
        others = {name: given for name, given in dataset.test_sets.items() if given}
        for name, given in {dataset.name: {}, **others}.items():
            benchmark = dataset.build(Settings(**given))
            assert isinstance(benchmark, Scalable)
            most = FrontierSearch.Options().count if is_frontier(name) else benchmark.per_level
            found.append(DefaultTest(name, dataset.name, benchmark, most))
            if not dataset.packaged and getattr(benchmark.options, "generator", 1) > 1:
                older = dataset.build(Settings(**given, generator=1))
                assert isinstance(older, Scalable)
                found.append(DefaultTest(name, dataset.name, older, most))
    return found


def _source(benchmark: Benchmark) -> dict[str, Any]:
    in_force = benchmark.settings_in_force()
    return {name: value for name, value in in_force.items() if name not in _SAME_FACTS}


def _stream(dataset: Dataset, benchmark: Scalable, level: Any, seen: set[str]) -> Iterator[Problem]:
    tested = set(map(benchmark.facts, _test_problems(dataset.family, benchmark.shape(level))))
    seed = -1 - benchmark.options.seed  # evaluations refuse a negative seed
    found = misses = 0
    for index in count():
        problem = benchmark.generate(level, index, seed)
        facts = benchmark.facts(problem)
        # The questions on one LSAT game share their facts.
        key = digest_of(sorted(facts), problem.get("question"), sorted(problem.get("options", ())))
        if facts not in tested and key not in seen:
            seen.add(key)
            found, misses = found + 1, 0
            yield problem
        elif (misses := misses + 1) == MAX_MISSES:
            raise LogicError(
                f"count: {dataset.name} ran out of new problems at {level}, after {found:,}. Ask "
                "for fewer, or for a higher level"
            )


def _test_problems(family: str, shape: object) -> Iterator[Problem]:
    """Those that a problem of this shape could equal."""
    made: set[tuple[str, str, Any, int]] = set()
    for name, dataset, benchmark, most in default_tests(family):
        source = digest_of(_source(benchmark))
        for level in benchmark.levels:
            too_varied = is_frontier(name) and benchmark.difficulty(level) > FRONTIER_DIFFICULTY
            for index in range(0 if too_varied or benchmark.shape(level) != shape else most):
                if (key := (dataset, source, level, index)) not in made:
                    made.add(key)
                    yield benchmark.generate(level, index, benchmark.options.seed)


def _beyond_the_test_set(dataset: Dataset, benchmark: Benchmark) -> Iterator[Problem]:
    """For a package's benchmark that has no levels: those that a larger `count` adds."""
    default, asked = dataset.build(Settings()), benchmark.settings_in_force()
    if not isinstance(asked.get("count"), int):
        raise LogicError(f"{dataset.name} has no setting count, so it has only its test problems")
    larger = default.settings_in_force()["count"] + asked["count"]
    more = dataset.build(Settings(**benchmark.settings.given | {"count": larger}))
    seen = {default.describe(problem).statement for problem in default.problems()}
    wanted, found = len(benchmark.problems()), 0
    for problem in more.problems():
        if (statement := more.describe(problem).statement) not in seen:
            seen.add(statement)
            yield problem
            if (found := found + 1) == wanted:
                return
    raise LogicError(f"count: {dataset.name} ran out of new problems after {found:,}")
