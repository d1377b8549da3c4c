"""Cut a reply into lines of plain text, without list markers, Markdown, HTML or LaTeX."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lm_eval_tasks.solvers.programs.limits import CUT, MAX_QUOTE
from lm_eval_tasks.solvers.programs.reading.layouts import LAYOUTS
from lm_eval_tasks.solvers.programs.verdict import Language
from lm_eval_tasks.text.fences import FENCE
from lm_eval_tasks.text.markup import QUAD, without_latex

_MARKER = re.compile(
    r"(?:[-*+•◦‣–>]\s+|\d{1,4}:\s+|[①-⑳]\s*"
    r"|\(?\d{1,4}[.)](?:\s+(?![\s=<>∧∨→&]|!=|[+*/] )|(?=[A-Z¬∀∃!]))"
    r"|(?:\[[A-Z]?\d{1,4}\]|\([A-Z]\d{1,3}\)|\(?(?:i{2,3}|i[vx]|vi{1,3})[.)])"
    r"\s+(?![∧∨⊕→↔&|<=>]|->|[+*/] )"
    r"|(?i:(?:clue|constraint|p) ?\d{1,3})[:.]\s+)*"
)
_NUMBER_AND_DASH = re.compile(r"^\d{1,3} [-–—] ")
_THEREFORE = re.compile(r"^(?:[∴⊢]\s*|(?:Statement|Claim):\s*$)")
_QUOTED = re.compile(r'"([^"]*(?:\w\(|=)[^"]*)",?')
_TAG_FIRST = re.compile(r"<(\w+)>")
_TABLE_RULE = re.compile(r"\|[-:| ]+\|")
_PYTHON = re.compile(
    r'(?:from z3 )?import [\w*, ]+|\w+ = (?:z3\.)?Solver\(\)|""".*"""|\w+ = \[\]'
    r"|(?:constraints|options) = \["
)
_ASSERTED = re.compile(r"^(?:(?:s|solver|constraints)\.(?:add|append)|[Aa]ss(?:ert|ume))\(")
_PYTHON_NOISE = re.compile(r"\bz3\.|^assert |^print(?=\(is_)")
# A difference is no condition, so these bars cannot mean "or".
_DISTANCE = re.compile(r"\| ?(\w+\([\w, ]+\) ?[-−] ?\w+(?:\([\w, ]+\))?) ?\|")
_RULER = re.compile(r"-{6,}")
_DECORATION = re.compile(r"""[-*_#="{}\\|:.` ─━]*""")
_WORDS_AT_END = re.compile(r"(?:\\q?quad|&)\s*\\text\w*\{\s*(\(?\w+ [^{}]+|\([^{}]+)\}[\s$\\\])]*$")
_DISPLAY = re.compile(r"(?<!\\)\\[\[\]]")
_TAG = re.compile(r"""</?[A-Za-z][\w:-]*(?: \w+="[^"<>]*")* ?/?>|<[|｜][^<>\s]+[|｜]>""")
_ENTITY = re.compile(r"&#?\w{2,8};")
_SPAN_THEN_WORDS = re.compile(
    r"""^(`[^`]+`|\*\*[^*]+(?<!:)\*\*|\$[^$]+\$|\\\(.+\\\)) (?=[A-Z][\w’']* [a-z]+\b(?!\())"""
)
_WORDS_THEN_SPAN = re.compile(r"^([^`$\\(→]+) (?:→|⇒|[-=]>) (?=`[^`]+`$|\\\(|\$\\)")
# An asterisk between two operands multiplies.
_EMPHASIS = re.compile(r"(?<![\w)\]*])(\*{1,3}|__?)([^\s*_](?:[^*]{0,998}?[^\s*_])?)\1(?![\w*])")
_WHOLLY_BOLD = re.compile(r"^\*\*(.+)\*\*(?=$|[:. ])")
_SHORT_IN_DOLLARS = re.compile(r"\$([A-Za-z]\d*)\$")
_STRAY_DOLLAR = re.compile(r"([(,∀]\s?\$\w+\$?)|\$")
_MARKED = re.compile(r"[\\`*<]|&#?\w{2,8};|(?<!\w)_|_\{|\$(?!\w+[,)])")
_TYPOGRAPHY = str.maketrans(
    dict(zip("“”（），：\u00a0\u202f\t", '""(),:   ', strict=True))
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("➔➙➜➝➞➡⇨⭢", "→")
    | dict.fromkeys("≫⋙»", ">>>")
    | dict.fromkeys("\ufe0f\u20e3✓✔✅", "")
)
_SPLIT_ARROW = re.compile(r"[−–—]>|> > >")
_BLOCK_COMMENT = re.compile(r"(?:/\*|<!--)([^<>*]*)(?:\*/|-->)$")
_SPAN = re.compile(
    r"`([^`]{1,500})`|\$([^$]{1,500})\$(?!\d)|\\\((.{1,500}?)\\\)|\*\*([^*]{1,500})\*\*"
)
_SUM_GOES_ON = re.compile(r"=|\x00 ?[+*/]|[+*/] ?\x00|\x00 ?- ?\w+\W*$")


class PlainLine(NamedTuple):
    text: str
    number: int
    """Of its line in the reply."""
    block: int
    """The number of the fenced block that holds it, or 0."""
    marker: str
    """The list markers that stood before it. The last may be a sign."""


def plain_lines(text: str, language: Language) -> Iterator[PlainLine]:
    """The lines that do more than decorate."""
    fences = 0
    lines = [bounded(raw.strip(), language) for raw in text.splitlines()]
    for place in range(1, len(lines)):  # dashes under a heading do not separate two problems
        if _RULER.fullmatch(lines[place]) and lines[place - 1].rstrip(":").isalpha():
            lines[place] = "" if LAYOUTS[language].heading(lines[place - 1]) else lines[place]
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        if FENCE.fullmatch(line):
            fences += 1
        elif line and not (_TABLE_RULE.fullmatch(following) and "=" not in line):
            marker, unwrapped = _unwrap(line, language)
            for part in map(str.strip, unwrapped.split("\n")):  # LaTeX has line breaks of its own
                if _RULER.fullmatch(part) or not _DECORATION.fullmatch(part):
                    yield PlainLine(part, number, fences if fences % 2 else 0, marker)


def bounded(line: str, language: Language) -> str:
    return line if len(line) <= LAYOUTS[language].max_line else line[:MAX_QUOTE] + CUT


@lru_cache(maxsize=8192)
def _unwrap(line: str, language: Language) -> tuple[str, str]:
    """A line's list markers, and the rest without markup."""
    if line[0] == line[-1] == "|" and " | " in line:
        cells = (cell.strip() for cell in line.strip("|").split(" | "))
        line = " : ".join(cell for cell in cells if cell.strip("0123456789.")).replace("\\|", "|")
    if (tag := _TAG_FIRST.match(line)) and LAYOUTS[language].heading(tag[1]):
        line = f"{tag[1]}: {line[tag.end() :]}"
    if language in ("fol", "rules"):  # in the others, `6 - seat(Ada)` subtracts
        line = _NUMBER_AND_DASH.sub("", line)
    if line.startswith("=="):
        line = line.strip("= ")
    marker, rest = _unlisted(line)
    code, mark, gloss = rest.partition(":::")
    if (bare := _plain(code, language)) != code:
        opened = next((wrap for wrap in ("`", "**") if code.count(wrap) % 2), "")
        if opened and code.startswith(opened) and gloss.endswith(opened):  # it wraps the gloss too
            bare, gloss = bare.removeprefix(opened), gloss.removesuffix(opened)
        if code.startswith(("`", "$", "\\", "**")):
            marker = marker and "• "  # a dash outside the markup is no sign
        inner, bare = _unlisted(bare.strip())
        marker, code = marker + inner, f"{bare} "
    if language == "fol" and _THEREFORE.match(code):
        code = _THEREFORE.sub("Conclusion: ", code)
    if quoted := _QUOTED.fullmatch(code.strip()):
        code = f"{quoted[1]} "
    line = (code + mark + gloss).strip()
    if language == "constraints":
        line = _DISTANCE.sub(r"Abs(\1)", line)
        line = "" if _PYTHON.fullmatch(line) else _PYTHON_NOISE.sub("", _ASSERTED.sub("And(", line))
    return marker, line


def _unlisted(line: str) -> tuple[str, str]:
    rest = _MARKER.sub("", line, count=1)
    return line[: len(line) - len(rest)], rest


def _plain(text: str, language: Language) -> str:
    """Only `rules` has a use for `$`."""
    text = _SPLIT_ARROW.sub("→", text if text.isascii() else text.translate(_TYPOGRAPHY))
    if not _MARKED.search(text):
        return text if language == "rules" else text.replace("$", "")
    if language == "equations":
        text = _marked_equations(text)
    text = _WORDS_THEN_SPAN.sub(r"\1: ", text)
    text = _SPAN_THEN_WORDS.sub(r"\1: ", _BLOCK_COMMENT.sub(r" #\1", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", text))
    if "\\" in text or (language == "equations" and "_{" in text):
        text = without_latex(_DISPLAY.sub(" ", _WORDS_AT_END.sub(r" : \1", text)))
        text = text.replace(QUAD, " ; " if language == "equations" else " ")
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    text = _WHOLLY_BOLD.sub(r"\1", _EMPHASIS.sub(r"\2", text.replace("`", "")))
    if language != "rules":
        return text.replace("$", "").strip()
    text = _SHORT_IN_DOLLARS.sub(r"$\1", text)
    return _STRAY_DOLLAR.sub(lambda dollar: dollar[1] or "", text).strip()


def _marked_equations(text: str) -> str:
    """In "Ada has five, so `ada = 5`" only the markup tells a name from the words before it."""
    spans = [inner for span in _SPAN.findall(text) if "=" in (inner := "".join(span))]
    around = _SPAN.sub(lambda span: "\0" if "=" in span[0] else span[0].strip("*"), text)
    if not spans or _SUM_GOES_ON.search(around):
        return text
    label, colon, _ = around.partition("\0")[0].rpartition(":")  # it may be a heading
    words = around[len(label + colon) :].replace("\0", "").strip("$:.- ")
    return f"{label}{colon} {'; '.join(spans)}{' # ' * bool(words)}{words}"
