"""The functions that need no declaration, under our names, Z3's and Python's."""

from collections.abc import Sequence

from lm_eval_tasks.solvers.programs.constraints import terms, values
from lm_eval_tasks.solvers.programs.constraints.signature import BOOL, INT
from lm_eval_tasks.solvers.programs.constraints.terms import Term, all_of, any_of, choice, negation
from lm_eval_tasks.solvers.programs.constraints.values import Value, mismatch, truth
from lm_eval_tasks.solvers.programs.limits import MAX_RANGE

Entry = tuple[Term, Value]
"""A value in a list, after the condition on which a comprehension's filter lets it in."""

NAMES = (
    "And", "Or", "ForAll", "Exists", "Count", "Sum", "Distinct", "Not", "Abs", "Implies", "Iff",
    "Xor", "If",
)  # fmt: skip
ARITIES = {"not": 1, "abs": 1, "val": 1, "implies": 2, "iff": 2, "xor": 2, "if": 3}
_TALLIES = {
    f"{bound}{word}": (sign, number)
    for bound, sign in (("exactly", "="), ("atmost", "<="), ("atleast", ">="))
    for number, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)
}
FOLDS = dict.fromkeys(["and", "or", "sum"], 1) | dict.fromkeys(
    ["len", "count", "distinct", "min", "max", *_TALLIES], 2
)
"""The functions of a list, each with the fewest plain arguments that can stand for the list."""
BOUNDS = {"atmost": "<=", "atleast": ">=", "exactly": "=="}
"""As in Z3, these take conditions and then a number."""
PSEUDO_BOOLEAN = {"pbeq": "==", "pble": "<=", "pbge": ">="}
_SYNONYMS = {
    "all": "and", "forall": "and", "any": "or", "exists": "or", "alldifferent": "distinct",
    "alldiff": "distinct", "ifthenelse": "if", "ite": "if", "ifthen": "implies",
    "equivalent": "iff", "equiv": "iff", "boolval": "val", "intval": "val",
    "existsunique": "exactlyone", "existsone": "exactlyone", "existsexactlyone": "exactlyone",
}  # fmt: skip


def key(name: str) -> str:
    plain = name.lower().replace("_", "")
    return _SYNONYMS.get(plain, plain)


def apply(name: str, first: Value, *rest: Value) -> Value:
    if name == "val":
        return first
    if name == "abs":
        _, term, defined, _ = values.number(first)
        negative = terms.binary("<", term, 0)
        return Value(INT, choice(negative, terms.binary("-", 0, term), term), defined)
    if name == "if":
        return values.conditional(truth(first), *rest)
    if name == "not":
        return Value(BOOL, negation(truth(first)))
    if name == "implies":
        return Value(BOOL, any_of([negation(truth(first)), truth(rest[0])]))
    same = terms.binary("=", truth(first), truth(rest[0]))
    return Value(BOOL, same if name == "iff" else negation(same))


def fold(name: str, entries: Sequence[Entry]) -> Value:
    if name == "and":
        return Value(BOOL, all_of(any_of([negation(when), truth(v)]) for when, v in entries))
    if name == "sum":
        total = terms.total([choice(when, values.number(v).term, 0) for when, v in entries])
        return Value(INT, total, all_of(any_of([negation(when), v.defined]) for when, v in entries))
    holding = [when if name == "len" else all_of([when, truth(v)]) for when, v in entries]
    if name == "or":
        return Value(BOOL, any_of(holding))
    count = terms.total([choice(holds, 1, 0) for holds in holding])
    if name in _TALLIES:
        sign, number = _TALLIES[name]
        return Value(BOOL, terms.binary(sign, count, number))
    return Value(INT, count)


def extreme(name: str, first: Value, second: Value) -> Value:
    """The `min` or the `max` of two values."""
    wins = values.compare("<=" if name == "min" else ">=", first, second)
    found = values.conditional(wins, first, second)
    return found._replace(defined=all_of([first.defined, second.defined]))


def span(bounds: Sequence[Value]) -> range:
    numbers = [b.term for b in bounds if b.sort is INT and not isinstance(b.term, str)]
    if len(numbers) != len(bounds) or len(bounds) not in (1, 2) or len(range(*numbers)) > MAX_RANGE:
        raise mismatch(f"`range` takes one or two fixed numbers, at most {MAX_RANGE} apart.")
    return range(*numbers)
