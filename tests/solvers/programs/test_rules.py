from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.solvers.programs import run_program
from lm_eval_tasks.solvers.programs.rules.parser import parse_rule
from lm_eval_tasks.solvers.programs.rules.tree import Atom, Rule
from lm_eval_tasks.solvers.programs.verdict import Line
from tests.solvers.programs.writing import outcome, rules


@pytest.mark.parametrize(
    "text",
    [
        "Sees(barn_owl, vole, False)",
        "!Sees(BarnOwl, Vole)",
        "~Sees(barn owl, vole, True)",
        "¬Sees(barn owl, vole)",
        "not Sees(barn owl, vole).",
        "Not(Sees(barn owl, vole, true))",
        "Not(Sees(barn owl, vole), True)",
        "Sees(barn owl, vole) = False",
    ],
)
def test_ways_to_deny(text):
    assert parse_rule(Line(1, text)) == Rule((), (Atom("sees", ("barnowl", "vole"), False),))


@pytest.mark.parametrize(
    ("statements", "query", "expected"),
    [
        (["Sees(owl, vole, True)"], "Sees(owl, vole, False)", "B"),
        (["Sees(owl, vole, True)"], "Sees(vole, owl, True)", "C"),
        (["Wet(a, False)", "Cold($x, True) >>> Wet($x, True)"], "Cold(a, False)", "C"),
        (["Big(a, True)", "Cold($x, False) >>> Wet($x, True)"], "Wet(a, True)", "C"),
        (["Big(a)", "Big($x) >>> Wet($x) && Cold($x, False)"], "Cold(a)", "B"),
        (["Big(a)", "Big(a) >>> Wet($x)"], "Wet(b)", "A"),
        (["Big(a)", "Big(something) >>> Wet(something)"], "Wet(a)", "A"),
        (["Big(x)", "Big(a)", "Big(x) >>> Wet(x)"], "Wet(a)", "C"),
        (["Notable(a)"], "Notable(a, Unknown)", "A"),
        (["Big(a)", "Wet(b)", "Wet(b, False)"], "Big(a)", "contradictory premises"),
        (["Big(a, Unknown)"], "Big(a)", "syntax"),
        (["Big($x) && Wet($x)"], "Wet(a)", "syntax"),
        (["Big(True, a)"], "Big(a)", "syntax"),
        (["Big(a) || Wet(a)"], "Big(a)", "syntax"),
        (["Big(a)"], "Big($x)", "syntax"),
        (["Big(a)"], "Big(a) && Wet(a)", "syntax"),
        ([], "Big(a)", "syntax"),
    ],
)
def test_meaning(statements, query, expected):
    assert outcome(rules(statements, query), "rules") == expected


def test_a_rule_among_the_predicates_counts():
    program = "Predicates:\nWet($x, bool)\nBig($x) >>> Wet($x)\n" + rules(["Big(a)"], "Wet(a)")
    assert outcome(program, "rules") == "A"


def test_a_contradiction_names_the_lines_that_derive_it():
    program = rules(["Big(a)", "Big(b)", "Wet(a, False)", "Big($x) >>> Wet($x)"], "Wet(a)")
    quoted = run_program(program, "rules").message.splitlines()[1:]
    assert quoted == ["line 2: Big(a)", "line 4: Wet(a, False)", "line 5: Big($x) >>> Wet($x)"]


def atoms(*names):
    name, sign = st.sampled_from(names), st.sampled_from([True, True, True, False])
    one = st.builds(Atom, st.sampled_from("pq"), st.tuples(name), sign)
    return one | st.builds(Atom, st.just("r"), st.tuples(name, name), sign)


SIDES = st.lists(atoms("a", "b", "$x", "$y"), min_size=1, max_size=2).map(tuple)
FACTS = st.builds(Rule, st.just(()), st.tuples(atoms("a", "b")))
RULES = st.builds(Rule, SIDES, SIDES)


@given(FACTS | RULES)
def test_printing_then_parsing_gives_the_tree_back(rule):
    assert parse_rule(Line(1, str(rule))) == rule


@settings(max_examples=300)
@given(st.lists(FACTS, min_size=1, max_size=3), st.lists(RULES, max_size=5), atoms("a", "b"))
def test_agrees_with_trying_every_instance(facts, implications, query):
    program = implications + facts
    mentioned = [query, *(atom for rule in program for atom in rule.body + rule.head)]
    constants = {name for atom in mentioned for name in atom.arguments} - {"$x", "$y"}

    def filled(side, names):
        return {(a.predicate, tuple(names.get(n, n) for n in a.arguments), a.sign) for a in side}

    known = set()
    for _, rule, x, y in product(range(17), program, constants, constants):  # 16 atoms in all
        if filled(rule.body, {"$x": x, "$y": y}) <= known:
            known |= filled(rule.head, {"$x": x, "$y": y})
    signs = {sign for *atom, sign in known if atom == [query.predicate, query.arguments]}
    expected = "A" if query.sign in signs else "B" if signs else "C"
    if len({atom[:2] for atom in known}) < len(known):
        expected = "contradictory premises"
    assert outcome(rules(program, query), "rules") == expected
