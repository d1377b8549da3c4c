"""Find where a base model that has answered runs on into an example of its own.

Our prompts part their examples with a ruler of dashes, and open each with a heading. A chat model
may write either inside its one answer. So a reader that has found no answer before an opening
reads on, unless the opening is `certain`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_RULER = r"-{6,}"
_HEADING = r"Context|Problem|Question|>>> Initial Program"
_WHOLE_LINE = re.compile(rf"{_RULER}|(?:{_HEADING}):")
# Each branch starts on a literal, which is searched for many times faster.
_OPENING = re.compile(
    rf"""\n[ \t]{{0,20}}(?P<ruler>{_RULER})[ \t\r]{{0,20}}(?=\n|\Z|{_HEADING})"""
    rf"""(?:\s{{0,20}}(?:(?P<ruled>{_HEADING}):|(?P<last>\Z)))?"""
    rf"""|\n[ #*]{{0,20}}(?P<heading>{_HEADING})(?: \d{{1,4}})?\*{{0,3}}:"""
    r"""|Q(?<![A-Za-z\d]Q):"""
)


class Opening(NamedTuple):
    """A place where another example may start."""

    start: int
    end: int
    heading: str
    """`Context`, `Problem`, `Question`, `>>> Initial Program` or `Q`; "" for a ruler alone."""
    certain: bool
    """A ruler and then a heading, or a ruler that ends the text."""
    bare: bool
    """It starts its line and has no markup and no number, as in our prompts."""


def openings(text: str) -> Iterator[Opening]:
    """In order. Only `Q:` may stand in the middle of a line."""
    lined = f"\n{text}"
    for match in _OPENING.finditer(lined):
        heading = match["ruled"] or match["heading"] or ("" if match["ruler"] else "Q")
        certain = bool(match["ruled"]) or match["last"] is not None
        bare = bool(match["ruler"]) or lined.endswith(f"\n{heading}:", 0, match.end())
        start = match.start() if match[0][0] == "\n" else match.start() - 1
        yield Opening(start, match.end() - 1, heading, certain, bare)


def is_opening(line: str) -> bool:
    """Whether a stripped line is a ruler or a heading, and nothing else."""
    return _WHOLE_LINE.fullmatch(line) is not None
