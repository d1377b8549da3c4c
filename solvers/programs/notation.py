"""Turn one line of Markdown, HTML or LaTeX into plain text with logic's own symbols."""

import html
import re

from lm_eval_tasks.solvers.programs.verdict import Language

_SYMBOLS = {
    name: symbol
    for symbol, names in {
        "∀": "forall", "∃": "exists", "∄": "nexists", "¬": "neg lnot sim", "∧": "land wedge",
        "∨": "lor vee", "⊕": "oplus veebar xor", "⊤": "top", "⊥": "bot", "∈": "in", "∉": "notin",
        "→": "to rightarrow Rightarrow longrightarrow Longrightarrow implies supset ggg",
        "←": "gets leftarrow Leftarrow longleftarrow Longleftarrow impliedby",
        "↔": "iff leftrightarrow Leftrightarrow longleftrightarrow Longleftrightarrow equiv",
        "≠": "ne neq", "≤": "le leq", "≥": "ge geq", "<": "lt", ">": "gt", "*": "times cdot",
        "∴": "therefore vdash", ":": "colon", " ": "quad qquad item", "mod": "bmod mod",
        "|": "vert lvert rvert",
        "": "left right big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr displaystyle "
        "nonumber",
    }.items()
    for name in names.split()
}  # fmt: skip
_HEADING = re.compile(r"\\(?:(?:sub)*section|paragraph)\*?\{([^{}]*)\}")
_ENVIRONMENT = re.compile(r"\\(?:begin|end|tag|label)\{[\w*: -]*\}(?:\{[lcr| ]+\})?")
_FONT = re.compile(r"\\(?:text|math|operatorname|emph|boxed|mbox)[a-z]*\s*\{([^{}]*)\}")
_WORDS_AT_END = re.compile(r"(?:\\q?quad|&)\s*\\text\w*\{\s*(\(?\w+ [^{}]+|\([^{}]+)\}[\s$\\\])]*$")
_SUBSCRIPT = re.compile(r"_\{(\w+)\}")
_TIE = re.compile(r"(?<=[\w.})])~")
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)|([,;:! \\()\[\]])|([_&$#%{}*>|]))")
_ALIGNMENT = re.compile(r"^[\s$]*&+|&+(?=\s*(?:[→↔∧∨⊕=:<>≠≤≥]|$))")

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
_MARKED = re.compile(r"[\\`*<]|&#?\w{2,8};|(?<!\w)_|\$(?!\w+[,)])")
_TYPOGRAPHY = str.maketrans(
    dict(zip("“”（），：\u00a0\u202f\t", '""(),:   ', strict=True))
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("➔➙➜➝➞➡⇨⭢", "→")
    | dict.fromkeys("≫⋙»", ">>>")
    | dict.fromkeys("\ufe0f\u20e3✓✔✅", "")
)
_SPLIT_ARROW = re.compile(r"[−–—]>|> > >")
_BLOCK_COMMENT = re.compile(r"(?:/\*|<!--)([^<>*]*)(?:\*/|-->)$")


def plain(text: str, language: Language) -> str:
    """Only `rules` has a use for `$`."""
    text = _SPLIT_ARROW.sub("→", text if text.isascii() else text.translate(_TYPOGRAPHY))
    if not _MARKED.search(text):
        return text if language == "rules" else text.replace("$", "")
    text = _WORDS_THEN_SPAN.sub(r"\1: ", text)
    text = _SPAN_THEN_WORDS.sub(r"\1: ", _BLOCK_COMMENT.sub(r" #\1", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", text))
    if "\\" in text:
        text = _without_latex(text)
    text = _WHOLLY_BOLD.sub(r"\1", _EMPHASIS.sub(r"\2", text.replace("`", "")))
    if language != "rules":
        return text.replace("$", "").strip()
    text = _SHORT_IN_DOLLARS.sub(r"$\1", text)
    return _STRAY_DOLLAR.sub(lambda dollar: dollar[1] or "", text).strip()


def _without_latex(text: str) -> str:
    text = _WORDS_AT_END.sub(r" : \1", _ENVIRONMENT.sub("", _HEADING.sub(r"\1", text)))
    text = _TIE.sub(" ", _SUBSCRIPT.sub(r"_\1", text))
    for _ in range(3):  # as deep as \boxed{\textbf{\text{...}}}
        text = _FONT.sub(lambda font: f" {font[1]}" if _after_command(font) else font[1], text)
    text = _ALIGNMENT.sub("", _COMMAND.sub(_command, text))
    return " ".join(text.split())


def _after_command(font: re.Match[str]) -> bool:
    r"""`\neg\text{Owl}` must not become `\negOwl`."""
    return font.string[font.start() - 1 : font.start()].isalnum()


def _command(command: re.Match[str]) -> str:
    name, spacing, escaped = command.groups()
    return _SYMBOLS.get(name, command[0]) if name else " " if spacing else escaped
