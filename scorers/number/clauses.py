"""Find the number that a sentence of plain text is there to give."""

import re
from collections.abc import Callable

from lm_eval_tasks.scorers.number.numbers import NUMBER, Number, value_of

DIGIT = re.compile(r"\d")
# A remark, and not the brackets of a fraction, a power or a function.
_BRACKETED = re.compile(r"\((?<![/(^a-z]\()(?:(?=[^()]*[A-Za-z]{2})[^()]*\)|[^()]*\)(?=\W*\Z))")
_BRACKETED_RIVAL = re.compile(r"\((or (?:[a-z]+ )?\d+)\)")
_LEADING_REASON = re.compile(r"\W*(?:\w+, )?(?:[Ss]ince|[Bb]ecause|[Aa]fter|[Ii]f|[Aa]s)\b[^=]*?, ")
_TRAILING_REASON = re.compile(r",? (?:because|since|which is|not|rather than|instead of) ")
_INFERENCE = re.compile(r"[,;] (?:and )?(?:so|therefore|thus|hence|then)\b|;")
_COMPARES = re.compile(r"(?: [a-z]+){0,4}? (?:more|fewer|less)\b")
_YIELDS = ("=", "= ", ": ", ", giving ", ", making ", ", leaving ", "which is ", "for a total of ")
_OPERAND = re.compile(r" ?[-+*/] ?[\d(]| x \d")
_OPERATOR = re.compile(r"[\d)%] ?[-+*/] ?\Z|\w ?[+*/] ?\Z|\d x \Z")
_MODIFIER = re.compile(r"-[a-z]|(?:st|nd|rd|th)\b")
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|after|for|(?<!total )of|per|over|at|all|the|from|on|each|than|step|day"
    r"|his|her|their|\w+'s|between(?: \d+ and)?) \Z",
    re.IGNORECASE,
)
_SEVERAL = re.compile(r"\W*\d+(?:(?:,| and) \d+)+\W*")
_HEDGE = re.compile(
    r"(?: [a-z]+)?,? or (?:maybe |possibly |perhaps )?\W?\d[\d,.]*(?P<unit> [a-z]+)?"
)


def main_clause(sentence: str, *, whole: bool) -> str:
    """The part that states, without the parts that give reasons."""
    shorter = _BRACKETED.sub("", _BRACKETED_RIVAL.sub(r"\1", sentence))
    if DIGIT.search(shorter) and not shorter.rstrip(" .").endswith(tuple("=+-*/")):
        sentence = shorter
    clauses = [clause for clause in _INFERENCE.split(sentence) if DIGIT.search(clause)] or [""]
    clause = clauses[-1 if whole else 0]
    if (reason := _LEADING_REASON.match(clause)) and DIGIT.search(clause, reason.end()):
        clause = clause[reason.end() :]
    reason = _TRAILING_REASON.search(clause)
    first = NUMBER.search(clause, 0, reason.start()) if reason else None
    # In "2 fewer than 31, which is 29" the result is yet to come.
    if not (reason and first) or ("which" in reason[0] and is_difference(first)):
        return clause
    return clause[: reason.start()]


def main_number(
    clause: str,
    previous: Number | None,
    is_given: Callable[[re.Match[str]], bool],
    *,
    opening: bool,
) -> re.Match[str] | None:
    """The result of the clause's sum, or the number just worked out, or else its main number.

    With `opening`, the words before the clause ask for the number that opens it. A number that
    `is_given` by the problem counts only if there is no other.
    """
    free = []
    numbers = list(NUMBER.finditer(clause))
    for number in [number for number in numbers if not is_given(number)] or numbers:
        before = clause[max(0, number.start() - 20) : number.start()]
        if _OPERAND.match(clause, number.end()) or _OPERATOR.search(before[-4:]):
            continue
        if opening and not before.strip(' :"'):
            return number
        if not _MODIFIER.match(clause, number.end()):
            free.append((number, before))
    if len(free) < 2:
        return free[0][0] if free else None
    results = [number for number, before in free if before.endswith(_YIELDS)]
    if results and results[-1] not in (free[0][0], free[-1][0]) and ":" in clause:
        # "29 in all: 20 pans and 9 pots" goes on to a breakdown.
        results = [number for number in results if not clause.endswith(": ", 0, number.start())]
    main = [number for number, before in free if not _CIRCUMSTANCE.search(before)]
    if results:
        return results[-1]
    repeated = (number for number in main if previous is not None and value_of(number) == previous)
    return next(repeated, (main or free[0])[0])


def follows_verb(number: re.Match[str]) -> bool:
    """Whether a number opens its clause, or is the result of a sum in it."""
    before = number.string[: number.start()]
    return not before.strip() or before.endswith(_YIELDS)


def is_difference(number: re.Match[str]) -> bool:
    return _COMPARES.match(number.string, number.end()) is not None


def is_hedged(number: re.Match[str], clause: str) -> bool:
    """`29 or 30` and `between 29 and 33` are hedges, and `60 minutes, or 1 hour` is not."""
    if number.string.endswith("between ", 0, number.start()) or _SEVERAL.fullmatch(clause):
        return True
    if " or " not in clause:
        return False
    rest = clause[clause.find(number[0]) + len(number[0]) :]
    hedge = _HEDGE.match(rest)
    if not hedge:
        return False
    return not hedge["unit"] or rest.startswith((" or ", ", or ", hedge["unit"]))
