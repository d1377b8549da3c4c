"""Reduce a reply to the plain text in which numbers and sums are read."""

from lm_eval_tasks.text.markup import QUAD, Rewrites, ascii_signs, single_spaced, without_latex

_UNMARK = Rewrites(
    ("\u2009\u202f", r"(\d)[\u2009\u202f](?=\d{3}(?!\d))", r"\1,"),
    (["$$"], r"\$\$", "\n"),
    (["(("], r"\(\((\d{1,40})\)/\((\d{1,40})\)\)", r" \1/\2 "),
    (f">→⇒⟹{QUAD}", rf"=>|->|[→⇒⟹{QUAD}]", ";"),
    ("~&", r"~|&", " "),
    (("= -", "=-", "{", "negative"), r"(?:(?<=[={]) ?- |\bnegative )(?=\d)", " -"),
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
)


def plain_text(text: str) -> str:
    """The text with ASCII operators, single spaces and no markup."""
    # A dash that opens a box is a sign, though it would be a bullet at the start of a line.
    text = without_latex(ascii_signs(text).replace("{- ", "{-"))
    return _UNSTRESS(single_spaced(_UNMARK(text))).strip()
