"""Flawed reasoners for ProofWriter. Each returns the letters that it would choose among."""

from collections import defaultdict
from functools import lru_cache, partial
from math import inf

from tests.reasoners.chaining import depths, shortest
from tests.support.rule_texts import X, Y, instances, opposite, read_problem


@lru_cache(maxsize=1)
def _read(context, question):
    return read_problem({"context": context, "question": question})


def read(problem):
    return _read(problem["context"], problem["question"])


def _is_tie(literal):
    return {X, Y} <= set(literal[2:])


def _chain(misread, problem):
    """`misread` gives the rules that it takes one rule for, from its conditions, tie and result."""
    sentences, asked = read(problem)
    taken = [sentence for sentence in sentences if not sentence[0]]
    for body, head in sentences:
        ties = list(filter(_is_tie, body))
        taken += misread([b for b in body if b not in ties], ties, head) if body else []
    ground = list(instances(taken))
    facts = [literal for body, head in ground if not body for literal in head]
    known = depths(facts, [(body, literal) for body, head in ground for literal in head])
    return shortest(known, asked, opposite(asked))


def _sound(body, ties, head):
    return [(body + ties, head)]


def _converse(body, ties, head):
    return [(body + ties, head), (head + ties, body)]


def _inverse(body, ties, head):
    return [(body + ties, head), ([*map(opposite, body), *ties], list(map(opposite, head)))]


def _lost_not(body, ties, head):
    flipped = ([opposite(b) if b is one else b for b in body] for one in body)
    return [(own + ties, head) for own in (body, *flipped)]


def _one_conjunct(body, ties, head):
    return [([b, *ties], head) for b in body]


def _first_conjunct(body, ties, head):
    return [([body[0], *ties], head)]


def _same_person(body, ties, head):
    return [(body, [(sign, name, X, other) for sign, name, _, other in head])]


def _wrong_way(body, ties, head):
    return [(body + [(sign, name, b, a) for sign, name, a, b in ties], head)]


def undirected(problem):
    """Rules are edges between phrases. Only the hand-overs along the path are counted."""
    sentences, asked = read(problem)
    ground = list(instances(sentences))
    facts = [literal for body, head in ground if not body for literal in head]
    people = {fact[2] for fact in facts}
    edges = []
    for body, head in ground:
        ties = [b for b in body if b[3] in people]
        if body and all(tie in facts for tie in ties):
            ends = [frozenset(side).difference(ties) for side in (body, head)]
            edges += [([a], b) for a, b in (ends, ends[::-1])]
    phrases = {body[0] for body, _ in edges}
    known = depths([phrase for phrase in phrases if phrase.issubset(facts)], edges)
    return shortest(known, frozenset([asked]), frozenset([opposite(asked)]))


def first_rule_backwards(problem):
    sentences, asked = read(problem)
    ground = list(instances(sentences))
    facts = {literal for body, head in ground if not body for literal in head}
    people = {fact[2] for fact in facts}
    concluding = defaultdict(list)
    for body, head in ground:
        if body and all(b in facts for b in body if b[3] in people):
            concluding[frozenset(head)].append(frozenset(b for b in body if b[3] not in people))

    def length(goal, steps=0):
        if goal <= facts:
            return steps
        if steps > len(sentences):
            return inf
        if goal in concluding:
            return length(concluding[goal][0], steps + 1)
        if len(goal) == 1:
            return inf
        return max(length(frozenset([literal]), steps) for literal in goal)

    lengths = {goal: length(frozenset([goal])) for goal in (asked, opposite(asked))}
    return shortest({k: n for k, n in lengths.items() if n < inf}, asked, opposite(asked))


sound = partial(_chain, _sound)
REASONERS = {
    "ignores the direction of rules": undirected,
    "goes backwards by the first rule that fits": first_rule_backwards,
    "affirms the consequent": partial(_chain, _converse),
    "denies the antecedent": partial(_chain, _inverse),
    'overlooks "not" in a condition': partial(_chain, _lost_not),
    "fires a rule on any one conjunct": partial(_chain, _one_conjunct),
    "checks only the first conjunct": partial(_chain, _first_conjunct),
    "keeps every result for the same person": partial(_chain, _same_person),
    "takes relations the wrong way round": partial(_chain, _wrong_way),
}
