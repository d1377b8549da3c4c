"""Take a chat model's markup off each line, and tell statements from sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from lm_eval_tasks.solvers.programs.limits import MAX_LINE

CUT = "[cut: too long]"

_FENCE = re.compile(r"(?:```+|~~~+)[\w+-]*")
_MARKER = re.compile(
    r"(?:[-*+•>]\s+|\(?\d{1,3}[.)]\s+"
    r"|\**(?i:(?:clue|premise|fact|rule|constraint|p) ?\d{1,3})\**[:.]\**\s+)*"
)
_WRAPPED = re.compile(r"`([^`]+)`\.?|\*\*([^*]+)\*\*|\$+([^$]+)\$+|\\[(\[](.+)\\[)\]]")
_CODE = re.compile(r"""(?:"[^"]*"|(?!\s//\s+[A-Za-z]+\s+\w|\s//\s+[A-Z])[^#])*""")
_QUESTION = re.compile(r"\**Question\**\s*(?::|$)")
_FORMAL = re.compile(r"\w\(|\w \([\w$]+[,)]\s*[\w$]*\)?$|[∀∃¬∧∨⊕→↔=<≠≤≥&|\\]|>>>|\S ?> ?\S")
_INFIX = r"(?!(?i:and|or|xor|not|in|mod|if|else|implies)\b)"
_SENTENCE = re.compile(
    rf"""^[(*"]*(?!(?i:not|forall|exists)\b|if\b)[A-Za-z][\w'’]*[*,:.!]*\s+{_INFIX}[\w`*"¬∀∃]"""
    rf"|[)`] {_INFIX}[a-z]+ [a-z]+\b"
)
_BARE_ANSWER = re.compile(r"true|false|unknown|uncertain|none", re.IGNORECASE)
_OPENING = 80  # enough of a line to tell its kind
_JOINERS = tuple("∧∨⊕→↔&|")


class Kind(Enum):
    STATEMENT = auto()
    COMMENT = auto()
    DOUBTFUL = auto()
    """A sentence with a formula in it, or one bare word."""
    PROSE = auto()


@dataclass(frozen=True)
class Row:
    text: str
    block: int
    """The number of the fenced block that holds the line, or 0."""

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.text)


def split_gloss(text: str) -> tuple[str, str]:
    """A line's code, without a comment, and its gloss."""
    code, _, gloss = text.partition(":::")
    if _QUESTION.match(text) or code.startswith("//"):
        return "", gloss.strip()
    if ("#" in code or "//" in code) and (match := _CODE.match(code)):
        code, gloss = match[0], gloss or code[match.end() :].lstrip("#/ ")
    return code.strip(), gloss.strip()


def kind_of(text: str) -> Kind:
    code, _ = split_gloss(text)
    if not code:
        return Kind.COMMENT
    if ":::" in text or code.endswith(CUT):
        return Kind.STATEMENT
    if _FORMAL.search(code):
        return Kind.DOUBTFUL if _SENTENCE.search(code) else Kind.STATEMENT
    is_word = code.isidentifier() and not _BARE_ANSWER.fullmatch(code)
    return Kind.DOUBTFUL if is_word else Kind.PROSE


def read_rows(text: str) -> list[Row]:
    """The lines that are not blank, with a statement that spans several of them joined."""
    rows: list[Row] = []
    for row in _unfenced(text):
        if rows and _continues(rows[-1].text, row.text):
            row = Row(_bounded(f"{split_gloss(rows.pop().text)[0]} {row.text}"), row.block)
        rows.append(row)
    return rows


def unwrap(text: str) -> str:
    """Remove list markers, and the backticks, asterisks or dollars around a formula."""
    code, mark, gloss = _MARKER.sub("", text.strip(), count=1).partition(":::")
    if code.startswith("`") and code.count("`") == 1 and gloss.endswith("`"):
        code, gloss = code[1:], gloss[:-1]
    if wrapped := _WRAPPED.fullmatch(code.strip()):
        code = "".join(wrapped.groups("")) + " "
    return (code + mark + gloss).strip()


def _unfenced(text: str) -> Iterator[Row]:
    fences = 0
    for raw in text.splitlines():
        line = _bounded(raw.strip())
        if _FENCE.fullmatch(line):
            fences += 1
        elif (line := unwrap(line)).strip("="):
            yield Row(line, fences if fences % 2 else 0)


def _bounded(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return line[: MAX_LINE // 25] + CUT


def _continues(before: str, after: str) -> bool:
    if ":::" in before or not (code := split_gloss(before)[0]):
        return False
    if after.startswith(":::"):
        return kind_of(before) is Kind.STATEMENT
    is_open = code.count("(") + code.count("[") > code.count(")") + code.count("]")
    broken = code.endswith(("(", "[", ",", *_JOINERS)) or after.startswith((")", "]", *_JOINERS))
    return is_open and broken and kind_of(before[:_OPENING]) is Kind.STATEMENT
