"""Find the purely numeric equations in plain text, and check them.

When in doubt an equation is left unread: `x - 5 + 3 = 10` must not become `5 + 3 = 10`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lm_eval_tasks.scorers.number.arithmetic import Expression, Operation, evaluate
from lm_eval_tasks.scorers.number.numbers import UNSIGNED
from lm_eval_tasks.text.markup import Rewrites

# Room for the sum of the widest part-whole problem, with a unit and a name on every term.
MAX_SIDE_LENGTH = 50_000

_SPELL_OUT = Rewrites(
    ([""], r"^ ?(?:[-•>] |#{1,6} |\(?\d{1,4}[.)] ){1,4}", ""),
    ("<>!", r"[<>!]=", ";"),
    (["==", "equal"], r"==|\bis equal to\b|\bequals\b", "="),
    (["plus"], r"\bplus\b", "+"),
    (["minus"], r"\bminus\b", "-"),
    (["divided"], r"\bdivided by\b", "/"),
    (["times", "("], r"\btimes\b|(?<=[\d)])(?=\()", "*"),
    ("x", r"(?<=\d) x (?=\d)|(?<=\d)x(?=\d)", "*"),
    ("\n", r"\n(?==)|(?<=[=+])\n", " "),
    # A remark on a term, as in "14 (Ada's cups) + 3".
    ("(", r"(?<=\w) \((?=[^()]{0,60}[A-Za-z])[^()=+*/\n-]{1,60}\)", ""),
    ("[", r"\[", "("),
    ("]", r"\]", ")"),
)
CLAUSE_END = re.compile(r"[\n;:!?]|[.,](?!\d)")
# A side is matched as a string with one letter for each token: the name of its group here.
TOKEN = re.compile(
    rf"(?P<n>{UNSIGNED})"  # number
    r"|(?P<m>(?<![\w)])-(?=[\d(]))"  # a minus that may be a sign
    r"|(?P<o>[-+*/^])|(?P<l>\()|(?P<r>\))"
    r"|(?P<k>(?:and|be|but|get|gets|gives|has|have|is|are|since|[Ss]o|than|[Tt]hen|which)\b)"
    r"|(?P<w>(?i:step|day|person|equation) \d+)"  # a numbered label
    r"|(?P<p>[A-Z][a-z]+'s\b)"  # possessive
    r"|(?P<u>[a-z]{2,}(?:-[a-z]{2,})?\b)"  # a word that may be a unit
    r"|(?P<c>[A-Z][a-z]+\b)"  # a capitalised word
    r"|(?P<v>\\?[^\W\d]\w*|√)"  # variable or function
    r"|(?P<x>\S)"
)
# Units after a number and its owner before it: "Ada's 19 red cups - 5 cups given to Ben".
FILLER = re.compile(r"(?<=[nr])u[ucp]{0,5}(?=[omr]|$)|(?:^|(?<=[oml]))p(?=n)")
# A bracket straight after an operand opens a remark, and with it a new run.
RUN = re.compile(r"(?:[nomr]|(?<![nr])l)+|l(?:[nomr]|(?<![nr])l)*")


@dataclass(frozen=True)
class Equation:
    left: Expression
    right: Expression
    holds: bool

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.left.operations + self.right.operations


@dataclass(frozen=True)
class _Side:
    """The text between two equals signs, by the expressions that it starts and ends with."""

    head: Expression | None
    tail: Expression | None
    whole: bool
    """Whether those are one and the same."""


def read_equations(text: str) -> Iterator[Equation]:
    """The equations in `plain_text`. A chain `a = b = c` gives one for each link."""
    for chain in _chains(text):
        sides = [_read_side(part, first=not place) for place, part in enumerate(chain)]
        for place, (before, after) in enumerate(pairwise(sides), 2):
            left, right = before.tail, after.head
            if left is None or right is None:
                continue
            goes_on = after.whole and place < len(sides)
            # A lone number before a calculation is a label: "after giving 5 = 22 - 5 = 17".
            if left.operations or (right.operations and not goes_on):
                yield Equation(left, right, _holds(left, right, goes_on=goes_on))


def _holds(left: Expression, right: Expression, *, goes_on: bool) -> bool:
    if left.value == right.value:
        return True
    if right.operations:
        # A running total, as in "5 + 3 = 8 + 2 = 10".
        return goes_on and left.value == right.operations[0][0]
    # A quotient may be rounded, as in "10 / 3 = 3.33".
    return right.value.denominator > 1 and any(
        round(left.value, places) == right.value for places in range(1, 7)
    )


def _chains(text: str) -> Iterator[list[str]]:
    """Each clause with an equals sign, split at them.

    "L = 19 - 5" followed by "L = 14" also gives the chain "19 - 5 = 14".
    """
    previous = ["", ""]
    for clause in CLAUSE_END.split(_SPELL_OUT(text)):
        if "=" not in clause:
            continue
        chain = [part.strip() for part in clause.split("=")]
        if len(chain) == 2 and chain[0] and chain[0] == previous[0]:
            result = _read_side(chain[1], first=False).head
            if result and not result.operations:
                yield [previous[-1], chain[1]]
        yield chain
        previous = chain


def _read_side(text: str, *, first: bool) -> _Side:
    if len(text) > MAX_SIDE_LENGTH:
        return _Side(None, None, whole=False)
    kinds, tokens = _tokens(text)
    runs = [run.span() for run in RUN.finditer(kinds)]
    head = tail = None
    if runs and runs[0][0] == 0 and not first:
        end = _balanced(kinds[: runs[0][1]], "l", "r")
        if kinds[end : end + 1] != "v":
            head = evaluate(tokens[:end])
        if end == len(kinds):
            return _Side(head, head, whole=True)
    if runs and runs[-1][1] == len(kinds):
        start = len(kinds) - _balanced(kinds[runs[-1][0] :][::-1], "r", "l")
        before, opening = kinds[start - 1] if start else "", kinds[start : start + 1]
        # An operator or a variable on its left makes it the end of something symbolic.
        if before != "v" and opening != "o" and (opening != "m" or before in ("", "k", "l")):
            tail = evaluate(tokens[start:])
    return _Side(head, tail, whole=False)


def _tokens(text: str) -> tuple[str, list[str]]:
    """The kind and text of each token, less units and owners."""
    found = list(TOKEN.finditer(text))
    kinds = FILLER.sub(lambda run: " " * len(run[0]), "".join(str(t.lastgroup) for t in found))
    kept = [token[0] for token, kind in zip(found, kinds, strict=True) if kind != " "]
    return kinds.replace(" ", ""), kept


def _balanced(kinds: str, opening: str, closing: str) -> int:
    """How many tokens come before the first bracket that closes nothing."""
    nesting = 0
    for place, kind in enumerate(kinds):
        nesting += (kind == opening) - (kind == closing)
        if nesting < 0:
            return place
    return len(kinds)
