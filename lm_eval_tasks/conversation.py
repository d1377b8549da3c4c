"""What a method may ask of the driver. A conversation is a generator that yields these requests."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from lm_eval_tasks.scorers.programs import ProgramGrade, grade_program, score_program
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.solvers.programs import Language, Program

T = TypeVar("T")
Problem = Mapping[str, Any]
Exchange = tuple[str, str]
"""What the user said, and what the model answered."""


@dataclass(frozen=True)
class Prompt:
    text: str
    budget: int
    """New tokens for a model that does not think."""
    stop: tuple[str, ...] = ()
    """Where a base model would run on into an example of its own."""
    examples: tuple[Exchange, ...] = ()
    history: tuple[Exchange, ...] = ()


@dataclass(frozen=True)
class Ask:
    """Answered with a list of `samples` replies.

    A follow-up gets none if it does not fit the context or the server refuses it. A refused
    opening prompt gets empty replies whose finish is `refused`, and nothing more is asked.
    """

    prompt: Prompt
    samples: int = 1
    needed: bool = False
    """A follow-up without which the problem is lost. It is refused as an opening prompt is."""


@dataclass(frozen=True)
class Loglikelihoods:
    """Answered with the log-likelihood of each continuation."""

    prompt: Prompt
    continuations: Sequence[str]


@dataclass(frozen=True)
class Solve:
    """Answered with the ProgramGrade of the solver-in-the-loop scorer."""

    program: str
    problem: Problem
    language: Language
    read: Program | None = None
    """The program as `read_program` gave it, which saves reading its text again."""

    def run(self) -> ProgramGrade:
        if self.read:
            return grade_program(self.read, self.problem)
        return score_program(self.program, self.problem, self.language)


Weigh = Loglikelihoods  # its name in release 0.1
Request = Ask | Loglikelihoods | Solve
Conversation = Generator[Request, Any, T]


def ask(prompt: Prompt) -> Conversation[Reply | None]:
    """One reply; None for a follow-up that does not fit the context or that is refused."""
    replies: list[str] = yield Ask(prompt)
    return Reply.of(replies[0]) if replies else None
