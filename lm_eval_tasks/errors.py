"""The package's root exception, and the wording of its messages."""

from collections.abc import Iterator
from contextlib import contextmanager


class LogicError(Exception):
    """Something the user can put right. The message names the cause."""


@contextmanager
def named(subject: str) -> Iterator[None]:
    """Begin a LogicError's message with what it is about."""
    try:
        yield
    except LogicError as error:
        raise LogicError(f"{subject}: {error}") from None


def excerpt(text: str, longest: int = 400) -> str:
    """Someone else's words, fit for a message: no line breaks, and no control characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * longest]).split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
