"""Assume an option of a logic game, and look for a contradiction without splitting into cases.

Each reasoner returns the letters that it would choose among.
"""

from functools import cache, partial
from itertools import product

import z3

from tests.support.game_texts import Question

_INFIX = {"and": "and", "or": "or", "=": "==", "distinct": "!=", "=>": "<="}


def _python(term):
    name, parts = term.decl().name(), list(map(_python, term.children()))
    if not parts:
        return str(term)
    if name in ("not", "if"):
        return f"(not {parts[0]})" if name == "not" else parts[0]
    return f"({f' {_INFIX.get(name, name)} '.join(parts)})"


@cache
def _table(code, slots, distinct):
    """The people that a condition names, and every way to place them that makes it true."""
    code = compile(code, "rule", "eval")
    people = code.co_names
    return people, [
        places
        for places in product(range(slots), repeat=len(people))
        if not (distinct and len(set(places)) < len(places))
        and eval(code, {}, dict(zip(people, places, strict=True)))  # noqa: S307  our own terms
    ]


def _at_least(term):
    """Constraints of the form: so many of these conditions, each on one or two people, hold."""
    name, parts = term.decl().name(), term.children()
    if name == "and":
        return [one for part in parts for one in _at_least(part)]
    if name == "=>":
        return [(1, [f"not {_python(parts[0])}", _python(parts[1])])]
    if name == "not" and z3.is_implies(parts[0]):
        return _at_least(z3.And(parts[0].arg(0), z3.Not(parts[0].arg(1))))
    sums = [z3.is_add(part) and part.num_args() > 2 for part in parts]
    if not any(sums):
        return [(1, [_python(term)])]
    total, bound = parts if sums[0] else parts[::-1]
    counted = list(map(_python, total.children()))
    if (name == ">=") == sums[0]:
        return [(bound.as_long(), counted)]
    return [(len(counted) - bound.as_long(), [f"not {one}" for one in counted])]


def _survives(game, constraints):
    """Arc consistency on each constraint, and head counts."""
    domains = {name: set(range(len(game.slots))) for name in game.people}
    size = None
    while size != (size := sum(map(len, domains.values()))):
        for least, conditions in constraints:
            left = []
            for people, rows in conditions:
                first, last = domains[people[0]], domains[people[-1]]
                if fitting := [row for row in rows if row[0] in first and row[-1] in last]:
                    left.append((people, fitting))
            if len(left) < least:
                return False
            for people, rows in left if len(left) == least else ():
                for name, places in zip(people, zip(*rows, strict=True), strict=True):
                    domains[name] &= set(places)
        for slot, (least, most) in game.sizes.items():
            able = [domain for domain in domains.values() if slot in domain]
            unsure = [domain for domain in able if len(domain) > 1]
            sure = len(able) - len(unsure)
            if sure > most or len(able) < least:
                return False
            for domain in unsure:
                if sure == most:
                    domain.remove(slot)
                elif len(able) == least:
                    domain &= {slot}
    return all(domains.values())


def _choose(problem, groups):
    question = Question(problem)
    game = question.game

    def read(terms):
        slots, distinct = len(game.slots), game.kind == "ordering"
        return [
            (least, [_table(code, slots, distinct) for code in conditions])
            for term in terms
            for least, conditions in _at_least(term)
        ]

    supposed = read(question.supposed)
    rules = [read(group) for group in groups(question.rules)]

    def possible(claims):
        assumed = read(claims) + supposed
        return all(_survives(game, assumed + group) for group in rules)

    return question.right(possible) or "ABCDE"


REASONERS = {
    "tests an option against one rule at a time": partial(
        _choose, groups=lambda rules: [[rule] for rule in rules]
    ),
    "propagates, with no case split": partial(_choose, groups=lambda rules: [rules]),
}
