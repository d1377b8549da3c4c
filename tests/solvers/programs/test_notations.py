"""The ways in which models write a statement, a heading or a declaration."""

import pytest

from tests.solvers.programs.writing import fol, outcome, rules

RULE, FACT, GOAL = "∀x (Eel(x) → Fish(x))", "Eel(moe)", "Fish(moe)"


@pytest.mark.parametrize(
    "rule",
    [
        # Markup and glosses
        f"* `{RULE}`: Eels are fish.",
        f"**{RULE}** — eels are fish",
        f"{RULE} :: Eels are fish",
        f"{RULE} (Eels are fish)",
        f"{RULE} *(eels are fish)*",
        f"{RULE} // eels are fish",
        f"{RULE} /* eels */",
        f"{RULE} | All eels are fish",
        f"{RULE} ✅",
        f'"{RULE}",',
        f"{RULE}\n(Eels are fish.)",
        f"**All eels are fish:** `{RULE}`",
        f'"All eels are fish." → {RULE}',
        f"All eels are fish. ::: {RULE}",
        f"1. All eels are fish.\n   - FOL: {RULE}",
        f"| Formula | Meaning |\n|---|---|\n| {RULE} | Eels are fish |",
        *(
            f"{marker} {RULE}"
            for marker in ["(P1)", "P1.", "(ii)", "b)", "①", "1:", "**Premise 1:**"]
        ),
        f"Lives(moe, Sargasso Sea); {RULE}",
        f"All eels are fish → `{RULE}`",
        f"{RULE}\nThis means that an eel is always a fish.",
        "∀x (¬Eel(x) v Fish(x))",
        "∀x (Eel(x) →\n  Fish(x))",
        "∀x（Eel（x）➔ Fish（x））",
        # LaTeX
        r"\( \forall x \, (\text{Eel}(x) \rightarrow \text{Fish}(x)) \)",
        r"$\forall x\,\left(\mathrm{Eel}(x)\implies\mathrm{Fish}(x)\right)$ - Eels are fish",
        "\\begin{align*}\n&\\forall x (\\neg Eel(x) \\lor Fish(x)) \\\\\n\\end{align*}",
        # Quantifiers and arrows
        "all x. Eel(x) -> Fish(x)",
        "FORALL x (Eel(x) IMPLIES Fish(x))",
        "For all x, if Eel(x) then Fish(x)",
        "not exists x (Eel(x) and not Fish(x))",
        "ForAll([x], Implies(Eel(x), Fish(x)))",
        "(∀x)(Eel(x) ⊃ Fish(x))",
        "∀x (Fish(x) ← Eel(x))",
        "∀x (Eel(x, True) → Fish(x, True))",
    ],
)
def test_a_formula(rule):
    assert outcome(fol([rule, FACT], GOAL), "fol") == "A"


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("### 2. Premises (FOL)", "### 3. Conclusion to evaluate"),
        ("**Step 2: Translate the premises**", "**Statement to verify:**"),
        ("## 📌 Premises", "## 🎯 Conclusion"),
        ("=== PREMISES ===", "[Conclusion]"),
        ("Premises\n--------", "Conclusion\n----------"),
        (r"\section*{Premises}", r"\textbf{Conclusion:}"),
        ("<premises>", "</premises>\n<conclusion>"),
        ("Now, the premises:", "We need to prove:"),
        ("% Premises", "∴"),
        ("**Premises:** Here they are.", "**Conclusion:** Moe is no fish."),
    ],
)
def test_headings(first, last):
    reply = f"Predicates:\nEel(x) ::: x is an eel\n{first}\n{RULE}\n{FACT}\n{last}\n¬{GOAL}"
    assert outcome(reply, "fol") == "B"


@pytest.mark.parametrize(
    "rule",
    [
        "* `Calm($x$, True) >>> Warm($x$, True)`: Calm things are warm.",
        r"$\text{Calm}(x, \text{True}) \Rightarrow \text{Warm}(x, \text{True})$",
        "Calm($x, True) &gt;&gt;&gt; Warm($x, True)",
        "Calm(?x, yes) ≫ Warm(?x, T)",
        "Calm(P, True) → Warm(P, True)",
        "If(Calm($x, True) && Calm(Yak)) >>> Then(Warm($x, True))",
        "IF Calm($x) THEN Warm($x)",
        "Warm($x) if Calm($x)",
        "∀a (Calm(a) ⇒ Warm(a))",
        "warm(Animal) :- calm(Animal).",
        "**Rule 1:** Calm($x, True)\n  >>> Warm($x, True)",
        "Calm(the_yak) >>> Warm(TheYak)",
        "Big(Yak). Warm(Yak).",
        "∀x (Calm(x) ∧ Calm(Yak) → Warm(x))",
        "Big($x) && Old($x) || Calm($x) >>> Warm($x)",
        "if Big($x) or Calm($x) then Warm($x)",
    ],
)
def test_a_rule(rule):
    assert outcome(rules(["Calm(Yak, True)", "Rules:", rule], "Warm(Yak, False)?"), "rules") == "B"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Big($x) && (Old($x) || Calm($x)) >>> Warm($x)", "C"),
        ("Calm($x) >>> Warm($x) || Big($x)", "syntax"),
        ("Warm(Yak) || Big(Yak)", "syntax"),
        ("!(Big($x) || Calm($x)) >>> Warm($x)", "syntax"),
        (" && ".join(["(Big($x) || Calm($x))"] * 5) + " >>> Warm($x)", "limit reached"),
    ],
)
def test_alternatives_stand_only_in_a_condition(rule, expected):
    assert outcome(rules(["Calm(Yak)", rule], "Warm(Yak)"), "rules") == expected


RUNNERS = "runners = EnumSort([Ida, Jo, Kit])\nplaces = EnumSort([1, 2, 3])"
PLACE = "place = Function([runners] -> [places])"
ORDER = "place(Ida) < place(Jo) < place(Kit)"
BOUNDS = "ForAll([r:runners], 1 <= place(r) <= 3)"


def race(
    declarations=f"{RUNNERS}\n{PLACE}", order=ORDER, asked="", option="is_valid({0}) ::: ({1})"
):
    """Jo comes second, which is option C."""
    options = (option.format(f"place(Jo) == {n}", letter, n) for n, letter in enumerate("ABCDE"))
    sections = ["# Declarations", declarations, "# Constraints", order, "# Options", asked]
    return outcome("\n".join([*sections, *options]), "constraints")


@pytest.mark.parametrize(
    "declarations",
    [
        f"{RUNNERS}\nplace = Function('place', runners, places)",
        f"{RUNNERS}\nplace = Function([runners], [IntSort()])\n{BOUNDS}",
        f"{RUNNERS}\nranks = IntSort()\nplace = Function([runners] -> [ranks])\n{BOUNDS}",
        f"{RUNNERS}\nplace = Function([runners] -> [EnumSort([1, 2, 3])])",
        f"{RUNNERS}\nplace = Function([runners] -> [1..3])",
        f"runners = {{Ida, Jo, Kit}}\nplaces = range(1, 4)\n{PLACE}",
        "from z3 import *\nrunners, (Ida, Jo, Kit) = EnumSort('runners', ['Ida', 'Jo', 'Kit'])\n"
        f"places = IntSort([1, 2, 3])\n{PLACE}",
    ],
)
def test_declarations(declarations):
    assert race(declarations) == "C"


@pytest.mark.parametrize(
    "order",
    [
        f"assert {ORDER}",
        "3 - place(Jo) == 1",
        "place(Ida) == 1\n|place(Jo) - place(Ida)| == 1",
        "∀r ∈ runners (place(r) == 2)",
        "∃a, b:runners. a == Jo ∧ place(a) == 2 ∧ place(b) == 1",
        "constraints = [\n    place(Ida) == 1,\n    place(Jo) == 2,\n]",
        "Abs(place(Jo) +\n    1) == 3",
        "solver.add(z3.And(place(Ida) == 1), place(Jo) == 2)",
        "place[runners.Ida] < place[runners.Jo] < place[kit]",
        "place(Ida) = 1\nImplies(place(Ida) = 1, place(Jo) = 2)",
        "And(\n  # Ida wins\n  place(Ida) < place(Jo),  # first\n  place(Jo) < place(Kit)\n)",
        "beats(a, b) = place(a) < place(b)\nbeats(Ida, Jo) and beats(Jo, Kit)",
        "beats = lambda a, b: place(a) < place(b)\nbeats(Ida, Jo) and beats(Jo, Kit)",
        'def second(r):\n    """In second place."""\n    return place(r) == 2\nsecond(Jo)',
        "for r in runners:\n    place(r) == 2",
        "And(*[place(r) == 2 for r in runners if r != Ida])",
        "sum(1 for r in runners if place(r) == 2) == 3",
        "PbEq([(place(r) == 2, 1) for r in runners], 3)",
        "ExactlyThree([r:runners], place(r) == 2)",
        "Min([r:runners], place(r)) == 2 == max(place(Jo), place(Kit))",
    ],
)
def test_constraints(order):
    assert race(order=order) == "C"


@pytest.mark.parametrize(
    "option",
    [
        "**({1})** `is_valid({0})`",
        "Option ({1}) {2}: is_valid({0})",
        "option_{1} = isValid({0})",
        "# ({1})\nprint(is_valid({0}))",
        "And(is_sat({0}), is_unsat(place(Jo) < {2})) ::: ({1}) the earliest",
        "is_max(place(Jo), {2})",
    ],
)
def test_options(option):
    assert race(option=option) == "C"


def test_the_questions_condition_may_stand_under_options():
    asked = "Question ::: If Jo beats Kit, which must be true?\nplace(Jo) < place(Kit)"
    assert race(order="place(Ida) < place(Jo)", asked=asked) == "C"
    assert race(order="place(Ida) < place(Jo)", asked="Given: place(Jo) < place(Kit)") == "C"
    assert race(asked="Question: place(Jo) < place(Kit)") == "syntax"
    assert race(asked="We also assume late(Jo) here.") == "syntax"
    assert race(asked="Question: If place(Ida) == 1, which must be true?") == "C"
    assert race(asked="We also add place(Jo) < place(Kit) here.") == "syntax"
    assert race(order="place(Ida) < place(Jo)") == "no option holds"


def test_a_named_condition_that_is_never_used_is_reported():
    assert race(order=f"{ORDER}\nlate = place(Ida) == 3") == "syntax"
