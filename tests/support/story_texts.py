"""Read and solve generated FOLIO stories from their English, with none of the package's code.

The reader knows no vocabulary, and fails on any sentence outside its grammar. A formula is a
tuple that starts with its SMT-LIB operator, or with "atom".
"""

import re
from itertools import count

import cvc5
from pysat.formula import IDPool
from pysat.solvers import Solver

OBJECT = r"(?:the |a )?\w+"
LITERAL = rf"(?:does not \w+|\w+s) {OBJECT}"
RELATED = rf"(?:\w+s|is \w+ed by) at least one person who {LITERAL}"


def atom(name, *terms):
    return ("atom", name, *terms)


def stem(verb):
    return re.sub(r"(?:ed|e?s)$", "", verb)


def said(text, term):
    """What a verb phrase says of a term."""
    if found := re.fullmatch(rf"either ({LITERAL}) or ({LITERAL}), (or both|but not both)", text):
        return ("or" if found[3] == "or both" else "xor", *(said(found[n], term) for n in (1, 2)))
    if found := re.fullmatch(rf"(\w+) at least one person who ({LITERAL})", text):
        return ("exists", "y", ("and", atom(stem(found[1]), term, "y"), said(found[2], "y")))
    if found := re.fullmatch(rf"is (\w+) by at least one person who ({LITERAL})", text):
        return ("exists", "y", ("and", atom(stem(found[1]), "y", term), said(found[2], "y")))
    if re.fullmatch(rf"(?:{LITERAL}, )*{LITERAL} and {LITERAL}", text):
        return ("and", *(said(part, term) for part in re.split(r", | and ", text)))
    if found := re.fullmatch(rf"does not (\w+) ({OBJECT})", text):
        verb = re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"ch$", "che", found[1]))
        return ("not", said(f"{verb}s {found[2]}", term))
    assert re.fullmatch(rf"\w+s {OBJECT}", text), text
    return atom(text.replace(" ", "_"), term)


def each(condition, result):
    return ("forall", "x", ("=>", condition, result))


def none(*parts):
    return ("not", ("exists", "x", ("and", *parts)))


def of_x(text):
    return said(text, "x")


FORMS = {
    r"If (?:a person|someone) ((?:(?!person).)+), then that person (.+)": lambda a, b: each(
        of_x(a), of_x(b)
    ),
    rf"(?:Anyone who|Whoever) ({RELATED}|{LITERAL}) (.+)": lambda a, b: each(of_x(a), of_x(b)),
    rf"Everyone who ({RELATED}|{LITERAL}) (?!does not)(.+)": lambda a, b: each(of_x(a), of_x(b)),
    r"(?:Each|Every) person (either .+)": lambda a: ("forall", "x", of_x(a)),
    r"There is nobody who (.+)": lambda a: none(of_x(a)),
    rf"(?:Nobody|No one) who ({LITERAL}) (.+)": lambda a, b: none(of_x(a), of_x(b)),
    r"(?:There is at least one|Some people are) (\w+)s?, and anyone who is a \1 (.+)": (
        lambda group, a: (
            "and",
            ("exists", "x", atom(group, "x")),
            each(atom(group, "x"), of_x(a)),
        )
    ),
    r"There is at least one (\w+) who (.+)": lambda group, a: (
        "exists",
        "x",
        ("and", atom(group, "x"), of_x(a)),
    ),
    rf"At least one person who ({LITERAL}) ({LITERAL})": lambda a, b: (
        "exists",
        "x",
        ("and", of_x(a), of_x(b)),
    ),
    r"Every (\w+) (?!does not)(.+)": lambda group, a: each(atom(group, "x"), of_x(a)),
    r"No (\w+) (?!does not)(.+)": lambda group, a: none(atom(group, "x"), of_x(a)),
    r"([A-Z][a-z]+) (.+)": lambda name, a: said(a, name),
}


def read_sentence(text):
    pattern = next(pattern for pattern in FORMS if re.fullmatch(pattern, text))
    return FORMS[pattern](*re.fullmatch(pattern, text).groups())


def read_problem(problem):
    """Its premises and its statement."""
    premises = [read_sentence(text) for text in problem["context"].removesuffix(".").split(". ")]
    return premises, read_sentence(problem["question"].partition("? ")[2].removesuffix("."))


def parts_of(formula):
    yield formula
    for part in formula[1:]:
        if isinstance(part, tuple):
            yield from parts_of(part)


def atoms_of(formulas):
    return {part for formula in formulas for part in parts_of(formula) if part[0] == "atom"}


def names_in(formulas):
    return sorted({term for found in atoms_of(formulas) for term in found[2:]} - {"x", "y"})


def refuted(formulas):
    """Whether cvc5 proves that the formulas have no model, of any size."""
    return _check(formulas).isUnsat()


def answer_by_cvc5(premises, statement):
    can_hold, can_fail = (_check([*premises, case]) for case in (statement, ("not", statement)))
    assert not (can_hold.isUnknown() or can_fail.isUnknown())
    return {(1, 0): "A", (0, 1): "B", (1, 1): "C"}[can_hold.isSat(), can_fail.isSat()]


def _check(formulas):
    def text(formula):
        operator, *parts = formula
        if operator == "atom":
            return f"({' '.join(parts)})"
        if operator in ("forall", "exists"):
            return f"({operator} (({parts[0]} U)) {text(parts[1])})"
        return f"({operator} {' '.join(map(text, parts))})"

    arities = {found[1]: len(found) - 2 for found in atoms_of(formulas)}
    script = ["(set-logic UF) (set-option :finite-model-find true) (declare-sort U 0)"]
    script += [f"(declare-const {name} U)" for name in names_in(formulas)]
    script += [f"(declare-fun {name} ({'U ' * n}) Bool)" for name, n in sorted(arities.items())]
    script += [f"(assert {text(formula)})" for formula in formulas]
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, "\n".join(script), "story")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return solver.checkSat()


class Models:
    """A search for models with six individuals. Finding one shows that there is no proof."""

    def __init__(self, formulas):
        self._solver, self._pool, self._fresh = Solver(), IDPool(), count()
        self._individuals = [*names_in(formulas), *range(6)][:6]
        self._numbers = {formula: self._encode(formula, {}) for formula in formulas}

    def exist(self, formulas):
        return self._solver.solve([self._numbers[formula] for formula in formulas])

    def _encode(self, formula, values):
        operator, *parts = formula
        if operator == "atom":
            return self._pool.id((parts[0], *(values.get(term, term) for term in parts[1:])))
        if operator in ("forall", "exists"):
            cases = [self._encode(parts[1], values | {parts[0]: i}) for i in self._individuals]
            return self._all(cases) if operator == "forall" else self._any(cases)
        numbers = [self._encode(part, values) for part in parts]
        if operator == "not":
            return -numbers[0]
        if operator == "=>":
            return self._any([-numbers[0], numbers[1]])
        if operator == "xor":
            return self._all([self._any(numbers), -self._all(numbers)])
        return self._all(numbers) if operator == "and" else self._any(numbers)

    def _all(self, numbers):
        gate = self._pool.id(next(self._fresh))
        self._solver.append_formula([[-gate, number] for number in numbers])
        self._solver.add_clause([gate, *(-number for number in numbers)])
        return gate

    def _any(self, numbers):
        return -self._all([-number for number in numbers])


def solve(premises, statement):
    """The label and, if it is A or B, the premises that every proof needs. They suffice."""
    denial = ("not", statement)
    models = Models([*premises, statement, denial])
    can_hold, can_fail = (models.exist([*premises, case]) for case in (statement, denial))
    if can_hold and can_fail:
        return "C", None
    assert can_hold or can_fail
    impossible = denial if can_hold else statement
    needed = [p for p in premises if models.exist([*(set(premises) - {p}), impossible])]
    assert refuted([*needed, impossible])
    return "A" if can_hold else "B", needed
