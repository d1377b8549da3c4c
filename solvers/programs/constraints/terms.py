"""Build SMT-LIB terms, computing whatever is already known."""

import operator
from collections.abc import Iterable, Sequence

from lm_eval_tasks.solvers.programs.limits import MAX_DIGITS
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

Term = bool | int | str
"""A known value, or SMT-LIB text."""

_OPERATIONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "mod": operator.mod,
}


def text(term: Term) -> str:
    if isinstance(term, str):
        return term
    return f"(- {-term})" if term < 0 else str(term).lower()


def binary(sign: str, left: Term, right: Term) -> Term:
    if isinstance(left, str) or isinstance(right, str):
        return _apply(sign, [left, right])
    result: int = _OPERATIONS[sign](left, right)
    if abs(result) >= 10**MAX_DIGITS:
        raise NoVerdict("limit reached", f"a number has over {MAX_DIGITS} digits.")
    return result


def total(terms: Sequence[Term]) -> Term:
    known: Term = 0
    for term in terms:
        if not isinstance(term, str):
            known = binary("+", known, term)
    unknown = [term for term in terms if isinstance(term, str)]
    return _apply("+", [*unknown, known]) if unknown else known


def negation(term: Term) -> Term:
    return f"(not {term})" if isinstance(term, str) else not term


def all_of(terms: Iterable[Term]) -> Term:
    return _junction("and", list(terms), decisive=False)


def any_of(terms: Iterable[Term]) -> Term:
    return _junction("or", list(terms), decisive=True)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if not isinstance(condition, str):
        return then if condition else otherwise
    return then if then == otherwise else _apply("ite", [condition, then, otherwise])


def first_of(cases: Sequence[tuple[Term, Term]]) -> Term:
    """The term of the first case whose condition holds, or else that of the last."""
    *earlier, (_, last) = cases
    opened = "".join(f"(ite {text(condition)} {text(term)} " for condition, term in earlier)
    return f"{opened}{text(last)}{')' * len(earlier)}" if earlier else last


def _junction(name: str, terms: Sequence[Term], *, decisive: bool) -> Term:
    if decisive in terms:
        return decisive
    unknown = [term for term in terms if isinstance(term, str)]
    if len(unknown) > 1:
        return _apply(name, unknown)
    return unknown[0] if unknown else not decisive


def _apply(name: str, terms: Sequence[Term]) -> str:
    return f"({name} {' '.join(map(text, terms))})"
