"""Tell what each plain line is: a statement, a heading or a sentence.

The language's grammar decides what is a statement. Shared words decide what a sentence translates.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lm_eval_tasks.solvers.equations import notation as equations
from lm_eval_tasks.solvers.programs.limits import CUT
from lm_eval_tasks.solvers.programs.reading.layouts import LAYOUTS, split_gloss
from lm_eval_tasks.solvers.programs.reading.markup import PlainLine, bounded, plain_lines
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
_TITLE = re.compile(
    r"(?:[#*_=%/\[ ]|[^\w\x00-\u22ff]){0,12}(?:(?i:step|task|part) \d+: )?"
    r"(?P<title>[\w .)&/,-]{3,90}?)(?: \([\w ,-]{3,60}\))?[*_=\] ]{0,12}"
    r"(?::::|:(?![:-])[*_]*(?P<rest>.*))?"
)
_NEXT_STATEMENT = re.compile(r"(?<=\))[.;] +")
_LOOP = re.compile(r"(?:for \w+ in [^:]+: ?)+")
_OPENING = 80  # enough of a line to tell its kind
_ARROWS = ("→", "⇒", "->", "=>")
_JOINERS = (*_ARROWS, *"∧∨⊕↔&|", ">>>", ":-", "==")
_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,}")
_PUNCTUATION = str.maketrans("", "", " \n.,;:\"'’`*")
_FUNCTION_WORDS = {
    "abs", "all", "also", "and", "any", "are", "bool", "count", "distinct", "does", "either",
    "every", "everyone", "exists", "false", "for", "forall", "has", "have", "iff", "implies", "int",
    "not", "some", "someone", "something", "sum", "that", "the", "then", "they", "thing", "things",
    "this", "true", "who", "with", "xor",
}  # fmt: skip
ABOUT_THE_PROGRAM = re.compile(
    r"\b(?:(?-i:I)|we|let'?s?|here|now|next|above|below|following|these|finally|step|line"
    r"|premises?|predicates?|formulas?|rules?|facts?|constraints?|clues?|constants?|variables?"
    r"|program|problem|question|query|conclusion|statements?|sentences?|logic(?:al)?|fol"
    r"|(?:translat|formali[sz]|represent|encod|interpret|express|declar|treat|assum|denot)\w*)\b",
    re.IGNORECASE,
)
NOTE = re.compile(r"\W*(?:notes?|nb|n\.b|remarks?|comments?)\b", re.IGNORECASE)
_NAMES_A_FORMULA = re.compile(
    r"(?:(?:the|in|parsed|fol|first.order|logic(?:al)?|formal(?:ly|i[sz]ed|i[sz]ation)?|formula"
    r"|form|translation|translated|symbolic|statement|clue|constraint|condition|code|program"
    r"|given|assumption) ?)+\d*|[a-z]{1,2} ?\d{1,3}[a-z]?",
    re.IGNORECASE,
)
# After these words, what follows the colon is not simply asserted.
_QUALIFIES = re.compile(
    r"\b(?:that|then|if|of|not|case|false|true|either|when|unless|is|be|to|as)$"
    r"|\b(?:alternative\w*|instead|wrong|incorrect|original\w*|example|e\.g|therefore|thus|hence"
    r"|so|since|because|suppose|assum\w+|derived?|negat\w+)\b",
    re.IGNORECASE,
)
CONDITIONAL = re.compile(r"\W*(?:if|when|unless)\b", re.IGNORECASE)
_ARROW = re.compile(r"[→⇒↔⟹]|[->=]>|:-|Implies")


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


class Row(NamedTuple):
    text: str
    kind: Kind
    number: int
    """Of its first line in the reply."""
    block: int
    """The number of the fenced block that holds it, or 0."""
    marker: str = ""

    @property
    def code(self) -> str:
        return split_gloss(self.text)[0]

    @property
    def gloss(self) -> str:
        return split_gloss(self.text)[1]


def read_rows(text: str, language: Language) -> list[Row]:
    """A row for each statement, heading or sentence, even if it spans lines or shares one."""
    lines: list[PlainLine] = []
    for line in plain_lines(text, language):
        if lines and (joined := _joined(lines[-1], line, language)):
            lines[-1] = lines[-1]._replace(text=bounded(joined, language))
        elif lines and line.text.startswith(_ARROWS) and language != "equations":
            rest = line.text.lstrip("→⇒-=> ")
            # An arrow may stand between a sentence and its translation.
            points = any(_read_line(t, language)[1] is Kind.PROSE for t in (lines[-1].text, rest))
            lines.append(line._replace(text=rest) if points else line)
        elif line.text != "]":  # of a list whose opening was dropped
            lines.append(line)
    return [
        Row(text, kind, line.number, line.block, line.marker)
        for line in lines
        for text, kind in read_statements(line.text, language)
    ]


def _joined(before: PlainLine, line: PlainLine, language: Language) -> str | None:
    """The two as one line, if a statement goes on in the second."""
    title = read_title(before.text, language)
    if language != "equations":
        goes_on = _continues(title[1] if title else before.text, line.text)
        return f"{split_gloss(before.text)[0]} {line.text}" if goes_on else None
    # In a list, a sign at the start of a line is a bullet.
    is_sign = line.marker.strip() in ("+", "-", "*") and line.marker != before.marker
    after = line.marker * is_sign + line.text
    if not equations.continues(before.text, after) or read_title(line.text, language):
        return None
    return None if title and not title[1] else f"{before.text} {after}"


def _continues(before: str, after: str) -> bool:
    if not (code := split_gloss(before)[0]):
        return False
    if _LOOP.fullmatch(code):
        return not after.startswith("#") and bool(_LOOP.fullmatch(after) or _looks_like_code(after))
    if code.count("(") + code.count("[") > code.count(")") + code.count("]"):
        listing = code.endswith(("(", "[", ","))
        broken = code.endswith((*_JOINERS, *"+-=<>", " and", " or")) or after.startswith(
            (")", "]", ":::", *_JOINERS, "and ", "or ")
        )
        return (listing or (broken and ":::" not in before)) and _looks_like_code(code[:_OPENING])
    if ":::" in before or code.startswith(_ARROWS):
        return False
    if after.startswith(":::") or (after.startswith("return ") and code.startswith("def ")):
        return _looks_like_code(code[:_OPENING])
    if after.startswith(_JOINERS):
        return _looks_like_code(code[:_OPENING]) and _looks_like_code(
            after.lstrip("→⇒-=> ")[:_OPENING]
        )
    return code.endswith(_JOINERS) and _looks_like_code(code[:_OPENING])


@lru_cache(maxsize=8192)
def read_title(text: str, language: Language) -> tuple[str, str, bool] | None:
    """The heading, what follows it on the line, and whether it is one of a list: "Rule 2:"."""
    match = _TITLE.fullmatch(text)
    if not match or not (heading := LAYOUTS[language].heading(match["title"])):
        return None
    rest = (match["rest"] or "").strip()
    rest = "" if rest == ":::" else rest  # an empty gloss
    if (
        rest
        and text.startswith(("#", "%", "/"))
        and read_statements(rest, language)[0][1] not in CODE
    ):
        return None  # a comment, such as "# Rule: red things are big"
    if language == "constraints" and "additional" in text.lower():
        return None
    return heading, rest, match["title"][-1].isdigit() or (bool(rest) and match["title"][-1] != "s")


def read_statements(line: str, language: Language) -> list[tuple[str, Kind]]:
    """Several, if full stops or semicolons part them. In a Prolog rule, `;` means "or"."""
    if language == "equations":
        return _read_equations(line)
    if ":::" not in line and ":-" not in line and len(parts := _NEXT_STATEMENT.split(line)) > 1:
        statements = [_read_line(part, language) for part in parts]
        if all(kind is Kind.STATEMENT for _, kind in statements):
            return statements
    return [_read_line(line, language)]


def _read_equations(line: str) -> list[tuple[str, Kind]]:
    """Any words are a name to this grammar, so the signs tell a statement from a sentence."""
    if line.endswith(CUT):
        return [(line, Kind.BROKEN)]
    if read_title(line, "equations"):
        return [(line, Kind.PROSE)]
    codes, gloss = equations.statements_in(line)
    if not codes:
        return [(line if line.startswith("-") else _glossed("", gloss).strip(), Kind.COMMENT)]
    *others, last = codes
    if not equations.is_prose(last) or ":::" in line:
        kind = Kind.STATEMENT
    else:
        kind = Kind.PROSE if equations.is_wordy(last) or last.endswith(":") else Kind.WORDS
    return [*((code, Kind.STATEMENT) for code in others), (_glossed(last, gloss), kind)]


@lru_cache(maxsize=8192)
def _read_line(text: str, language: Language) -> tuple[str, Kind]:
    """The line with any gloss after `:::`, and its kind."""
    code, gloss = split_gloss(text)
    if not code:
        return text, Kind.COMMENT
    if language == "constraints" and ":::" not in text and _OPTION_IN_WORDS.fullmatch(text):
        return text, Kind.PROSE
    parses = LAYOUTS[language].parse(code) is not None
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
    if ":::" in text or code.endswith(CUT) or _looks_like_code(code):
        return text, Kind.BROKEN
    return text, Kind.MIXED if _CODE_LIKE.search(code) else Kind.PROSE


def _looks_like_code(text: str) -> bool:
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
            if _is_statement(code, language) and _introduces(label, code):
                return code, f"{label} {words}", Kind.LABELLED
    return None


def _is_statement(code: str, language: Language) -> bool:
    return not _ONLY_WORDS.fullmatch(code) and LAYOUTS[language].parse(code) is not None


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


def _introduces(label: str, code: str) -> bool:
    """Whether the words before a statement on its line only name it, or say the same."""
    if _NAMES_A_FORMULA.fullmatch(label) or f"({label}," in code:
        return True
    if label.endswith((".", '"')):
        return not NOTE.match(label) and translates(code, label)
    if NOTE.match(label) or _QUALIFIES.search(label) or ABOUT_THE_PROGRAM.search(label):
        return False
    is_whole = not CONDITIONAL.match(label) or bool(_ARROW.search(code))
    return " " in label and is_whole and translates(code, label)


def bare(text: str) -> str:
    """Without case, spaces and punctuation, for telling whether two texts say the same."""
    return text.lower().translate(_PUNCTUATION)


def stems(text: str) -> set[str]:
    """The starts of a text's words, so that `LovesOwls` and "loving an owl" have much in common."""
    words = (word.lower() for word in _WORD.findall(text))
    return {
        word.removesuffix("s")[:4].rstrip("ei") for word in words if word not in _FUNCTION_WORDS
    }


def translates(code: str, sentence: str) -> bool:
    """Whether most of a statement's names are words of the sentence."""
    names = stems(code)
    return 2 * len(names & stems(sentence)) > len(names) or not names
