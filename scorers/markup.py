"""Reduce the LaTeX and Markdown around numbers to plain text."""

import re

SIGNS = str.maketrans("−–－＋＝×⋅·∗÷’", "---+=****/'")
# In order. No pattern scans a stretch of unbounded length twice, so each takes linear time.
REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u2009\u202f])(?=\d{3}(?!\d))", ","),
        (r"(?<=\d)\{\.\}(?=\d)", "."),
        (r"\\\\(?![A-Za-z]{2})|\\[\[\]]|\$\$|\\(?:begin|end)\{[a-z*]{1,20}\}", "\n"),
        (r"\\[dt]?frac\{(\d{1,40})\}\{(\d{1,40})\}", r" \1/\2 "),
        (r"\\[dt]?frac\{([^{}]{1,200})\}\{([^{}]{1,200})\}", r"((\1)/(\2))"),
        (r"\\(?:times|cdot)(?![A-Za-z])", " * "),
        (r"\\div(?![A-Za-z])", " / "),
        (r"\\(?:implies|(?:Long|long)?[Rr]ightarrow|to|q?quad)(?![A-Za-z])|[=-]>|[→⇒⟹]", ";"),
        (r"\\[,;:! ]|[~&]", " "),
        (r"(?:(?<=[={]) ?- |\bnegative )(?=\d)", " -"),
        (r"(?<=\d)\*\*(?=\d)", "^"),
        # Markup is marked before it is dropped: between two digits it has to leave a gap.
        (
            r"\\(?:boxed|fbox|text[a-z]{0,2}|math[a-z]{2}|left|right|displaystyle)(?![A-Za-z])"
            r"|\\[()$]|[{}$`]|\*{2,}|__",
            "\0",
        ),
        (r"(?<=\d)\x00+(?=\d)", " "),
        (r"\x00+", ""),
        (r"[^\S\n]+", " "),
        (r" ?\n\s*", "\n"),
        # An asterisk that does not stand evenly between two operands is emphasis or a bullet.
        (r"(?<![\w)])(?<![\w)] )\*|(?<= )\*(?! )|(?<! )\*(?![\w(-])", ""),
        (r"(?<!\w)_(?=-?\d)|(?<=[\d.])_(?!\w)", ""),
    )
)


def plain_text(text: str) -> str:
    """The text with ASCII operators, single spaces and no markup."""
    text = text.translate(SIGNS)
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
