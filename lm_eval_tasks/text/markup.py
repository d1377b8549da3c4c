"""Reduce the LaTeX, signs and spacing of a reply to plain text, for every reader alike.

What means different things to different readers is left to them: `$`, `*`, backticks and braces.
"""

import re
from collections.abc import Callable, Sequence

QUAD = "\u2003"
r"""What `\quad` becomes. It is white space, and a reader of sums may take it for a separator."""

FUNCTIONS = "sqrt|log|ln|exp|sin|cos|tan|binom|overline"
"""The commands that change the value of their argument, which is put in round brackets."""

_SIGNS = dict(zip("−–－＋＝×⋅·∗÷’′", "---+=****/''", strict=True))


class Rewrites:
    """Substitutions in order. Each lists the strings of which a match needs one, to skip most."""

    def __init__(
        self, *rules: tuple[Sequence[str], str, str | Callable[[re.Match[str]], str]]
    ) -> None:
        self._rules = [(needs, re.compile(old, re.MULTILINE), new) for needs, old, new in rules]

    def __call__(self, text: str) -> str:
        for needs, pattern, replacement in self._rules:
            if any(map(text.__contains__, needs)):
                text = pattern.sub(replacement, text)
        return text


_WRAPPERS = (
    "boxed fbox mbox emph underline operatorname text textbf textit textrm textsf texttt "
    "textsc textnormal mathbf mathit mathrm mathsf mathtt mathbb mathcal section subsection "
    "subsubsection paragraph"
)
_COMMANDS = {
    name: symbol
    for symbol, names in {
        "∀": "forall", "∃": "exists", "∄": "nexists", "¬": "neg lnot sim", "∧": "land wedge",
        "∨": "lor vee", "⊕": "oplus veebar xor", "⊤": "top", "⊥": "bot", "∈": "in", "∉": "notin",
        "→": "to rightarrow Rightarrow longrightarrow Longrightarrow implies supset ggg",
        "←": "gets leftarrow Leftarrow longleftarrow Longleftarrow impliedby",
        "↔": "iff leftrightarrow Leftrightarrow longleftrightarrow Longleftrightarrow equiv",
        "≠": "ne neq", "≤": "le leq", "≥": "ge geq", "<": "lt", ">": "gt", "±": "pm", "∓": "mp",
        " * ": "times cdot", " / ": "div", "mod": "bmod mod", "|": "vert lvert rvert",
        "∴": "therefore vdash", ":": "colon", QUAD: "quad qquad", " ": "item",
        "": "left right big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr displaystyle "
        f"nonumber {_WRAPPERS}",
    }.items()
    for name in names.split()
} | dict.fromkeys(",;:! ", " ") | {"(": "", ")": "", "[": "\n", "]": "\n"}  # fmt: skip
_MAX_NESTING = 4  # as in \boxed{\mathbf{\frac{\text{...}}{2}}}


def _line_break(match: re.Match[str]) -> str:
    """Inside a JSON string, a command has two backslashes too."""
    name = match[1]
    return f"\\{name}" if name in _COMMANDS or name.endswith("frac") else f"\n{name}"


def _unwrapped(match: re.Match[str]) -> str:
    r"""`\neg\text{Owl}` must not become `\negOwl`, nor `\boxed{4}\boxed{2}` 42."""
    before = match.string[match.start() - 1 : match.start()]
    return f" {match[1]}" if before.isalnum() or before == "}" else match[1]


def _command(match: re.Match[str]) -> str:
    name = match[1]
    return _COMMANDS.get(name, match[0] if name.isalpha() else name)


# No pattern scans a stretch of unbounded length twice, so each takes linear time.
# A pattern that starts on a literal is searched for many times faster than one that looks behind.
_LAYOUT = Rewrites(
    (["\\\\"], r"\\\\([A-Za-z]*)", _line_break),
    (("{,", ",\\", "\\,"), r"(\d)(?:\{,\}|,\\!|\\,)(?=\d{3}(?!\d))", r"\1,"),
    (["{."], r"(?<=\d)\{\.\}(?=\d)", "."),
    ("\\", r"\\(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr| ]{1,40}\})?", "\n"),
    ("\\", r"\\(?:tag|label)\{[\w*: -]{0,40}\}", ""),
    (["frac"], r"\\(?:[cdst]|nice)frac", r"\\frac"),
    (["frac"], r"\\frac ?(\d) ?(\d|\{[^{}]{1,200}\})", r"\\frac{\1}\2"),
    (["frac"], r"(\\frac ?\{[^{}]{1,200}\}) ?(\d)", r"\1{\2}"),
    ("~", r"~(?<=[\w.})]~)", " "),
)
_GROUPS = Rewrites(
    ("\\", rf"\\(?:{_WRAPPERS.replace(' ', '|')})\*? ?\{{([^{{}}]*)\}}", _unwrapped),
    (["_{"], r"_\{([^{}]{1,200})\}", r"_\1"),
    (["^{"], r"\^\{([^{}]{1,200})\}", r"^(\1)"),
    (["frac"], r"\\frac ?\{([^{}]{1,200})\} ?\{([^{}]{1,200})\}", r"((\1)/(\2))"),
    (["binom"], r"\\[dt]?binom\{([^{}]{1,200})\}\{([^{}]{1,200})\}", r"\\binom(\1, \2)"),
    ("\\", rf"(\\(?:{FUNCTIONS}))(?:\[\d\])?\{{([^{{}}]{{1,200}})\}}", r"\1(\2)"),
)
_SYMBOLS = Rewrites(
    ("\\", r"\\([A-Za-z]+|[,;:! ()\[\]_&$#%{}*>|~])", _command),
    ("&", r"^[ $]{0,9}&{1,2}|&{1,2}(?= {0,9}(?:[→↔∧∨⊕=:<>≠≤≥]|$))", ""),  # alignment
)


def without_latex(text: str) -> str:
    r"""The text with each LaTeX command as its symbol, and without fonts, boxes and alignment.

    An unknown command stays, so that a reader can refuse it. `\\`, `\[`, `\]` and the ends of an
    environment become line feeds. `\frac{a}{b}` becomes `((a)/(b))`, and `a^{b}` becomes `a^(b)`.
    A `~` straight after an operand is a space, and an `&` at either end of a line aligns: a
    reader of logic should pass only text that has a backslash.
    """
    if not any(map(text.__contains__, "\\{&~")):
        return text
    text = _LAYOUT(text)
    for _ in range(_MAX_NESTING):
        text, before = _GROUPS(text), text
        if text == before:
            break
    return _SYMBOLS(text)


def ascii_signs(text: str) -> str:
    """With the keyboard's signs of arithmetic, and its apostrophe."""
    if not text.isascii():
        for sign, plain in _SIGNS.items():
            text = text.replace(sign, plain)
    return text


def single_spaced(text: str) -> str:
    return "\n".join([" ".join(line.split()) for line in text.split("\n")])
