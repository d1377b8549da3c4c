"""What a benchmark provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, overload

from lm_eval_tasks.benchmarks.answers import AnswerKind
from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.conversation import Problem, Prompt
from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.grades import WITHHELD, Grade, Metric
from lm_eval_tasks.scorers.shallow import ShallowRule
from lm_eval_tasks.scorers.voting import plurality
from lm_eval_tasks.settings import Configurable

__all__ = ["Benchmark", "Description", "Generated", "MarkedGrid", "digest_of"]


@dataclass(frozen=True)
class Description:
    """A problem as reports need it."""

    statement: str
    cluster: str | None = None
    """Equal for problems that are not independent, such as the questions on one story."""
    level: str | None = None
    """Its difficulty in the user's terms, such as `4x5`."""
    difficulty: float | None = None
    """The same on the benchmark's `scale`."""
    chance: float = 0.0
    """The probability that a random guess is right."""
    solution: str | None = None
    """A worked solution."""
    band: str | None = None
    """A range of levels that the benchmark's paper reports on, such as `small`."""
    sides: Mapping[str, int] = field(default_factory=dict)
    """The two numbers that make up its level, if there are two, such as houses and attributes."""
    steps: int | None = None
    """The number of steps in its proof."""


class MarkedGrid(NamedTuple):
    """An answer in rows and columns, with its faults."""

    header: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str | None]]]
    """Each cell as given, and the right value if that is another."""
    clues: Sequence[tuple[str, bool]]
    """Each clue, and whether the answer breaks it."""


class Benchmark(Configurable, ABC):
    """Problems, prompts and grades. Constructing one and grading with it need no data files."""

    gold: ClassVar[tuple[str, ...]] = ("answer",)
    """The keys of a problem that give its answer away."""
    answers: ClassVar[AnswerKind[Any] | None] = None
    """The kind of its answers, if that is one of ours. It reads, compares and votes."""
    metrics: Sequence[Metric]
    secondary: Sequence[Metric] = ()
    """Those of `metrics` that every method gives beside the primary one, such as a lenient one."""
    shots = 0
    scale: str | None = None
    """What a description's `difficulty` measures."""
    effort_scale: str | None = None
    """What `effort` counts."""
    labels: tuple[str, ...] = ()
    """Shown after the task's name, where it is not the task as published."""
    caveats: tuple[str, ...] = ()
    """What whoever runs it must know. Each draws a warning."""
    shallow_rule: ShallowRule | None = None
    """What can be scored on these problems with no reasoning. Reports state it beside the task."""
    recheck = "Go through your solution step by step, and correct any mistake."
    restate = "End with your final answer in the same format, even if nothing changes."

    @property
    def name(self) -> str:
        """Its family. The tasks of one family share one weight in an overall score."""
        return type(self).__name__.lower()

    @property
    def primary(self) -> str:
        """The metric that decides."""
        return self.metrics[0].name

    @abstractmethod
    def problems(self) -> Sequence[Problem]: ...

    @abstractmethod
    def digest(self) -> str:
        """A SHA-256 that changes when the problems do."""

    @abstractmethod
    def prompt(self, problem: Problem) -> Prompt: ...

    @abstractmethod
    def grade(self, problem: Problem, reply: str) -> Grade: ...

    def grade_primary(self, problem: Problem, reply: str, *, secondary: bool = False) -> Grade:
        """A short cut, where there is one, to the outcome, the answer and the primary metric."""
        return self.grade(problem, reply)

    def read(self, problem: Problem, text: str) -> Any:
        """The answer that a reply gives, or None. It must not depend on the gold."""
        if self.answers:
            return self.answers.read(problem, text)
        return self.grade({**problem, **dict.fromkeys(self.gold, WITHHELD)}, text).answer

    def states_answer(self, problem: Problem, reply: str) -> bool:
        """Whether a follow-up reply replaces the model's earlier answer."""
        return self.read(problem, reply) is not None

    def vote(self, answers: Sequence[Any]) -> int | None:
        """The index of the answer that wins among samples; None if there is none."""
        return self.answers.vote(answers) if self.answers else plurality(answers)

    def describe(self, problem: Problem) -> Description:
        shown = self.without_gold(problem).items()
        return Description("\n".join(f"{key}: {value}" for key, value in shown if key != "id"))

    def effort(self, problem: Problem) -> float | None:
        """A solver's measure of how hard the problem is; None if that takes too much work."""
        return None

    def mark(self, problem: Problem, reply: str) -> MarkedGrid | None:
        """The reply's answer with its faults, where a table can show them."""
        return None

    def check_logged(self, problem: Problem) -> None:
        """Raise LogicError if a problem from a samples file would be graded wrongly in silence."""

    def target(self, problem: Problem) -> str:
        return str(problem["answer"])

    def without_gold(self, problem: Problem) -> Problem:
        return {key: value for key, value in problem.items() if key not in self.gold}

    def prompt_fields(self, problem: Problem) -> Problem:
        """What a user's prompt can show."""
        return self.without_gold(problem)

    def accept_own_problems(self) -> Shape:
        """Drop what holds only for the built-in problems, and say how a user's rows are read."""
        raise LogicError(f"setting 'problems': {self.name} runs only the problems that it makes")

    def set_shots(self, shots: int) -> None:
        if shots:
            raise LogicError("its prompt is fixed, so --num_fewshot cannot add examples")

    def check_readable(self, problem: Problem) -> None:
        """Voting and verification need the answer apart from its grade."""
        if self.answers or type(self).read is not Benchmark.read:
            return
        try:
            answer = self.read(problem, self.target(problem))
        except (TypeError, ValueError, AttributeError, LogicError):  # its grade needs the gold
            answer = None
        if answer is None:
            raise LogicError(
                f"the method needs {type(self).__name__} to define read(problem, text)"
            )

    def check_solvable(self, problem: Problem) -> None:
        """Raise LogicError if a solver or a checker cannot take the problem."""


class Generated(Sequence[Problem]):
    """Problems made on demand, one from each level in turn, so that any prefix is balanced."""

    def __init__(self, levels: Sequence[Any], count: int, make: Callable[[Any, int], Problem]):
        self._levels, self._count, self._make = levels, count, make

    def __len__(self) -> int:
        return len(self._levels) * self._count

    def level_number(self, at: int) -> int:
        return at % len(self._levels)

    @overload
    def __getitem__(self, at: int) -> Problem: ...
    @overload
    def __getitem__(self, at: slice) -> list[Problem]: ...
    def __getitem__(self, at: int | slice) -> Problem | list[Problem]:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        index, level = divmod(range(len(self))[at], len(self._levels))
        return self._make(self._levels[level], index)
