"""What is particular to equations in a plain line: their signs, their glosses and the query."""

import re
import unicodedata
from collections.abc import Sequence

from lm_eval_tasks.solvers.equations.parser import name_of, quantities_in
from lm_eval_tasks.text.markup import ascii_signs

ASKS = re.compile(r" ?= ?\?+$|^\? ?= ?")
"""What makes `x = ?` a query wherever it stands."""

_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_CIRCLED = re.compile("[①-⑳]")
_LETTERED = re.compile(r"^\(?[A-Za-z][).] (?=\w.*=)")
_NUMBER_OF_LINE = re.compile(r"\(\d+\)|\[\d+\]")
# Two slashes before a short name are a floor division, which must be refused and not cut off.
_COMMENT = re.compile(
    r":::|#|—| -- |^// |^% |// ?(?:(?=[A-Z][\w']* \w)|(?=(?:[\w']+ ){3}\w))"
    r"| \| (?=[A-Z]\w* \w+ \w)| - (?=[A-Z]\w* (?:has|is|owns|gets|gives) \w)"
)
_REWRITES = [
    (re.compile(old, re.IGNORECASE), new)
    for old, new in (
        (r"[=-]>|[→⇒⟹∴]", ";"),
        (r'["€£]|&(?!&)', ""),
        (r" ?(?<!-)-{2,} ?(?=[(\[]\d+[)\]] ?$)", " "),  # the leader to an equation's number
        (r" ?// ?", "//"),
        (r"(?<=[\w)])\*\*(?=[\d(])| \*\* ", "^"),
        (r"\*\*", ""),
        (r"(?<= )(?:times|multiplied by)(?= [\w(])|(?<=% )of\b", "*"),
        (r"(?<=[\d)]) ?x ?(?=\d)|(?<=[\d)]) x (?=[\w(])", " * "),
        (r"\bdivided by\b", "/"),
        (r"(?<= )plus(?= )", "+"),
        (r"(?<= )minus(?= )", "-"),
        (r"==|:=|\bis equal to\b|(?<= )equals(?= )", "="),
        (r"\s+", " "),
    )
]
_BREAK = re.compile(r"[()\[\]]|[;:]|,(?!\d{3}(?!\d))|\. ")
_LEAD_IN = re.compile(r"^(?:(?:let|so|then|thus|hence|therefore|and) (?=\w))+", re.IGNORECASE)
_FORMAL = re.compile(r"[=<>≤≥≠≈+*/^]|\w - \w|\d-|-\d|^-|^[\w']+(?:-[\w']+|: ?[\d.,]+)?$")
_WORDS = re.compile(r"(?:\b[^\W_]+[',:]? ){3}[^\W_]")
_REQUEST = re.compile(
    r"^(?:(?:find|compute|calculate|solve for|what is|return|print) (?:the value of )?)?"
    r"(?:(?:print|solve|find)\((?P<argument>.+)\)|(?P<asked>.+?))(?: ?\?)?$",
    re.IGNORECASE,
)
_QUESTION_AFTER = re.compile(
    r"(?: \(| - )(?=(?:how|what|the (?:total )?number) )| ?::? (?=[^\W\d][\w']* \w)", re.IGNORECASE
)
_SLASHES = re.compile(r"//(?P<words>[^\W\d_]{2,}\b[\w' ]*)$")


def continues(before: str, line: str) -> bool:
    """Whether a statement goes on in the next line."""
    if ":::" in before or "#" in before or "---" in (before[:3], line[:3]):
        return False
    if before.endswith((" +", " -", " *", " /", " =", " (")) or line.startswith(("=", "&=", ")")):
        return True
    code = line.partition(":::")[0]
    adds = line.startswith(("+ ", "- ", "* ", "/ ")) and "=" not in code and not is_wordy(code)
    return adds and not before.endswith(":")


def statements_in(line: str) -> tuple[list[str], str]:
    """The statements or else the words of a line, and its gloss."""
    line = _CIRCLED.sub(r" (\g<0>)", _RAISED.sub(r"^\g<0>", ascii_signs(line)))
    line = _LETTERED.sub("", " ".join(unicodedata.normalize("NFKC", line).split()))
    code, gloss = [*_COMMENT.split(line, maxsplit=1), ""][:2]
    if "=" in gloss and is_prose(code) and ":::" in line:
        code, gloss = gloss, code
    for pattern, replacement in _REWRITES:
        code = pattern.sub(replacement, code)
    code, gloss = code.strip(" .,;"), gloss.strip("#/`: ")
    if "=" not in code:
        return [code] if code.strip("-") else [], gloss
    statements, words = _split(code)
    return statements, gloss or words


def _split(code: str) -> tuple[list[str], str]:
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
        is_label = opens and (end == ":" or piece.isalpha())
        if is_prose(piece) or is_label or _NUMBER_OF_LINE.fullmatch(piece):
            words.append(piece)
        elif piece:
            statements.append(_LEAD_IN.sub("", piece))
    return statements, " ".join(words)


def uncommented(text: str, quantities: set[str]) -> str:
    """`// given` is a comment, but before a quantity the slashes may be a floor division."""
    code, _, gloss = text.partition(" ::: ")
    comment = _SLASHES.search(code)
    if not comment or name_of(comment["words"]) in quantities:
        return text
    return f"{code[: comment.start()]} ::: {gloss or comment['words']}"


def asked(lines: Sequence[tuple[str, str]], quantities: set[str]) -> dict[int, str]:
    """By place, the statements among the query's codes and glosses, until the model explains."""
    found: dict[int, str] = {}
    for place, (written, gloss) in enumerate(lines):
        if is_wordy(written) and name_of(gloss) in quantities:  # the sentence comes first
            written, gloss = gloss, written
        code, *question = _QUESTION_AFTER.split(written, maxsplit=1)
        is_glossed = question and not found and name_of(question[0]) not in quantities
        if is_glossed and set() < quantities_in([code]) <= quantities:
            gloss = gloss or question[0].removesuffix(")")
        else:
            code = written
        if not (request := _REQUEST.match(code)):
            continue
        code = code if "=" in code else request["argument"] or request["asked"]
        names = quantities_in([code])
        if "=" in code:
            # The model's own working, unless it is the first line: "So the answer is x = 5".
            is_statement = not found or not (is_wordy(code) or names <= quantities)
            is_statement = is_statement or bool(ASKS.search(code))
        else:
            known = bool(names) and names <= quantities and ":" not in code
            is_statement = known or not (found or is_prose(code))
        if is_statement:
            found[place] = f"{code} ::: {gloss}" if gloss else code
            quantities = quantities | names
        elif found:
            break
    return found or dict([(place, code) for place, (code, _) in enumerate(lines) if code][:1])


def is_prose(code: str) -> bool:
    """Whether code is words, and no attempt at a formula."""
    if "=" in code or not any(map(str.isalpha, code)):
        return False
    return code.endswith(":") or is_wordy(code) or not _FORMAL.search(code.strip())


def is_wordy(code: str) -> bool:
    """Whether there are four words in a row."""
    return _WORDS.search(code) is not None
