"""Flawed solvers of MathGAP's mixed problems. Each returns a list of its one answer, or of none."""

from collections import Counter

from tests.support.mixed_texts import read_mixed


def _solve(relations, asked, *, again=True, settled=lambda holding, value: value):
    known, size = {}, -1
    while size < (size := len(known)):
        for terms, constant in relations:
            if len(unknown := [holding for holding in terms if holding not in known]) == 1:
                rest = sum(factor * known.get(holding, 0) for holding, factor in terms.items())
                known[unknown[0]] = settled(unknown[0], (constant - rest) / terms[unknown[0]])
        if not again:
            break
    if not asked.keys() <= known.keys():
        return []
    return [sum(factor * known[holding] for holding, factor in asked.items())]


def _relations(problem):
    reading = read_mixed(problem["problem"])
    return [
        ((relation.terms, relation.total), relation.sentence, reading.forms[relation.sentence])
        for relation in reading.problem.relations
    ], reading.problem.asked


def sound(problem):
    relations, asked = _relations(problem)
    return _solve([relation for relation, _, _ in relations], asked)


def one_pass(problem):
    relations, asked = _relations(problem)
    return _solve([relation for relation, _, _ in relations], asked, again=False)


def time_blind(problem):
    """It applies all of a holding's transfers as soon as the holding is known."""

    def timeless(terms):
        return {holding[:2]: factor for holding, factor in terms.items()}

    relations, asked = _relations(problem)
    gains, others = Counter(), []
    for (terms, constant), _, form in relations:
        if form == "transfer":
            gains[next(iter(terms))[:2]] += constant
        else:
            others.append((timeless(terms), constant))
    return _solve(others, timeless(asked), settled=lambda holding, value: value + gains[holding])


def one_party(problem):
    """Where both parties of a transfer matter, it changes only what the giver has."""
    relations, asked = _relations(problem)
    needed = read_mixed(problem["problem"]).slice()
    used = Counter(relation.sentence for relation in needed.values())
    taken = [
        (terms, 0 if used[sentence] > 1 and constant > 0 else constant)
        for (terms, constant), sentence, _ in relations
    ]
    return _solve(taken, asked)


REASONERS = {
    "ignores time": time_blind,
    "reads the facts once, in order": one_pass,
    "applies a transfer to one party": one_party,
}
