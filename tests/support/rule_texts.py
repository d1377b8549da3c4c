"""Read and solve ProofWriter's English, official or generated, with none of the package's code.

The reader knows no vocabulary. It fails on any sentence outside its grammar, and on a verb that
does not agree with its subject. A literal is `(sign, predicate, subject, object or None)`.
"""

import re
from collections import defaultdict
from itertools import product

from pysat.formula import IDPool
from pysat.solvers import Solver

X, Y = "?x", "?y"
THING = r"[Tt]he (?:bald )?[a-z]+|[A-Z][a-z]+"
SUBJECT = re.compile(rf"(someone|something|a person|that person|they|it|{THING}) (.+)")


def thing(text):
    return text.removeprefix("The ").removeprefix("the ")


def stem(verb, plural):
    assert verb.endswith("s") != plural, verb
    return verb.removesuffix("s")


def predicates(text, subject, plural):
    """The literals of "is calm but not tidy", or "greets the owl and it is red"."""
    literals = []
    for part in re.split(r" and | but ", text):
        if named := SUBJECT.fullmatch(part):
            subject = thing(named[1]) if re.fullmatch(THING, named[1]) else X
            plural, part = named[1] == "they", named[2]
        be, do = ("are", "do") if plural else ("is", "does")
        if found := re.fullmatch(rf"{be} neither (\w+) nor (\w+)", part):
            literals += [(False, word, subject, None) for word in found.groups()]
        elif found := re.fullmatch(rf"({be} )?(not )?([a-z]+)", part):
            assert found[1] or literals[-1][3] is None, text
            literals.append((not found[2], found[3], subject, None))
        else:
            denied, verb, other = re.fullmatch(rf"({do} not )?([a-z]+) ({THING})", part).groups()
            literals.append((not denied, stem(verb, plural or bool(denied)), subject, thing(other)))
    return literals


def read_sentence(text):
    """Its conditions and its conclusions."""
    if found := re.fullmatch(r"If (.+?),? then (.+)", text):
        body, result = predicates(found[1], None, False), found[2]
        if result.startswith("no one "):
            body, (denied,) = read_sentence(text.replace(" no one ", " anyone "))
            return body, [opposite(denied)]
        if tie := re.fullmatch(r"anyone (they|whom that person) (\w+) (.+)", result):
            body.append((True, stem(tie[2], tie[1] == "they"), X, Y))
            return body, predicates(tie[3], Y, False)
        if tie := re.fullmatch(r"anyone who (\w+) (?:them|that person) (.+)", result):
            body.append((True, stem(tie[1], False), Y, X))
            return body, predicates(tie[2], Y, False)
        return body, predicates(result, None, False)
    clause = r"(?:is|are) (?:not )?\w+|(?:do(?:es)? not )?\w+ the \w+"
    if found := re.fullmatch(rf"(Anyone|People) who ({clause}) (.+)", text):
        return tuple(predicates(part, X, found[1] == "People") for part in found.groups()[1:])
    if found := re.fullmatch(r"(All |Every )?(\w+(?:, \w+)*) (people|things|person) (.+)", text):
        assert (found[1] == "Every ") == (found[3] == "person"), text
        assert found[2][0].isupper() != bool(found[1]), text
        body = [(True, word.lower(), X, None) for word in found[2].split(", ")]
        return body, predicates(found[4], X, found[3] != "person")
    assert re.match(THING, text), text
    return [], predicates(text, None, False)


def read_problem(problem):
    """Its sentences, each as conditions and conclusions, and the literal that it asks about."""
    assert problem["context"].endswith(".")
    sentences = [read_sentence(text) for text in problem["context"][:-1].split(". ")]
    body, (asked,) = read_sentence(problem["question"].partition("? ")[2].removesuffix("."))
    assert not body
    return sentences, asked


def opposite(literal):
    return (not literal[0], *literal[1:])


def instances(sentences):
    """Each sentence for every choice of individuals, leaving out those that are only objects."""
    literals = [literal for body, head in sentences for literal in body + head]
    individuals = sorted({literal[2] for literal in literals} - {X, Y})
    for body, head in sentences:
        variables = sorted({X, Y} & {term for literal in body + head for term in literal[2:]})
        for values in product(individuals, repeat=len(variables)):
            value = dict(zip(variables, values, strict=True))
            yield tuple(
                [(sign, name, value.get(a, a), value.get(b, b)) for sign, name, a, b in side]
                for side in (body, head)
            )


def depths(sentences):
    """The depth of the shortest proof of everything that can be derived."""
    rules, users, known, depth = list(instances(sentences)), defaultdict(list), {}, 0
    for rule in rules:
        for literal in rule[0]:
            users[literal].append(rule)
    while rules:
        ready = [head for body, head in rules if all(literal in known for literal in body)]
        new = {literal: depth for head in ready for literal in head if literal not in known}
        known |= new
        rules, depth = [rule for literal in new for rule in users[literal]], depth + 1
    assert not any(opposite(literal) in known for literal in known)
    return known


def label_and_depth(sentences, asked):
    known = depths(sentences)
    for letter, literal in (("A", asked), ("B", opposite(asked))):
        if literal in known:
            return letter, known[literal]
    return "C", None


def classical_label(sentences, asked):
    """The label by a SAT solver, which has contraposition and reasoning by cases."""
    pool = IDPool()

    def number(literal):
        return pool.id(literal[1:]) * (1 if literal[0] else -1)

    clauses = [
        [*(-number(literal) for literal in body), number(result)]
        for body, head in instances(sentences)
        for result in head
    ]
    with Solver(bootstrap_with=clauses) as solver:
        can_hold, can_fail = (solver.solve([sign * number(asked)]) for sign in (1, -1))
    return {(True, False): "A", (False, True): "B", (True, True): "C"}[can_hold, can_fail]
