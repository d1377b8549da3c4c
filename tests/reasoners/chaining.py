"""Forward chaining on rules that need not be sound. The shorter derivation wins."""

from collections import defaultdict


def depths(facts, rules):
    """`rules` are pairs of some conditions and one result."""
    users, known, new, depth = defaultdict(list), {}, facts, 0
    for rule in rules:
        for condition in rule[0]:
            users[condition].append(rule)
    while new := {literal: depth for literal in new if literal not in known}:
        known |= new
        ready = (rule for literal in new for rule in users[literal])
        new, depth = [head for body, head in ready if all(b in known for b in body)], depth + 1
    return known


def shortest(lengths, claim, opposite):
    found = {x: lengths[goal] for x, goal in (("A", claim), ("B", opposite)) if goal in lengths}
    return "".join(x for x in found if found[x] == min(found.values())) or "C"
