"""What a benchmark provides."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, overload

from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.settings import Settings


class Benchmark(ABC):
    """Problems, prompts and grades. Constructing one and grading with it need no data files."""

    uses: ClassVar[tuple[str, ...]] = ()
    """The settings that it reads."""
    gold: ClassVar[tuple[str, ...]] = ("answer",)
    """The keys of a problem that give its answer away."""
    metrics: Sequence[Metric]
    shots = 0

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def problems(self) -> Sequence[Problem]: ...

    @abstractmethod
    def digest(self) -> str:
        """A SHA-256 that changes when the problems do."""

    @abstractmethod
    def prompt(self, problem: Problem) -> Prompt: ...

    @abstractmethod
    def grade(self, problem: Problem, reply: str) -> Grade: ...

    def target(self, problem: Problem) -> str:
        return str(problem["answer"])

    def without_gold(self, problem: Problem) -> Problem:
        return {key: value for key, value in problem.items() if key not in self.gold}

    def set_shots(self, shots: int) -> None:
        if shots:
            raise LogicError("its prompt is fixed, so --num_fewshot cannot add examples")


class Generated(Sequence[Problem]):
    """Problems made on demand, one from each level in turn, so that any prefix is balanced."""

    def __init__(self, levels: Sequence[Any], count: int, make: Callable[[Any, int], Problem]):
        self._levels, self._count, self._make = levels, count, make

    def __len__(self) -> int:
        return len(self._levels) * self._count

    @overload
    def __getitem__(self, at: int) -> Problem: ...
    @overload
    def __getitem__(self, at: slice) -> list[Problem]: ...
    def __getitem__(self, at: int | slice) -> Problem | list[Problem]:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        index, level = divmod(range(len(self))[at], len(self._levels))
        return self._make(self._levels[level], index)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
