"""What some benchmarks can do besides posing and grading. See also `Formalizable`."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from lm_eval_tasks.benchmarks.base import Benchmark, Generated
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.conversation import Problem
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.options import Options
from lm_eval_tasks.solvers.zebra.departure import Departure


class Checkable(Benchmark):
    """An answer can be checked against the problem, without the gold."""

    @abstractmethod
    def feedback(self, problem: Problem, reply: str) -> str | None:
        """What is wrong with the reply's answer; None if nothing is."""


class Explained(Benchmark):
    """A solution is worked out on request, since that takes time. It may be too much work."""

    @abstractmethod
    def worked_solution(self, problem: Problem) -> str | None: ...

    @abstractmethod
    def worked_reply(self, problem: Problem, solution: str) -> str:
        """A right reply with this reasoning, in the form that the prompt asks for."""

    @abstractmethod
    def departure(self, problem: Problem, answer: Any) -> Departure | None:
        """The first step of the solution that an answer, as `read` gives it, contradicts."""


class Scalable(Benchmark):
    """Problems are generated, at any level. Its options have `seed` and `count`."""

    levels: Sequence[Any]

    @abstractmethod
    def generate(self, level: Any, index: int, seed: int) -> Problem: ...

    def difficulty(self, level: Any) -> float:
        """On the benchmark's `scale`."""
        return float(level)

    def facts(self, problem: Problem) -> frozenset[str]:
        """Equal for two problems that give the same facts, in whatever order."""
        return sentences(self.describe(problem).statement)

    def shape(self, level: Any) -> object:
        """Two problems of one family can have the same facts only if this is equal."""
        return level

    @property
    def per_level(self) -> int:
        """How many problems."""
        return int(self.options.count)

    def problems(self) -> Sequence[Problem]:
        seed, count = self.options.seed, self.per_level
        return Generated(self.levels, count, lambda level, index: self.generate(level, index, seed))


class Twinned(Benchmark):
    """Each problem holds a `twin`: as hard, but never published. It comes first among the bases."""

    twin_version: int

    @abstractmethod
    def twin(self, problem: Problem) -> Problem: ...

    def problems(self) -> Sequence[Problem]:
        published = super().problems()  # type: ignore[safe-super]

        def pair(_: None, at: int) -> Problem:
            return {**published[at], "twin": self.twin(published[at])}

        return Generated([None], len(published), pair)

    def digest(self) -> str:
        published = super().digest()  # type: ignore[safe-super]
        return digest_of(published, "twins", self.twin_version, self.options.seed)

    def without_gold(self, problem: Problem) -> Problem:
        twin = {"twin": super().without_gold(problem["twin"])} if "twin" in problem else {}
        return {**super().without_gold(problem), **twin}

    def accept_own_problems(self) -> Shape:
        raise LogicError("setting 'problems': only the published problems have twins")


def settings_to_digest(options: Options) -> dict[str, Any]:
    """Journals know the problems of generator 1 by a digest that does not name it."""
    return {k: v for k, v in options.model_dump().items() if (k, v) != ("generator", 1)}


def sentences(text: str) -> frozenset[str]:
    return frozenset(re.split(r"(?<=[.?]) ", text))
