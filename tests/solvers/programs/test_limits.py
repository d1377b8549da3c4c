import pytest
import z3

from lm_eval_tasks.solvers.programs import extract_program, limits, run_program
from tests.solvers.programs.writing import constraints, fol, outcome, rules
from tests.support.hostile import steps_taken

TEN = ["s = EnumSort([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])", "f = Function([s] -> [s])"]
VARIABLES = "abcdefghi"
ENDLESS = ["∀x ∃y Less(x, y)", "∀x ¬Less(x, x)", "∀x ∀y ∀z (Less(x, y) ∧ Less(y, z) → Less(x, z))"]
BILLION = ", ".join(f"${name}" for name in VARIABLES)
FACTS = [f"P(c{n})" for n in range(10)]

JUNK = {
    "import": "__import__('os').system('exit 1')",
    "power": "f(1) == 9**9**9",
    "brackets": "(" * 100_000 + "f(1)" + ")" * 100_000,
    "10,000 brackets": "(" * 10_000 + "f(1)" + ")" * 10_000,
    "open brackets": "f(\n" * 5_000,
    "negations": "¬" * 4_000 + "f(1) == 1",
    "calls": "f(" * 1_500 + "1" + ")" * 1_500 + " == 1 >",
    "5 MB line": "f(1) " * 1_000_000,
    "5 MB of lines": "f(1)\n" * 1_000_000,
    "long program": "f(1, 2, 3, 4, 5, 6, 7, 8, 9)\n" * 10_000,
    "headings": "Premises:\nFacts:\n# Declarations\nf(\n" * 1_000,
    "spaces": "\n".join(["a" + " " * 4_900 + "(x)%"] * 50) + "\nf(1) %",
    "markup": "\n".join(["* #" * 1_600, "*" * 4_900, "$" * 4_900, "- `" * 1_600] * 20) + "\nf(%",
    "unicode": "f(\ud800\x00\u202e²٣) == \U0001f993",
}


@pytest.mark.parametrize("language", ["fol", "rules", "constraints"])
@pytest.mark.parametrize("name", JUNK)
def test_junk_ends_with_a_short_reason(name, language):
    reply = {
        "fol": fol([JUNK[name]], "P(a) P"),
        "rules": rules([JUNK[name]], "P(a) P"),
        "constraints": constraints(TEN, [JUNK[name], "f(1) =="]),
    }[language]
    verdict = run_program(reply, language)
    assert verdict.reason in ("syntax", "limit reached")
    assert len(verdict.message.encode()) < 2_000
    program = extract_program(reply, language)
    assert len(program) <= limits.MAX_PROGRAM
    assert run_program(program, language) == verdict


def nested(template, inner, levels):
    for level in range(levels):
        inner = template.format(inner, n=level)
    return inner


TOO_MUCH = {
    "infinite models": ("fol", fol(ENDLESS, "Less(a, b)")),
    "deep formula": ("fol", fol(["¬" * 101 + "P(a)"], "P(a)")),
    "deep term": ("fol", fol([nested("f({})", "a", 1_500)], "P(a)")),
    "billion heads": ("rules", rules([*FACTS, f"P(c0) >>> Q({BILLION})"], "P(c0)")),
    "billion matches": (
        "rules",
        rules([*FACTS, " && ".join(f"P(${v})" for v in VARIABLES) + " >>> Q(c0)"], "P(c0)"),
    ),
    **{
        name: ("constraints", constraints(TEN, [statement]))
        for name, statement in {
            "billion binders": f"ForAll([{', '.join(f'{v}:s' for v in VARIABLES)}], f(a) > b)",
            "nested binders": nested("ForAll([v{n}:s], {})", "f(v0) > 0", 9),
            "nested functions": nested("f({})", "1", 40) + " == 1",
            "nested Abs": nested("Abs({})", "f(1)", 60) + " == 1",
            "huge number": "f(1) == " + "9" * 4_500,
            "huge product": "f(1) == " + " * ".join(["999999999"] * 400),
            "billion unknowns": f"g = Function([{', '.join('s' * 9)}] -> [bool])",
        }.items()
    },
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_work_is_a_limit(name):
    language, program = TOO_MUCH[name]
    assert outcome(program, language) == "limit reached"


@pytest.mark.parametrize(
    ("limit", "value"), [("constraints.solver.CONSTRAINTS_WORK", 10**5), ("smt.MAX_CONFLICTS", 100)]
)
def test_a_hard_search_stops_at_its_budget(monkeypatch, limit, value):
    monkeypatch.setattr(f"lm_eval_tasks.solvers.programs.{limit}", value)
    pigeons = constraints(TEN, ["Distinct([v:s], f(v))", "ForAll([v:s], f(v) > 0)"])
    assert outcome(pigeons, "constraints") == "limit reached"


@pytest.mark.parametrize(
    ("message", "raised"), [(b"out of memory", MemoryError), (b"parser error", z3.Z3Exception)]
)
def test_a_failure_of_z3_is_not_blamed_on_the_program(monkeypatch, message, raised):
    def fail(*_):
        raise z3.Z3Exception(message)

    monkeypatch.setattr(z3.Solver, "from_string", fail)
    with pytest.raises(raised):
        run_program(fol(["P(a)"], "P(a)"), "fol")


def test_programs_just_inside_the_limits_are_solved():
    assert outcome(fol([nested("¬(Q(a) ∧ {})", "P(a)", 48)], "R(a)"), "fol") == "C"
    assert outcome(fol(["(" * 2_000 + "P(a)" + ")" * 2_000], "P(a)"), "fol") == "A"
    assert outcome(fol(["↔".join("P" * 2_001)], "P ∨ Q(a)"), "fol") == "A"
    deep = nested("And({})", "ForAll([v:s], f(v) == 1)", 95)
    assert set(outcome(constraints(TEN, [deep]), "constraints").values()) == {1}


def test_a_program_that_is_cut_short_gets_no_verdict():
    program = "Conclusion:\nP(a)\nPremises:\n" + "P(a)\n" * limits.MAX_PROGRAM
    assert outcome(extract_program(program, "fol"), "fol") == "limit reached"


SHAPES = {
    "statements": "- `P{0}(a)`\n",
    "sections": "Premises:\nFacts:\n# Constraints\nP{0}(a)\nSome owl{0} flies.\n",
    "drafts": "Premises:\nFacts:\n# Declarations\nP{0}(a)\nQuery:\n# Options\nQ{0}(a)\n",
    "captions": "Owl{0} flies.\nFlies(owl{0}) : it does\n",
    "fences": "```\nP{0}(a)\n```\n------\n",
}


@pytest.mark.parametrize("language", ["fol", "constraints"])
@pytest.mark.parametrize("shape", SHAPES)
def test_finding_the_program_takes_linear_work(shape, language):
    def steps(count):
        reply = "Premises:\n# Constraints\n" + "".join(map(SHAPES[shape].format, range(count)))
        return steps_taken(lambda text: extract_program(text, language), reply)

    assert steps(200) < 4.4 * steps(50)
