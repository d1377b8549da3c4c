"""Flawed reasoners for first-order stories. Each returns the letters that it would choose among.

All are one forward chainer about the statement's subject, with something added or taken away. A
literal is a sign and a key. "Trusts someone who sings" is one key, which holds the other's literal.
"""

from functools import lru_cache, partial
from itertools import combinations, permutations, product
from typing import NamedTuple

from tests.reasoners.chaining import depths, shortest
from tests.support.story_texts import parts_of, read_problem


class Premise(NamedTuple):
    """If `body`, then `head`. Each is a connective and its literals."""

    body: tuple
    head: tuple
    universal: bool = True


def no(literal):
    return (not literal[0], literal[1])


def _literal(formula):
    if formula[0] == "not":
        return no(_literal(formula[1]))
    if formula[0] == "exists":
        _, (_, relation, first, _), other = formula[2]
        return True, (relation, first != "y", _literal(other))
    return True, formula[1]


def _side(formula):
    if formula[0] in ("and", "or", "xor"):
        return formula[0], tuple(map(_literal, formula[1:]))
    return "and", (_literal(formula),)


@lru_cache(maxsize=1)
def _read(context, question):
    sentences, statement = read_problem({"context": context, "question": question})
    atoms = [part for part in parts_of(statement) if part[0] == "atom"]
    subject = atoms[0][2]
    if subject == "x":
        denied = statement[0] == "not"
        asked = _literal((statement[1] if denied else statement)[2][2])
        facts, asked = [_literal(atoms[0])], no(asked) if denied else asked
    else:
        facts, asked = [], _literal(statement)
    premises = []
    for sentence in sentences:
        if sentence[0] == "and" and sentence[1][0] == "exists" and sentence[1][1] == "x":
            sentence = sentence[2]
        if sentence[0] == "forall":
            body, head = sentence[2][1:] if sentence[2][0] == "=>" else (None, sentence[2])
            premises.append(Premise(_side(body) if body else ("and", ()), _side(head)))
        elif sentence[:2] == ("exists", "x"):
            premises.append(Premise(*map(_side, sentence[2][1:]), universal=False))
        elif sentence[0] == "not" and sentence[1][:2] == ("exists", "x"):
            joined = sentence[1][2]
            _, literals = _side(joined if len(joined) > 2 else joined[1])
            premises.append(Premise(("and", ()), ("nand", literals)))
        elif any(subject in part[2:] for part in parts_of(sentence) if part[0] == "atom"):
            facts += _side(sentence)[1]
    return facts, premises, asked


def _clauses(premise):
    (joint, conditions), (connective, results) = premise[:2]
    bodies = [conditions] if joint == "and" else [[one] for one in conditions]
    denials = tuple(map(no, results))
    heads = {"or": [results], "xor": [results, denials], "nand": [denials]}.get(
        connective, [[one] for one in results]
    )
    return [frozenset([*map(no, body), *head]) for body, head in product(bodies, heads)]


def _rules(clauses):
    return [([no(b) for b in clause - {head}], head) for clause in clauses for head in clause]


def _links(clauses):
    """For each literal, those that one premise lets follow from it."""
    links = {}
    for body, head in _rules([clause for clause in clauses if len(clause) == 2]):
        links.setdefault(body[0], set()).add(head)
    return links


def _by_cases(clauses):
    """Both cases lead to the same, so it follows."""
    links, long = _links(clauses), [clause for clause in clauses if len(clause) == 3]
    merged = [a & b for a, b in combinations(long, 2) if len({key for _, key in a ^ b}) == 1]
    for clause in long:
        for a, b in combinations(clause, 2):
            both = ({a} | links.get(a, set())) & ({b} | links.get(b, set()))
            merged += [clause - {a, b} | {end} for end in both]
    return merged


def _relations(premises):
    sides = (literal for premise in premises for _, side in premise[:2] for literal in side)
    return [key for _, key in sides if isinstance(key, tuple)]


def _of_witnesses(premises, clauses):
    links = _links(clauses)
    return [
        ([(True, key)], (True, (*key[:2], end)))
        for key in _relations(premises)
        for end in links.get(key[2], ())
    ]


def reason(problem, *, leaps=(), misread=None, contraposes=True, splits=True):
    facts, premises, asked = _read(problem["context"], problem["question"])
    premises = list(map(misread, premises)) if misread else premises
    clauses = [clause for premise in premises if premise.universal for clause in _clauses(premise)]
    rules = _rules(clauses + (_by_cases(clauses) if splits else []))
    if not contraposes:
        backwards = {(no(b), no(h)) for p in premises for b, h in product(p.body[1], p.head[1])}
        rules = [
            (body, head) for body, head in rules if not any((head, b) in backwards for b in body)
        ]
    rules += _of_witnesses(premises, clauses)
    rules += [rule for leap in leaps for rule in leap(premises, clauses)]
    return shortest(depths(facts, rules), asked, no(asked))


def _conditionals(premises):
    return [
        (p.body[1], p.head[1])
        for p in premises
        if p.universal and p.body[1] and p.body[0] == p.head[0] == "and"
    ]


def converse(premises, _):
    return [(head, b) for body, head in _conditionals(premises) for b in body]


def inverse(premises, _):
    pairs = _conditionals(premises)
    return [(list(map(no, body)), no(h)) for body, head in pairs for h in head]


def negation(premises, _):
    return [
        ([no(b) if b == one else b for b in body], h)
        for body, head in _conditionals(premises)
        for one, h in product(body, head)
    ]


def conjunct(premises, _):
    return [([b], h) for body, head in _conditionals(premises) for b, h in product(body, head)]


def _alternatives(premises):
    return [(p.body[1], p.head[1]) for p in premises if p.head[0] == "or" and p.body[0] == "and"]


def case(premises, _):
    """It goes on from either case as if that were known."""
    return [(body, one) for body, cases in _alternatives(premises) if body for one in cases]


def disjunct(premises, _):
    pairs = _alternatives(premises)
    return [([*body, a], no(b)) for body, cases in pairs for a, b in permutations(cases)]


def quantifier(premises, _):
    return [(p.body[1], p.head[1][0]) for p in premises if not p.universal]


def witness(premises, _):
    heads = [(p.body[1], key) for p in premises for _, key in p.head[1] if isinstance(key, tuple)]
    return [(body, key[2]) for body, key in heads]


def or_as_and(premises, _):
    forks = [p for p in premises if p.body[1] and p.head[0] in ("or", "xor")]
    return [(p.body[1], one) for p in forks for one in p.head[1]]


def _without_quantifiers(premise):
    def plain(side):
        return side[0], tuple(key[2] if isinstance(key, tuple) else (s, key) for s, key in side[1])

    return Premise(plain(premise.body), plain(premise.head))


def _either_way_round(premise):
    def plain(side):
        keys = (
            (s, (key[0], True, key[2]) if isinstance(key, tuple) else key) for s, key in side[1]
        )
        return side[0], tuple(keys)

    return premise._replace(body=plain(premise.body))


def _inclusive(premise):
    return premise._replace(head=("or", premise.head[1])) if premise.head[0] == "xor" else premise


def word_path(problem):
    """The shortest path from what the subject does to the claim, with no signs or directions."""
    facts, premises, asked = _read(problem["context"], problem["question"])
    edges = []
    for body, head, _ in map(_without_quantifiers, premises):
        signs = {key: s for s, key in map(no, body[1])} | {
            key: s != (head[0] == "nand") for s, key in head[1]
        }
        nodes = [(s, key) if key == asked[1] else key for key, s in signs.items()]
        edges += [([a], b) for a, b in permutations(nodes, 2) if not isinstance(a, tuple)]
    said = [p.head[1] for p in premises if list(p.body[1]) == facts]
    starts = said[0] if said else facts
    # Signs count only here: a path starts from a fact that meets some condition.
    rivals = [c for p in premises if p.universal for c in _clauses(p)]
    own = [key for s, key in starts if any((not s, key) in clause for clause in rivals)]
    return shortest(depths(own, edges), asked, no(asked))


def sound_first(problem):
    """No problem can tell this from a sound reasoner, unless its answer is Uncertain."""
    found = reason(problem)
    return reason(problem, leaps=[converse]) if found == "C" else found


FALLACIES = {
    leap.__name__: partial(reason, leaps=[leap])
    for leap in (converse, inverse, negation, conjunct, case, disjunct, quantifier, witness)
}
sound = reason
REASONERS = {
    'drops quantifiers, reads "or" as "and", and fires on one conjunct': partial(
        reason, misread=_without_quantifiers, leaps=[or_as_and, conjunct]
    ),
    "does all that, and affirms the consequent": partial(
        reason, misread=_without_quantifiers, leaps=[or_as_and, conjunct, converse]
    ),
    "follows the shortest path between words": word_path,
    "never contraposes": partial(reason, contraposes=False),
    "never splits into cases": partial(reason, splits=False),
    "affirms the consequent": FALLACIES["converse"],
    "denies the antecedent": FALLACIES["inverse"],
    'overlooks "not" in a condition': FALLACIES["negation"],
    "fires a rule on any one conjunct": FALLACIES["conjunct"],
    "closes one case of two": FALLACIES["case"],
    'takes an inclusive "or" as exclusive': FALLACIES["disjunct"],
    'takes an exclusive "or" as inclusive': partial(reason, misread=_inclusive),
    'takes "some" for "all"': FALLACIES["quantifier"],
    "gives the witness's property to the subject": FALLACIES["witness"],
    "takes relations either way round": partial(reason, misread=_either_way_round),
}
