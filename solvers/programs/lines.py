"""Find the statement in one line of plain text. The language's grammar decides what is one."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

from lm_eval_tasks.solvers.programs.layout import LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.limits import CUT
from lm_eval_tasks.solvers.programs.sentences import introduces
from lm_eval_tasks.solvers.programs.verdict import Language

_ONLY_WORDS = re.compile(r"""[\w"'][\w\s"'’.,-]*(?: \([\w'’-]+ [\w\s'’-]+\))?[.?!;]?""")
_CODE_LIKE = re.compile(r"\w\(|[∀∃¬∧∨⊕→⇒↔=<≠≤≥&|\\]|>>>|\S ?> ?\S")
_INFIX = r"(?!(?i:and|or|xor|not|in|mod|if|else|implies|for)\b)"
_SENTENCE = re.compile(
    rf"""^[("]*(?!(?i:not|forall|exists|def)\b|if\b)[A-Za-z][\w'’]*[,:.!]*\s+{_INFIX}[\w"¬∀∃]"""
    rf"|\) {_INFIX}[a-z]+ [a-z]+\b|\) is (?i:true|false)\b|^>>> [A-Za-z ]+:"
)
_BREAK = re.compile(
    r"""(?P<open>(?<! )[(\[]|[(\[](?![A-Za-z"]))|(?P<close>[)\]])|(?P<aside> (?=[(\["]))"""
    r"|(?P<mark>::?(?![-=])| (?:--?|%|;|means|i\.e\.,?) (?=[A-Za-z\"(])| ?[–—] ?|[.;] "
    r"|(?: \| | {2,})(?=[A-Z][a-z]* [a-z]+ [a-z]))"
    r"""|(?<=[."]) ?(?P<arrow>[→⇒]|[-=]>)|(?P<spaced>[(\[])"""
)
_TRIES = 4
_OPENS_WITH_WORDS = re.compile(r"""[("]*[A-Z][\w'’-]*,? [A-Za-z]""")
_VERDICT = re.compile(
    r"\W*(?:(?:this|it|which) )?(?:is )?(?:false|no|not(?: true| the case| so)?|unknown|negated"
    r"|wrong|incorrect|untrue|(?:does not|doesn't|cannot) hold)\W*",
    re.IGNORECASE,
)
_OPTION = re.compile(r"(?:(?i:option|choice) )?(?:\(([A-Za-z])\)[.:]?|([A-Za-z])[).:])\s+")
_OPTION_IN_WORDS = re.compile(r"\([A-E]\)(?::? [^(=<>]*)?")
_OPTION_TEXT = re.compile(r"^[^:(]*: (?=is_\w+\()")


class Kind(Enum):
    STATEMENT = auto()
    LABELLED = auto()
    """A statement that stood after words, as it may in an explanation too."""
    BROKEN = auto()
    """Meant as a statement, but the grammar refuses it."""
    WORDS = auto()
    """The grammar takes it, but it has no symbol: `Rain`, or `Done.`"""
    MIXED = auto()
    """A sentence with a formula in it."""
    PROSE = auto()
    COMMENT = auto()


CODE = frozenset([Kind.STATEMENT, Kind.LABELLED, Kind.BROKEN])


@lru_cache(maxsize=8192)
def read_line(text: str, language: Language) -> tuple[str, Kind]:
    """The line with any gloss after `:::`, and its kind."""
    code, gloss = split_gloss(text)
    if not code:
        return text, Kind.COMMENT
    if language == "constraints" and ":::" not in text and _OPTION_IN_WORDS.fullmatch(text):
        return text, Kind.PROSE
    parses = LAYOUTS[language].parser.attempt(code) is not None
    if parses:
        return text, Kind.STATEMENT if gloss or not _ONLY_WORDS.fullmatch(code) else Kind.WORDS
    if gloss and not _CODE_LIKE.search(code) and _is_statement(gloss, language):
        return _glossed(gloss, code), Kind.STATEMENT  # the sentence comes first
    if option := _OPTION.match(code):
        letter = f"({(option[1] or option[2]).upper()}) " if language == "constraints" else ""
        rest = _OPTION_TEXT.sub("", code[option.end() :])
        if found := _statement_in(rest, language, whole=True):
            return _glossed(found[0], f"{letter}{found[1]} {gloss}"), Kind.STATEMENT
    if found := _statement_in(code, language):
        return _glossed(found[0], f"{found[1]} {gloss}"), found[2]
    if ":::" in text or code.endswith(CUT) or looks_like_code(code):
        return text, Kind.BROKEN
    return text, Kind.MIXED if _CODE_LIKE.search(code) else Kind.PROSE


def looks_like_code(text: str) -> bool:
    """For a line that the grammar refuses: whether it is closer to a formula than to a sentence."""
    return bool(_CODE_LIKE.search(text)) and not _SENTENCE.search(text)


def _statement_in(
    text: str, language: Language, *, whole: bool = False
) -> tuple[str, str, Kind] | None:
    """The statement at either end of a line whose other part is words, and those words."""
    if whole and _is_statement(text, language):
        return text, "", Kind.STATEMENT
    cuts = list(islice(_cuts(text), _TRIES))
    for code, words in reversed(cuts):
        if _is_gloss(words) and _is_statement(code, language):
            return code, words, Kind.STATEMENT
    for label, rest in cuts:
        if _CODE_LIKE.search(label):
            break
        after = [(code, words) for code, words in islice(_cuts(rest), _TRIES) if _is_gloss(words)]
        for code, words in [(rest, ""), *reversed(after)]:
            if _is_statement(code, language) and introduces(label, code):
                return code, f"{label} {words}", Kind.LABELLED
    return None


def _is_statement(code: str, language: Language) -> bool:
    return not _ONLY_WORDS.fullmatch(code) and LAYOUTS[language].parser.attempt(code) is not None


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """The two sides of each mark, outside brackets, that may part a statement from words."""
    depth = 0
    for mark in _BREAK.finditer(text):
        if mark.lastgroup in ("open", "spaced", "close"):
            depth += -1 if mark["close"] else 1
        elif not depth:
            end = mark.start() + mark[0].startswith(".")
            after = text[mark.end() :].strip()
            # An arrow after a formula is a connective, whatever follows it.
            if not mark["arrow"] or not _CODE_LIKE.search(text, 0, end):
                yield text[:end].strip(), after


def _is_gloss(words: str) -> bool:
    """Whether text after a statement leaves its meaning alone, unlike `: Bird(x)` or `: false`."""
    if _CODE_LIKE.search(words):
        return bool(_OPENS_WITH_WORDS.match(words)) and bool(_SENTENCE.search(words))
    return not _VERDICT.fullmatch(words)


def _glossed(code: str, gloss: str) -> str:
    return f"{code} ::: {' '.join(gloss.split())}" if gloss.strip() else code
