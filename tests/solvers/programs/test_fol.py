from functools import reduce
from itertools import product
from operator import eq, xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_tasks.solvers.programs import run_program
from lm_eval_tasks.solvers.programs.fol.parser import parse_formula
from lm_eval_tasks.solvers.programs.fol.tree import Atom, Compound, Equal, Not, Quantified, Term
from lm_eval_tasks.solvers.programs.verdict import Line
from tests.solvers.programs.writing import fol, outcome


def parse(text):
    return parse_formula(Line(1, text))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("¬A ∧ B ∨ C ⊕ D → E ↔ F", "(((((¬A) ∧ B) ∨ C) ⊕ D) → E) ↔ F"),
        ("A ↔ B → C ⊕ D ∨ E ∧ F", "A ↔ (B → (C ⊕ (D ∨ (E ∧ F))))"),
        ("∀x P(x) → Q(a)", "(∀x P(x)) → Q(a)"),
        ("∀x P(x) → Q(x)", "∀x (P(x) → Q(x))"),
        ("∀x P(x) → ∃x Q(x)", "(∀x P(x)) → (∃x Q(x))"),
        ("∀x ∃y R(x, y) → Q(x)", "∀x ((∃y R(x, y)) → Q(x))"),
        ("∀x ¬P(x) ∨ Q(x)", "∀x ((¬P(x)) ∨ Q(x))"),
        ("A → ¬∃x P(x) ∧ Q(x)", "A → ¬(∃x (P(x) ∧ Q(x)))"),
        ("∀x∀yR(x, y)", "∀x (∀y R(x, y))"),
        ("∀x, y. [R(x, y)].", "∀x (∀y R(x, y))"),
        ("a ≠ f(b)", "¬(a = f(b))"),
        ("~A & B | C -> D <-> E", "¬A ∧ B ∨ C → D ↔ E"),
    ],
)
def test_grouping(text, meaning):
    assert parse(text) == parse(meaning)


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        (["Owl(x) → Bird(x)", "Owl(hoot)"], "Bird(hoot)", "A"),
        (["Owl(hoot)"], "Owl(x)", "C"),
        (["Owl(a)", "¬Owl(b)"], "a = b", "B"),
        (["Owl(a)", "Owl(b)"], "a = b", "C"),
        (["Tall(father(ada))", "father(ada) = bruno"], "Tall(bruno)", "A"),
        (["Cost(tea, 3.5euros)"], "Cost(tea, 3.5euros)", "A"),
        (["Owl(Owl)", "¬Owl(Owl, Owl)"], "Owl(Owl)", "A"),
        (["and(not, true)"], "¬and(not, true)", "B"),
        (["A → B", "A"], "B", "A"),
        (["Rain", "Cold"], "Rain ∧ Cold", "A"),
        (["Age(ada, x) ∧ x < 3"], "Young(ada)", "syntax"),
        (["In(x) → x ∈ y"], "In(a)", "syntax"),
        (["Says(ada, ¬Tall(bruno))"], "Tall(ada)", "syntax"),
        (["Says(ada, Tall(bruno))"], "Tall(ada)", "sort mismatch"),
        (["P(a) ∧ ... ∧ P(c)"], "P(b)", "syntax"),
        (["P(a)"], "True ::: it follows", "syntax"),
        (["P(a)"], "P(a)\nP(b)", "syntax"),
        ([], "P(a) ∨ ¬P(a)", "syntax"),
    ],
)
def test_meaning(premises, conclusion, expected):
    assert outcome(fol(premises, conclusion), "fol") == expected


def test_a_contradiction_names_only_the_lines_it_needs():
    verdict = run_program(fol(["P(a)", "R(b)", "∀x (P(x) → Q(x))", "¬Q(a)"], "R(b)"), "fol")
    assert verdict.answer is None
    assert verdict.message.splitlines() == [
        "Contradictory premises: these cannot all be true.",
        "line 2: P(a)",
        "line 4: ∀x (P(x) → Q(x))",
        "line 5: ¬Q(a)",
    ]


def test_a_syntax_error_quotes_its_line():
    assert run_program(fol(["P(a)", "(Q(a) ::: a gloss"], "P(a)"), "fol").message == (
        "Syntax: unbalanced brackets: the line has 2 `(` and 1 `)`.\nline 3: (Q(a)"
    )


def formulas(atoms):
    def grow(inner):
        parts = st.lists(inner, min_size=2, max_size=3).map(tuple)
        return (
            st.builds(Not, inner)
            | st.builds(Compound, st.sampled_from("∧∨⊕→↔"), parts)
            | st.builds(Quantified, st.sampled_from("∀∃"), st.sampled_from("xy"), inner)
        )

    return st.recursive(atoms, grow, max_leaves=6)


NAMES = st.builds(Term, st.sampled_from(["x", "y", "ada", "4.5kg", "New York"]))
TERMS = NAMES | st.builds(Term, st.just("f"), st.tuples(NAMES, NAMES))


@given(
    formulas(
        st.builds(Atom, st.sampled_from("PQ"), st.lists(TERMS, max_size=2).map(tuple))
        | st.builds(Equal, TERMS, TERMS)
    )
)
def test_printing_then_parsing_gives_the_tree_back(formula):
    assert parse(str(formula)) == formula


def true_in(formula, names):
    """An individual is the set of predicates that hold of it."""
    match formula:
        case Atom(predicate, (term,)):
            return predicate in names[term.name]
        case Not(body):
            return not true_in(body, names)
        case Quantified(quantifier, variable, body):
            each = (true_in(body, {**names, variable: one}) for one in names["world"])
            return all(each) if quantifier == "∀" else any(each)
    parts = [true_in(part, names) for part in formula.parts]
    return {
        "∧": all(parts),
        "∨": any(parts),
        "⊕": reduce(xor, parts),
        "↔": reduce(eq, parts),
        "→": not all(parts[:-1]) or parts[-1],
    }[formula.connective]


MONADIC = formulas(
    st.builds(Atom, st.sampled_from("PQ"), st.tuples(st.builds(Term, st.sampled_from("aaxy"))))
)


@given(st.lists(MONADIC, min_size=1, max_size=3), MONADIC)
def test_agrees_with_every_model(premises, conclusion):
    # With one-place predicates and no equality, one individual of each kind is enough.
    def holds(formula, names):
        return true_in(Quantified("∀", "x", Quantified("∀", "y", formula)), names)

    seen = set()
    for present in product([False, True], repeat=4):
        world = [kind for kind, there in zip(["", "P", "Q", "PQ"], present, strict=True) if there]
        for names in ({"world": world, "a": one} for one in world):
            if all(holds(premise, names) for premise in premises):
                seen.add(holds(conclusion, names))
    expected = ["contradictory premises", "A", "B", "C"][(True in seen) + 2 * (False in seen)]
    if any(str(premise).startswith("(∃") for premise in premises[:-1]):
        # After one of these, a free variable is ambiguous.
        premises = [f"∀x ∀y {premise}" for premise in premises]
    assert outcome(fol(premises, conclusion), "fol") == expected
