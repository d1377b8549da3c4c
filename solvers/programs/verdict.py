"""What a solver makes of a program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.programs.limits import MAX_QUOTE, MAX_QUOTED_LINES

Language = Literal["fol", "rules", "constraints", "equations"]
Reason = Literal[
    "syntax",
    "repeated example",
    "cut off",
    "undeclared name",
    "sort mismatch",
    "contradictory premises",
    "no option holds",
    "several options hold",
    "no solution",
    "several solutions",
    "contradictory",
    "not determined",
    "limit reached",
    "time limit",
    "solver crashed",
]


@dataclass(frozen=True)
class Verdict:
    answer: str | None = None
    """The letter of the option that holds or, for equations, the number."""
    solution: dict[str, int | str | bool] | None = None
    """The one solution of a constraints program without options, such as `{"seat(Ada)": 2}`."""
    reason: Reason | None = None
    """Why there is neither."""
    message: str = ""
    """The outcome in words that a model can repair from."""


class Line(NamedTuple):
    number: int
    """Counts from 1. A line that the problem supplies has 0."""
    code: str
    gloss: str = ""


Sections = Mapping[str, list[Line]]
"""A program's statements by heading. Those before any heading are under the empty string."""


class NoVerdict(LogicError):
    """A fault in the program, as opposed to a bug in a solver."""

    def __init__(self, reason: Reason, why: str, lines: Iterable[Line] = ()) -> None:
        super().__init__(why)
        self.reason = reason
        self.why = why
        self.lines = tuple(lines)

    def at(self, line: Line) -> "NoVerdict":
        return NoVerdict(self.reason, self.why, [line])

    @property
    def verdict(self) -> Verdict:
        lines = sorted({line for line in self.lines if line.number})
        quotes = [f"line {line.number}: {shorten(line.code)}" for line in lines[:MAX_QUOTED_LINES]]
        if rest := lines[MAX_QUOTED_LINES:]:
            quotes.append(shorten("also lines " + ", ".join(str(line.number) for line in rest)))
        summary = f"{self.reason.capitalize()}: {shorten(self.why, 2 * MAX_QUOTE)}"
        return Verdict(reason=self.reason, message="\n".join([summary, *quotes]))


def shorten(text: str, length: int = MAX_QUOTE) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
