"""Reduce a line of a reply to plain statements and their gloss."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_SIGNS = str.maketrans(
    {**dict(zip("−–×⋅·∗÷’′", "--****/''", strict=True)), "²": "^2", "³": "^3"}
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u2060")
)
_MARKER = re.compile(r"(?:[-*+•>]\s+|\**\(?\d{1,4}[.)]\**\s+(?![-+*/=] ))*")
# Two slashes before a short name are a floor division, which must be refused and not cut off.
_COMMENT = re.compile(r":::|#|—| -- |^// |// ?(?:(?=[A-Z][\w']* \w)|(?=(?:[\w']+ ){3}\w))")
_SPAN = re.compile(
    r"`([^`]{1,500})`|\$([^$]{1,500})\$(?!\d)|\\\((.{1,500}?)\\\)|\*\*([^*]{1,500})\*\*"
)
_GOES_ON = re.compile(r"=|\x00 ?[+*/]|[+*/] ?\x00|\x00 ?- ?\w+\W*$")
_REWRITES = [
    (re.compile(old, re.IGNORECASE), new)
    for old, new in (
        (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3})", ","),
        (r"\\\\|\\q?quad\b|\\(?:implies|(?:long)?rightarrow)\b|[=-]>|[→⇒⟹]", ";"),
        (r"\\(?:begin|end)\{[a-z*]{1,20}\}|\\tag\{\w{1,9}\}|\\(?:left|right)\b|\\[()\[\]]", ""),
        (r"\\(?:text[a-z]{0,2}|math[a-z]{2}|operatorname)\{([^{}]{0,200})\}", r"\1"),
        (r"_\{([^{}]{1,200})\}", r"_\1"),
        (r"\\[dt]?frac\{([^{}]{1,200})\}\{([^{}]{1,200})\}", r"((\1)/(\2))"),
        (r"\\boxed\{([^{}]{1,200})\}", r"\1"),
        (r"\\(?=[_%$])|\\[,;:! ]|[`$€£]|&(?!&)", ""),
        (r"(?<=[\w)])\*\*(?=[\d(])| \*\* ", "^"),
        (r"\*\*", ""),
        (r"\\(?:times|cdot)(?![a-z])|(?<= )(?:times|multiplied by)(?= [\w(])|(?<=% )of\b", "*"),
        (r"(?<=[\d)]) ?x ?(?=\d)|(?<=[\d)]) x (?=[\w(])", " * "),
        (r"\\div(?![a-z])|\bdivided by\b", "/"),
        (r"(?<= )plus(?= )", "+"),
        (r"(?<= )minus(?= )", "-"),
        (r"==|:=|\bis equal to\b|(?<= )equals(?= )", "="),
        (r"\s+", " "),
    )
]
_BREAK = re.compile(r"[()\[\]]|[;:]|,(?!\d{3}(?!\d))|\. ")
_LEAD_IN = re.compile(r"^(?:(?:let|so|then|thus|hence|therefore|and) (?=\w))+", re.IGNORECASE)
_FORMAL = re.compile(r"[=<>≤≥≠≈+*/^]|\w - \w|\d-|-\d|^-|^[\w']+(?:-[\w']+|: ?[\d.,]+)?$")
_TABLE_RULE = re.compile(r"\|[ :]*-[-:| ]*\|")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_WORDS = re.compile(r"(?:\b[^\W_]+[',:]? ){3}[^\W_]")


def tidy(line: str) -> str:
    """The line with ASCII signs and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", line.translate(_SIGNS)).split())


def unlisted(line: str) -> str:
    return _MARKER.sub("", line, count=1)


def untabled(lines: Sequence[str]) -> Iterator[str]:
    """The tidy lines, with each table's head as rulers and its rows as statements with a gloss."""
    in_table = False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_head = any(map(_TABLE_RULE.fullmatch, (line, following))) and "=" not in line
        in_table = line.startswith("|") and (in_table or is_head)
        yield ("---" if is_head else _table_row(line)) if in_table else line


def _table_row(line: str) -> str:
    """It stays as it is, to be refused, unless one cell is plainly the statement."""
    cells = [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(line)[1:]]
    cells = [cell for cell in cells if cell]
    codes = [cell for cell in cells if "=" in cell] or [c for c in cells if not is_wordy(c)]
    if len(codes) != 1 or "=" in (codes[0][0], codes[0][-1]) or "| |" in line or "||" in line:
        return line
    return f"{codes[0]} ::: {' '.join(cell for cell in cells if cell != codes[0])}"


def split_line(line: str) -> tuple[str, str]:
    """A tidy line's code, without markup, and its gloss."""
    code, gloss = [*_COMMENT.split(line, maxsplit=1), ""][:2]
    if "=" in gloss and is_prose(code) and ":::" in line:
        code, gloss = gloss, code
    # Formulas that are marked off from the words around them: "Ada has five, so `ada = 5`."
    spans = [text for span in _SPAN.findall(code) if "=" in (text := "".join(span))]
    around = _SPAN.sub(lambda span: "\0" if "=" in span[0] else span[0].strip("*"), code)
    if spans and not _GOES_ON.search(around):
        code, gloss = "; ".join(spans), gloss or around.replace("\0", "").strip("$:.- ")
    for pattern, replacement in _REWRITES:
        code = pattern.sub(replacement, code)
    return code.strip(" .,;"), gloss.strip("#/`: ")


def split_statements(code: str) -> tuple[list[str], str]:
    """The statements of a line such as `Ada has 5: a = 5, b = a`, and the words beside them."""
    pieces, start, nesting = [], 0, 0
    for mark in _BREAK.finditer(code):
        nesting += (mark[0] in "([") - (mark[0] in ")]")
        if not nesting and mark[0] not in ")]":
            pieces.append((code[start : mark.start()].strip(), mark[0]))
            start = mark.end()
    statements: list[str] = []
    words = []
    for piece, end in [*pieces, (code[start:].strip(), "")]:
        opens = not statements and "=" not in piece
        # Only a label may have numbers alone: `a = 2,5` and `a = 2:3` are not `a = 2`.
        if is_prose(piece) or (opens and (end == ":" or piece.isalpha())):
            words.append(piece)
        elif piece:
            statements.append(_LEAD_IN.sub("", piece))
    return statements, " ".join(words)


def is_prose(code: str) -> bool:
    """Whether code is words, and no attempt at a formula."""
    if "=" in code or not any(map(str.isalpha, code)):
        return False
    return code.endswith(":") or is_wordy(code) or not _FORMAL.search(code.strip())


def is_wordy(code: str) -> bool:
    """Whether there are four words in a row."""
    return _WORDS.search(code) is not None
