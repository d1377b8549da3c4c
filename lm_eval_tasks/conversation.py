"""What a method may ask of the driver. A conversation is a generator that yields these requests."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from lm_eval_tasks.solvers.programs import Language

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
    """Answered with `samples` replies, or with none if a follow-up does not fit the context."""

    prompt: Prompt
    samples: int = 1


@dataclass(frozen=True)
class Weigh:
    """Answered with the log-likelihood of each continuation."""

    prompt: Prompt
    continuations: Sequence[str]


@dataclass(frozen=True)
class Solve:
    """Answered with the ProgramGrade of the solver-in-the-loop scorer."""

    program: str
    problem: Problem
    language: Language


Request = Ask | Weigh | Solve
Conversation = Generator[Request, Any, T]


def ask(prompt: Prompt) -> Conversation[str | None]:
    """One reply; None if earlier replies have made the prompt too long for the model."""
    replies: list[str] = yield Ask(prompt)
    return replies[0] if replies else None
