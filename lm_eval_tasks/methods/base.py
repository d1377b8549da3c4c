"""What a method provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.settings import Settings

B = TypeVar("B", bound=Benchmark)


class Method(ABC, Generic[B]):
    """A way to put a benchmark's problems to a model. It knows nothing of the harness."""

    uses: ClassVar[tuple[str, ...]] = ()
    """The settings that it reads."""
    assisted: ClassVar[bool] = False
    """Whether the model gets help from outside."""
    sees_gold: ClassVar[bool] = False
    temperature: ClassVar[float] = 0.0

    def __init__(self, benchmark: B, settings: Settings) -> None:
        self.benchmark = benchmark
        self.settings = settings

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.benchmark.metrics

    def title(self, task: str) -> str:
        return f"{task} (assisted)" if self.assisted else task

    def start(self, problem: Problem) -> Conversation[str]:
        """The conversation about a problem, which is kept from the gold unless `sees_gold`."""
        return self.converse(problem if self.sees_gold else self.benchmark.without_gold(problem))

    @abstractmethod
    def converse(self, problem: Problem) -> Conversation[str]:
        """Yield requests, and return the response to log."""

    @abstractmethod
    def grade(self, problem: Problem, response: str) -> Grade:
        """Grade a logged response, with no model and no data files."""
