"""Reduce a reply to the plain text in which numbers and sums are read."""

import re
import unicodedata

from lm_eval_tasks.text.markup import QUAD, Rewrites, ascii_signs, single_spaced, without_latex

IN_FORMULA = "\x04"
"""Follows a number that only the markup around it shows to be a part of a formula."""
_VULGAR = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
# In prose these may be anything. In a box they are a sum, a range, a ratio, a bound or a function.
_EXPRESSION = re.compile(
    r"(?:\d|\b[a-z]) ?[-+x] ?\d|\d:\d|\d[ixyn]\b|\d, +-?\d|[<>|]|mod\b|floor|ceil"
)


def _fraction(match: re.Match[str], numerator: str, denominator: str) -> str:
    """In the place of a match, so that it is one operand and touches no other digits."""
    text, start = match.string, match.start()
    if text[max(0, start - 4) : start].rstrip().endswith(("/", "^")):
        return f"({numerator}/{denominator})"
    before, after = text[start - 1 : start], text[match.end() : match.end() + 1]
    return f"{' ' * before.isalnum()}{numerator}/{denominator}{' ' * after.isalnum()}"


def _vulgar(match: re.Match[str]) -> str:
    return _fraction(match, *unicodedata.normalize("NFKC", match[0]).split("⁄"))


def _improper(match: re.Match[str]) -> str:
    whole, numerator, denominator = (int(part.replace(",", "")) for part in match.groups())
    if numerator >= denominator:
        return match[0]
    return _fraction(match, str(whole * denominator + numerator), str(denominator))


def _boxed(box: re.Match[str]) -> str:
    if not _EXPRESSION.search(box[0]):
        return box[0]
    return re.sub(r"\d(?![.,/]?\d)", rf"\g<0>{IN_FORMULA}", box[0])


_FORMULAS = Rewrites(
    # A factorial. "Ben has 29!" is only glad.
    ("!", r"!(?<=\d!)(?= ?(?:[}$=]|\s?\\[)\]])|\.)", IN_FORMULA),
    ("!", r"\A(\s*\d+)!(?=\s*\Z)", rf"\1{IN_FORMULA}"),
    ("{", r"\{(-?\d{1,40}) ?(?:/|\\over) ?(\d{1,40})\}", r"{\\frac{\1}{\2}}"),
    (["boxed"], r"\\boxed\{[^{}=]{1,80}\}", _boxed),
    (["<sup>"], r"<sup>([^<]{1,40})</sup>", r"^(\1)"),
    # A dash that opens a box is a sign, though it would be a bullet at the start of a line.
    (["{- "], r"\{- ", "{-"),
)
_UNMARK = Rewrites(
    ("\u2009\u202f", r"(\d)[\u2009\u202f](?=\d{3}(?!\d))", r"\1,"),
    (["$$"], r"\$\$", "\n"),
    (["(("], r"\(\((-?[\d.,]{1,40})\)/\((\d{1,40})\)\)", lambda m: _fraction(m, m[1], m[2])),
    (_VULGAR, f"[{_VULGAR}]", _vulgar),
    ("⁄", "⁄", "/"),
    (f">→⇒⟹{QUAD}", rf"=>|->|[→⇒⟹{QUAD}]", ";"),
    (("= -", "=-", "negative"), r"(?:(?<==) ?- |\bnegative )(?=\d)", " -"),
    ("*", r"\*\*(?<=\d\*\*)(?=\d)", "^"),
    # Markup is marked before it is dropped: between two digits it has to leave a gap.
    ("{}$`*_", r"[{}$`]|\*\*+|__", "\0"),
    ("\0", r"\x00(?<=\d\x00)\x00*(?=\d)", " "),
    ("\0", r"\x00", ""),
)
_UNSTRESS = Rewrites(
    (["\n\n"], r"\n\n+", "\n"),
    # An asterisk that does not stand evenly between two operands is emphasis or a bullet.
    ("*", r"\*(?:(?<![\w)]\*)(?<![\w)] \*)|(?<= \*)(?! )|(?<! \*)(?![\w(-]))", ""),
    ("_", r"_(?:(?<!\w_)(?=-?\d)|(?<=[\d.]_)(?!\w))", ""),
    # A mixed number, as in "3 1/2".
    (
        "/",
        r"(?<![\w.,/^])(?<![Ss]tep )(\d[\d,]{0,20}(?<!,)) (?:and )?"
        r"(\d{1,6})/(\d{1,6})(?![\d/]|\.\d)",
        _improper,
    ),
)


def plain_text(text: str) -> str:
    """The text with ASCII operators, single spaces and no markup."""
    text = without_latex(_FORMULAS(ascii_signs(text)))
    return _UNSTRESS(single_spaced(_UNMARK(text))).strip()
