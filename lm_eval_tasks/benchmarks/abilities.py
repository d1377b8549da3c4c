"""What some benchmarks can do besides posing and grading. See also `Formalizable`."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.benchmarks.base import Benchmark, Generated
from lm_eval_tasks.conversation import Problem


class Checkable(Benchmark):
    """An answer can be checked against the problem, without the gold."""

    @abstractmethod
    def feedback(self, problem: Problem, reply: str) -> str | None:
        """What is wrong with the reply's answer; None if nothing is."""


class Scalable(Benchmark):
    """Problems are generated, at any level. Its options have `seed` and `count`."""

    levels: Sequence[Any]

    @abstractmethod
    def generate(self, level: Any, index: int, seed: int) -> Problem: ...

    def problems(self) -> Sequence[Problem]:
        seed, count = self.options.seed, self.options.count
        return Generated(self.levels, count, lambda level, index: self.generate(level, index, seed))
