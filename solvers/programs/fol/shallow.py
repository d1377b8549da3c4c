"""Keep a search for a proof to the conclusion's subjects, and to those whom they are related to.

Left to itself, Z3 follows "someone whom they trust" without end, and gives up on long chains.
Guards steer it: a claim about all is used only for those who are `met`, and only the witness of a
`subject` is met. Where both guards hold of everyone, the formulas mean what they did. So a
contradiction among the guarded formulas is one among the given ones.
"""

from collections.abc import Collection, Iterator, Sequence

from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Formula,
    Not,
    Quantified,
    Term,
    parts_of,
)

MET, SUBJECT = "#met", "#subject"


def guarded(premises: Sequence[Formula], goal: Formula, names: Collection[str]) -> list[Formula]:
    """One formula for each premise, and one for the goal."""
    subjects = {term.name for atom in _atoms(goal) for term in atom.arguments if term.name in names}
    topics = {atom.predicate for atom in _atoms(goal)}
    *found, last = (
        _guard(formula, True, None, any(atom.predicate in topics for atom in _atoms(formula)))
        for formula in (*premises, goal)
    )
    return [*found, Compound("∧", (last, *map(_subject, sorted(subjects)))) if subjects else last]


def _guard(formula: Formula, asserted: bool, outer: str | None, on_topic: bool) -> Formula:
    match formula:
        case Not(body):
            return Not(_guard(body, not asserted, outer, on_topic))
        case Compound(connective, parts):
            signs = [asserted != (connective == "→")] * (len(parts) - 1) + [asserted]
            pairs = zip(parts, signs, strict=True)
            return Compound(connective, tuple(_guard(*pair, outer, on_topic) for pair in pairs))
        case Quantified("∀" | "∃" as quantifier, name, body):
            body, exists = _guard(body, asserted, name, on_topic), quantifier == "∃"
            if exists == asserted and (outer or on_topic):  # it brings in someone new
                met = _is(MET, name)
                guard = Compound("→", (_is(SUBJECT, outer), met)) if outer else _subject(name)
                return Quantified(quantifier, name, Compound("∧" if exists else "→", (guard, body)))
            if exists == asserted or outer:
                return Quantified(quantifier, name, body)
            claim = Compound("→", (_is(MET, name), Not(body) if exists else body))
            return Not(Quantified("∀", name, claim)) if exists else Quantified("∀", name, claim)
    return formula


def _atoms(formula: Formula) -> Iterator[Atom]:
    return (part for part in parts_of(formula) if isinstance(part, Atom))


def _subject(name: str) -> Formula:
    return Compound("∧", (_is(MET, name), _is(SUBJECT, name)))


def _is(predicate: str, name: str) -> Formula:
    return Atom(predicate, (Term(name, ()),))
