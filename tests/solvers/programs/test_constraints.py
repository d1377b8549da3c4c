import operator
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.solvers.programs import run_program
from lm_eval_tasks.solvers.programs.constraints.parser import parse_statement
from lm_eval_tasks.solvers.programs.constraints.tree import Binders, Call, Chain, Name, Number
from lm_eval_tasks.solvers.programs.verdict import Line
from tests.solvers.programs.writing import constraints, outcome

CHOIR = [
    "altos = EnumSort([Ada, Esme])",
    "singers = EnumSort([Bruno, Ada, Esme])",
    "seats = EnumSort([1, 2, 3])",
    'hours = EnumSort([9:00AM, "high noon", 1_P.M.])',
    "halves = EnumSort([1, 1.5, 2])",
    "seat = Function([singers] -> [seats])",
    "hour = Function([singers] -> [hours])",
    "sitter = Function([seats] -> [singers])",
    "lead = Function([] -> [altos])",
    "length = Function([] -> [halves])",
    "loud = Function([singers] -> [bool])",
]
SETTLED = [
    "And(seat(Ada) == 1, seat(Bruno) == 2, seat(Esme) == 3)",
    'And(hour(Ada) == 9:00AM, hour(Bruno) == "high noon", hour(Esme) == 1_P.M.)',
    "ForAll([s:singers], sitter(seat(s)) == s)",
    "ForAll([s:singers], loud(s) == (s != Bruno))",
    "lead == Esme and length == 1.5",
]


def judge(expression):
    """A if it is true of the choir, and B if it is false."""
    options = [f"is_valid({expression})", f"is_unsat({expression})", *["is_sat(False)"] * 3]
    return outcome(constraints(CHOIR, SETTLED, options), "constraints")


@pytest.mark.parametrize(
    "expression",
    [
        "seat(Ada) < seat(Bruno) < seat(Esme)",
        "seat(Ada) == 1 & seat(Bruno) == 1 | seat(Esme) == 3",
        "loud(Bruno) => loud(Bruno) -> loud(Bruno)",
        "not seat(Ada) == 2 Or loud(Bruno)",
        "Iff(loud(Ada), Xor(loud(Bruno), loud(Esme)))",
        "IfThenElse(loud(Bruno), 1, 2) == (2 if loud(Ada) else 1)",
        "(seat(Ada) - 2) % 3 == 5 mod 3",
        "1 + 2 * seat(Bruno) == 5 and -seat(Ada) == -1",
        "seat(Ada) in [1, 3] and seat(Bruno) not in [1, 3]",
        "sitter(1) in altos and sitter(2) not in altos",
        "Sum([s:singers], seat(s)) == Sum([1, 2, 3]) == Sum(3, 3)",
        "loud(Ada) + loud(Esme) == Count([s:singers], loud(s))",
        "Distinct(seat(Ada), seat(Bruno)) and Distinct([s:singers], hour(s))",
        "ForAll([a:altos], loud(a))",
        "lead == sitter(3) and seat(lead) == 3 and lead != Bruno",
        "hour(Ada) < hour(Bruno) and hour(Ada) + 1 == hour(Bruno)",
        "Abs(hour(Ada) - hour(Esme)) == 2 and hour(Esme) > 9:00AM",
        "1 < length < 2",
        "ForAll([n:seats], sitter(n) != sitter(n + 1))",
        "Not(Exists([n:seats], And(sitter(n) == Esme, sitter(n + 1) == Ada)))",
        "Not(loud(sitter(seat(Esme) + 1)))",
        "hour(Esme) + 1 != hour(Ada)",
    ],
)
def test_true_of_the_choir(expression):
    assert (judge(expression), judge(f"Not({expression})")) == ("A", "B")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("seat(Chiara) == 1", "undeclared name"),
        ("row(Ada) == 1", "undeclared name"),
        ("ForAll([t:tenors], loud(t))", "undeclared name"),
        ("Or(True, loud(s))", "undeclared name"),
        ("seat(Ada, Bruno) == 1", "sort mismatch"),
        ("seat(1) == 1", "sort mismatch"),
        ("sitter(4) == Ada", "sort mismatch"),
        ("hour(Ada) == 1", "sort mismatch"),
        ("hour(Ada) == Ada", "sort mismatch"),
        ("hour(Ada) + hour(Esme) == 2", "sort mismatch"),
        ("length + 1 == 2", "sort mismatch"),
        ("seat(Ada)", "sort mismatch"),
        ("Count([s:singers], seat(s)) == 3", "sort mismatch"),
        ("seat(Ada) * seat(Esme) == 3", "sort mismatch"),
        ("seat(Ada) % 0 == 1", "sort mismatch"),
        ("ForAll([n:int], n > 0)", "sort mismatch"),
        ("seat(Ada) === 1", "syntax"),
        ("ForAll(loud(Ada))", "syntax"),
        ("Distinct([s:singers], seat(s), 1)", "syntax"),
    ],
)
def test_faults(expression, reason):
    assert judge(expression) == reason


DIE = ["faces = EnumSort([1, 2, 3, 4, 5])", "roll = Function([] -> [faces])"]
LISTS = ["roll == 1", "roll == 1, roll == 2, roll == 3", "roll == 1, roll == 2", "", "roll > 2"]


def each(query):
    return [query.format(f"roll == {face}") for face in range(1, 6)]


@pytest.mark.parametrize(
    ("statement", "options", "expected"),
    [
        ("roll > 4", each("is_sat({})"), "E"),
        ("roll != 2", each("is_unsat({})"), "B"),
        ("roll != 4", each("is_exception(is_sat({}))"), "D"),
        ("roll < 2", each("is_valid({})"), "A"),
        ("roll < 3", [f"is_accurate_list([{items}])" for items in LISTS], "C"),
        ("roll < 3", each("is_sat({})"), "several options hold"),
        ("roll < 3", each("is_valid({})"), "no option holds"),
        ("roll > 5", each("is_valid({})"), "contradictory premises"),
        ("roll < 2", each("is_valid({})")[:4], "syntax"),
        ("roll < 2", each("is_max({})"), "syntax"),
        ("roll < 2", each("is_exception({})"), "syntax"),
        ("roll < 2", [f"is_sat(roll == {n + 1}) ::: ({'BACDE'[n]})" for n in range(5)], "syntax"),
        ("roll < 2", [f"({'ABCDE'[n]}) is_sat(roll == {n + 1})" for n in range(5)], "A"),
        ("roll < 2", [], {"roll()": 1}),
        ("roll < 3", [], "several solutions"),
        ("roll < 1", [], "no solution"),
    ],
)
def test_queries(statement, options, expected):
    assert outcome(constraints(DIE, [statement], options), "constraints") == expected


def test_a_constraint_among_the_declarations_counts():
    assert outcome(constraints([*DIE, "roll > 4"], [], each("is_sat({})")), "constraints") == "E"


def test_int_sort_members_take_the_numbers_that_the_constraints_give():
    days = ["days = IntSort([Mon, Wed, Fri])", "off = Function([] -> [days])"]
    numbered = ["And(Mon == 1, Wed == 3)", "Fri == 5", "off == Mon + 2"]
    assert outcome(constraints(days, numbered), "constraints") == {"off()": 3}
    assert outcome(constraints(days, ["off > Wed"]), "constraints") == {"off()": "Fri"}
    assert outcome(constraints(days, ["off == 3"]), "constraints") == "sort mismatch"


@pytest.mark.parametrize("line", ["faces = EnumSort([1])", "s = EnumSort([a, a])", "s = 3"])
def test_faulty_declarations(line):
    assert outcome(constraints([*DIE, line]), "constraints") == "syntax"


def test_messages_say_what_to_repair():
    def message(*statements):
        return run_program(constraints(DIE, statements), "constraints").message

    assert message("rol() == 1").endswith("Did you mean `roll`?\nline 5: rol() == 1")
    assert message("roll > 3", "roll != 1", "roll < 3").endswith("5: roll > 3\nline 7: roll < 3")
    assert message("roll > 3").endswith(("roll() can be 4 or 5.", "roll() can be 5 or 4."))


@pytest.mark.parametrize("text", [*CHOIR, "d = IntSort([-1, a])", "f = Function([a + b] -> c)"])
def test_printing_then_parsing_gives_the_declaration_back(text):
    declaration = parse_statement(Line(1, text))
    assert parse_statement(Line(1, str(declaration))) == declaration


SMALL = [
    "abc = EnumSort([a, b, c])",
    "cb = EnumSort([c, b])",
    "digits = EnumSort([0, 1, 3])",
    "f = Function([abc] -> [digits])",
    "g = Function([] -> [cb])",
    "p = Function([digits] -> [bool])",
]
SIGNS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge,
    "+": operator.add, "-": operator.sub, "%": operator.mod,
}  # fmt: skip
CALLS = {
    "And": lambda a, b: a and b, "Or": lambda a, b: a or b, "Not": operator.not_,
    "Implies": operator.le, "Xor": operator.ne, "Iff": operator.eq, "Abs": abs,
    "If": lambda condition, a, b: a if condition else b,
    "ForAll": all, "Exists": any, "Count": sum, "Sum": sum,
    "Distinct": lambda values: len(set(values)) == len(values),
}  # fmt: skip


@st.composite
def expressions(draw, kind, depth=3, bound=False):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    def sub(*kinds):
        return tuple(draw(expressions(kind, max(depth - 1, 0), bound)) for kind in kinds)

    def fold(name, kind):
        return Call(name, (Binders((("v", pick("abc", "cb")),)), draw(expressions(kind, 1, True))))

    if kind == "name":
        return pick(*[Name("v")] * 3 * bound, Name("a"), Name("c"), Call("g", ()))
    leaves = {
        "int": [lambda: Call("f", sub("name")), lambda: Number(pick(-1, 0, 1, 2, 3))],
        "bool": [
            lambda: Chain(sub("int", "int"), (pick("==", "!=", "<", ">="),)),
            lambda: Call("p", (Chain((Call("f", sub("name")), Number(pick(0, 1))), ("+",)),)),
            lambda: Chain(sub("name", "name"), (pick("==", "!="),)),
        ],
    }
    branches = {
        "int": [
            lambda: Chain(sub("int", "int", "int"), (pick("+", "-"), pick("+", "-"))),
            lambda: Chain((*sub("int"), Number(pick(2, 3))), ("%",)),
            lambda: Call("Abs", sub("int")),
            lambda: Call("If", sub("bool", "int", "int")),
            lambda: fold(*pick(("Count", "bool"), ("Sum", "int"))),
        ],
        "bool": [
            lambda: Call(pick("And", "Or", "Implies", "Xor", "Iff"), sub("bool", "bool")),
            lambda: Call("Not", sub("bool")),
            lambda: Chain(sub("int", "int", "int"), (pick("<", "=="), pick(">=", "!="))),
            lambda: fold(*pick(("ForAll", "bool"), ("Exists", "bool"), ("Distinct", "int"))),
        ],
    }
    return pick(*leaves[kind], *(branches[kind] if depth else []))()


def evaluate(expression, world, v=None):
    match expression:
        case Number(value):
            return value
        case Name(name):
            return v if name == "v" else name
        case Call(name, (Binders(((_, sort),)), body)):
            return CALLS[name]([evaluate(body, world, member) for member in sort])
        case Call(name, arguments):
            values = [evaluate(argument, world, v) for argument in arguments]
            if name in CALLS:
                return CALLS[name](*values)
            return world.get(f"{name}({''.join(map(str, values))})", False)
    values = [evaluate(operand, world, v) for operand in expression.operands]
    if expression.operators[0] not in "+-%":
        pairs = zip(expression.operators, pairwise(values), strict=True)
        return all(SIGNS[sign](*pair) for sign, pair in pairs)
    for sign in expression.operators:
        values[:2] = [SIGNS[sign](*values[:2])]
    return values[0]


CELLS = ["f(a)", "f(b)", "f(c)", "g()", "p(0)", "p(1)", "p(3)"]
WORLDS = [
    dict(zip(CELLS, values, strict=True))
    for values in product(*[(0, 1, 3)] * 3, "cb", *[(False, True)] * 3)
]
CONDITIONS = expressions("bool")


@given(CONDITIONS)
def test_printing_then_parsing_gives_the_tree_back(expression):
    assert parse_statement(Line(1, str(expression))) == expression


@settings(max_examples=120)
@given(st.lists(CONDITIONS, max_size=2), CONDITIONS)
def test_options_agree_with_every_assignment(statements, asked):
    worlds = [world for world in WORLDS if all(evaluate(s, world) for s in statements)]
    seen = {evaluate(asked, world) for world in worlds}
    options = [f"is_valid({asked})", f"is_unsat({asked})"]
    options += [f"is_accurate_list([{asked}, Not({asked})])", "is_sat(False)", "is_unsat(True)"]
    expected = ["contradictory premises", "A", "B", "C"][(True in seen) + 2 * (False in seen)]
    assert outcome(constraints(SMALL, statements, options), "constraints") == expected


@given(CONDITIONS, st.sampled_from(WORLDS), st.sampled_from(CELLS))
def test_solutions_agree_with_every_assignment(statement, world, loose):
    pinned = {cell: value for cell, value in world.items() if cell != loose}
    worlds = [w for w in WORLDS if pinned.items() <= w.items() and evaluate(statement, w)]
    statements = [statement, *(f"{cell} == {value}" for cell, value in pinned.items())]
    expected = worlds[0] if len(worlds) == 1 else "several solutions" if worlds else "no solution"
    assert outcome(constraints(SMALL, statements), "constraints") == expected
