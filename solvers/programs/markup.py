"""Cut a reply into rows: one for each statement, heading or sentence, without its markup."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.layout import LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.limits import CUT, MAX_LINE
from lm_eval_tasks.solvers.programs.lines import Kind, looks_like_code, read_line
from lm_eval_tasks.solvers.programs.notation import plain
from lm_eval_tasks.solvers.programs.verdict import Language

_FENCE = re.compile(r"(?:```+|~~~+) ?[\w+-]*")
_MARKER = re.compile(
    r"(?:[-*+•◦‣–>]\s+|\(?\d{1,3}[.)](?:\s+(?![\s=<>∧∨→&]|!=)|(?=[A-Z¬∀∃!]))|\d{1,3}:\s+|[①-⑳]\s*"
    r"|(?:\[[A-Z]?\d{1,3}\]|\([A-Z]\d{1,3}\)|\(?(?:i{2,3}|i[vx]|vi{1,3})[.)])\s+(?![∧∨⊕→↔&|<=>-])"
    r"|(?i:(?:clue|constraint|p) ?\d{1,3})[:.]\s+)*"
)
_NUMBER_AND_DASH = re.compile(r"^\d{1,3} [-–—] ")
_THEREFORE = re.compile(r"^(?:[∴⊢]\s*|(?:Statement|Claim):\s*$)")
_QUOTED = re.compile(r'"([^"]*\w\([^"]*)",?')
_NEXT_STATEMENT = re.compile(r"(?<=\))[.;] +")
_HEADING_TAG = re.compile(
    r"<(predicates|premises|conclusion|facts|rules|query|declarations|constraints|options)>"
)
_TABLE_RULE = re.compile(r"\|[-:| ]+\|")
_PYTHON = re.compile(
    r'(?:from z3 )?import [\w*, ]+|\w+ = (?:z3\.)?Solver\(\)|""".*"""|\w+ = \[\]'
    r"|(?:constraints|options) = \["
)
_ASSERTED = re.compile(r"^(?:(?:s|solver|constraints)\.(?:add|append)|[Aa]ss(?:ert|ume))\(")
_PYTHON_NOISE = re.compile(r"\bz3\.|^assert |^print(?=\(is_)")
# A difference is no condition, so these bars cannot mean "or".
_DISTANCE = re.compile(r"\| ?(\w+\([\w, ]+\) ?[-−] ?\w+(?:\([\w, ]+\))?) ?\|")
_LOOP = re.compile(r"(?:for \w+ in [^:]+: ?)+")
_RUN_ON = re.compile(r"-{6,}")
_DECORATION = re.compile(r"""[-*_#="{}\\|:.` ─━]*""")
_OPENING = 80  # enough of a line to tell its kind
_ARROWS = ("→", "⇒", "->", "=>")
_JOINERS = (*_ARROWS, *"∧∨⊕↔&|", ">>>", ":-", "==")


class Row(NamedTuple):
    text: str
    kind: Kind
    number: int
    """Of its first line in the reply."""
    block: int
    """The number of the fenced block that holds it, or 0."""

    @property
    def code(self) -> str:
        return split_gloss(self.text)[0]

    @property
    def gloss(self) -> str:
        return split_gloss(self.text)[1]


def read_rows(text: str, language: Language) -> list[Row]:
    """The lines that are not blank, with a statement that spans several of them joined."""
    lines: list[tuple[str, int, int]] = []
    for line, number, block in _unfenced(text, language):
        before = lines[-1][0] if lines else ""
        if _continues(before, line):
            _, number, block = lines.pop()
            line = _bounded(f"{split_gloss(before)[0]} {line}")
        elif line == "]":  # of a list whose opening was dropped
            continue
        elif line.startswith(_ARROWS) and before:
            rest = line.lstrip("→⇒-=> ")
            if Kind.PROSE in (read_line(before, language)[1], read_line(rest, language)[1]):
                line = rest  # the arrow stands between a sentence and its translation
        lines.append((line, number, block))
    return [
        Row(*read_line(part, language), number, block)
        for line, number, block in lines
        for part in _statements_in(line, language)
    ]


def _statements_in(line: str, language: Language) -> list[str]:
    """Several, if full stops or semicolons part them. In a Prolog rule, `;` means "or"."""
    if ":::" in line or ":-" in line or len(parts := _NEXT_STATEMENT.split(line)) == 1:
        return [line]
    return parts if all(read_line(p, language)[1] is Kind.STATEMENT for p in parts) else [line]


def _unfenced(text: str, language: Language) -> Iterator[tuple[str, int, int]]:
    fences = 0
    lines = [_bounded(raw.strip()) for raw in text.splitlines()]
    for place in range(1, len(lines)):  # dashes under a heading do not separate two problems
        if _RUN_ON.fullmatch(lines[place]) and lines[place - 1].rstrip(":").isalpha():
            lines[place] = "" if LAYOUTS[language].heading(lines[place - 1]) else lines[place]
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        if _FENCE.fullmatch(line):
            fences += 1
        elif line and not _TABLE_RULE.fullmatch(following) and (line := _unwrap(line, language)):
            yield line, number, fences if fences % 2 else 0


@lru_cache(maxsize=8192)
def _unwrap(line: str, language: Language) -> str:
    """Without list markers and markup. Nothing is left of a line that only decorates."""
    if line[0] == line[-1] == "|" and " | " in line:
        cells = (cell.strip() for cell in line.strip("|").split(" | "))
        line = " : ".join(cell for cell in cells if cell.strip("0123456789.")).replace("\\|", "|")
    if line.startswith("<"):
        line = _HEADING_TAG.sub(r"\1: ", line, count=1)
    if language != "constraints":  # where `6 - seat(Ada)` subtracts
        line = _NUMBER_AND_DASH.sub("", line)
    if line.startswith("=="):
        line = line.strip("= ")
    code, mark, gloss = _MARKER.sub("", line, count=1).partition(":::")
    if (bare := plain(code, language)) != code:
        opened = next((wrap for wrap in ("`", "**") if code.count(wrap) % 2), "")
        if opened and code.startswith(opened) and gloss.endswith(opened):  # it wraps the gloss too
            bare, gloss = bare.removeprefix(opened), gloss.removesuffix(opened)
        code = _MARKER.sub("", bare.strip(), count=1) + " "
    if language == "fol" and _THEREFORE.match(code):
        code = _THEREFORE.sub("Conclusion: ", code)
    if quoted := _QUOTED.fullmatch(code.strip()):
        code = f"{quoted[1]} "
    line = (code + mark + gloss).strip()
    if language == "constraints":
        line = _DISTANCE.sub(r"Abs(\1)", line)
        line = "" if _PYTHON.fullmatch(line) else _PYTHON_NOISE.sub("", _ASSERTED.sub("And(", line))
    return "" if _DECORATION.fullmatch(line) and not _RUN_ON.fullmatch(line) else line


def _bounded(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return line[: MAX_LINE // 25] + CUT


def _continues(before: str, after: str) -> bool:
    if not (code := split_gloss(before)[0]):
        return False
    if _LOOP.fullmatch(code):
        return not after.startswith("#") and bool(_LOOP.fullmatch(after) or looks_like_code(after))
    if code.count("(") + code.count("[") > code.count(")") + code.count("]"):
        listing = code.endswith(("(", "[", ","))
        broken = code.endswith((*_JOINERS, *"+-=<>", " and", " or")) or after.startswith(
            (")", "]", ":::", *_JOINERS, "and ", "or ")
        )
        return (listing or (broken and ":::" not in before)) and looks_like_code(code[:_OPENING])
    if ":::" in before or code.startswith(_ARROWS):
        return False
    if after.startswith(":::") or (after.startswith("return ") and code.startswith("def ")):
        return looks_like_code(code[:_OPENING])
    if after.startswith(_JOINERS):
        return looks_like_code(code[:_OPENING]) and looks_like_code(
            after.lstrip("→⇒-=> ")[:_OPENING]
        )
    return code.endswith(_JOINERS) and looks_like_code(code[:_OPENING])
