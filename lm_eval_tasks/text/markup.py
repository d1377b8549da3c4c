"""Reduce the LaTeX and Markdown around numbers to plain text."""

import re
from collections.abc import Sequence

SIGNS = dict(zip("−–－＋＝×⋅·∗÷’", "---+=****/'", strict=True))


class Rewrites:
    """Substitutions in order. Each lists the strings of which a match needs one, to skip most."""

    def __init__(self, *rules: tuple[Sequence[str], str, str]) -> None:
        self._rules = [(needs, re.compile(old, re.MULTILINE), new) for needs, old, new in rules]

    def __call__(self, text: str) -> str:
        for needs, pattern, replacement in self._rules:
            if any(map(text.__contains__, needs)):
                text = pattern.sub(replacement, text)
        return text


# No pattern scans a stretch of unbounded length twice, so each takes linear time.
# A pattern that starts on a literal is searched for many times faster than one that looks behind.
_UNMARK = Rewrites(
    (
        ("{,", ",\\", "\\,", *"\u2009\u202f"),
        r"(\d)(?:\{,\}|,\\!|\\,|[\u2009\u202f])(?=\d{3}(?!\d))",
        r"\1,",
    ),
    (["{."], r"(?<=\d)\{\.\}(?=\d)", "."),
    ("\\$", r"\\\\(?![A-Za-z]{2})|\\[\[\]]|\$\$|\\(?:begin|end)\{[a-z*]{1,20}\}", "\n"),
    ("\\", r"\\[dt]?frac\{(\d{1,40})\}\{(\d{1,40})\}", r" \1/\2 "),
    ("\\", r"\\[dt]?frac\{([^{}]{1,200})\}\{([^{}]{1,200})\}", r"((\1)/(\2))"),
    ("\\", r"\\(?:times|cdot)(?![A-Za-z])", " * "),
    ("\\", r"\\div(?![A-Za-z])", " / "),
    (
        "\\>→⇒⟹",
        r"\\(?:implies|(?:Long|long)?[Rr]ightarrow|to|q?quad)(?![A-Za-z])|=>|->|→|⇒|⟹",
        ";",
    ),
    ("\\~&", r"\\[,;:! ]|~|&", " "),
    (("= -", "=-", "{", "negative"), r"(?:(?<=[={]) ?- |\bnegative )(?=\d)", " -"),
    ("*", r"\*\*(?<=\d\*\*)(?=\d)", "^"),
    # Markup is marked before it is dropped: between two digits it has to leave a gap.
    (
        "\\{}$`*_",
        r"\\(?:boxed|fbox|text[a-z]{0,2}|math[a-z]{2}|left|right|displaystyle)(?![A-Za-z])"
        r"|\\[()$]|\{|\}|\$|`|\*\*+|__",
        "\0",
    ),
    ("\0", r"\x00(?<=\d\x00)\x00*(?=\d)", " "),
    ("\0", r"\x00", ""),
)
_UNSTRESS = Rewrites(
    (["\n\n"], r"\n\n+", "\n"),
    # An asterisk that does not stand evenly between two operands is emphasis or a bullet.
    ("*", r"\*(?:(?<![\w)]\*)(?<![\w)] \*)|(?<= \*)(?! )|(?<! \*)(?![\w(-]))", ""),
    ("_", r"_(?:(?<!\w_)(?=-?\d)|(?<=[\d.]_)(?!\w))", ""),
)


def single_spaced(text: str) -> str:
    return "\n".join([" ".join(line.split()) for line in text.split("\n")])


def plain_text(text: str) -> str:
    """The text with ASCII operators, single spaces and no markup."""
    for sign, plain in SIGNS.items():
        text = text.replace(sign, plain)
    return _UNSTRESS(single_spaced(_UNMARK(text))).strip()
