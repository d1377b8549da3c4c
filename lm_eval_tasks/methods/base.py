"""What a method provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.conversation import Conversation, Problem
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.transcript import Transcript, Turn
from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.settings import Configurable, Settings

B = TypeVar("B", bound=Benchmark)


class Method(Configurable, ABC, Generic[B]):
    """A way to put a benchmark's problems to a model. It knows nothing of the harness."""

    requires: ClassVar[tuple[type, ...]] = ()
    """The abilities that the benchmark must have."""
    assisted: ClassVar[bool] = False
    """Whether the model gets help from outside."""
    adaptive: ClassVar[bool] = False
    """Whether it chooses problems by the model's answers, so that no two models get the same."""
    sees_gold: ClassVar[bool] = False
    generates: ClassVar[bool] = True
    temperature: ClassVar[float] = 0.0
    logs_verdicts: ClassVar[bool] = False
    """Whether a solver steers it, so that grading again cannot bring a later solver to bear."""
    counted_notes: ClassVar[tuple[str, ...]] = ()
    """The notes of its grades whose values reports count, whatever the outcome."""
    samples = 1
    """How many alternative replies it draws for a problem."""

    def __init__(self, benchmark: B, settings: Settings) -> None:
        super().__init__(settings)
        self.benchmark = benchmark

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.benchmark.metrics

    @property
    def primary(self) -> str:
        """The metric that decides."""
        names = [metric.name for metric in self.metrics]
        return self.benchmark.primary if self.benchmark.primary in names else names[0]

    @property
    def labels(self) -> list[str]:
        return [*self.benchmark.labels, *(["assisted"] if self.assisted else [])]

    @property
    def family(self) -> str:
        """The benchmark whose weight it shares in an overall score."""
        return titled(self.benchmark.name, self.benchmark.labels)

    def title(self, task: str) -> str:
        """The task's name wherever it is shown."""
        return titled(task, self.labels)

    def check(self, problem: Problem) -> None:
        """Raise LogicError if the method cannot work on a problem. No model has been asked yet."""

    def follow_ups(self, problem: Problem) -> Sequence[int] | None:
        """The budget of each request that may follow the first; None if that is not known."""
        return None

    def start(self, problem: Problem) -> Conversation[str]:
        """The conversation about a problem, which is kept from the gold unless `sees_gold`."""
        return self.converse(problem if self.sees_gold else self.benchmark.without_gold(problem))

    @abstractmethod
    def converse(self, problem: Problem) -> Conversation[str]:
        """Yield requests, and return the response to log."""

    def grade(self, problem: Problem, response: str) -> Grade:
        """Grade a logged response, with no model and no data files."""
        return self.benchmark.grade(problem, self.transcript(problem, response).final_text)

    def final(self, problem: Problem, turns: Sequence[Turn]) -> int | None:
        """The index of the turn whose answer counts."""
        return len(turns) - 1 if turns else None

    def log(self, problem: Problem, turns: Sequence[Turn]) -> str:
        return Transcript(turns, self.final(problem, turns)).write()

    def transcript(self, problem: Problem, response: str) -> Transcript:
        """A logged response as turns. `final` is decided again, as it is part of grading."""
        try:
            logged = Transcript.read(response)
        except LogicError:
            if response.startswith('{"format": '):  # a damaged one, or of a later release
                raise
            return one_turn(response)
        return replace(logged, final=self.final(problem, logged.turns))

    def by_round(self, problem: Problem, response: str) -> list[bool | None]:
        """After each round of a solver loop, whether the verdict was right; None for no verdict."""
        return []


def titled(name: str, labels: Iterable[str]) -> str:
    return " ".join([name, *(f"({label})" for label in dict.fromkeys(labels))])


def one_turn(response: str) -> Transcript:
    """A response that was logged as plain text. Its prompt stands beside it in the log."""
    return Transcript([Turn("answer", "", Reply.of(response))], 0)
