import random
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.benchmarks.mathgap.prompts import EQUATIONS_PROGRAM
from lm_eval_tasks.generators.mathgap import FAMILIES, Style, generate_problem
from lm_eval_tasks.solvers.equations import extract_equations, run_equations
from lm_eval_tasks.solvers.equations.examples import EXAMPLES
from lm_eval_tasks.solvers.programs import read_program, solve_program
from tests.support.equations import gold_equations
from tests.support.hostile import HOSTILE, steps_taken


def program(equations, query="ben"):
    return f"Equations:\n{equations}\nQuery:\n{query}"


def solved(reply):
    """The answer, which the extracted program must give as well, or the reason."""
    verdict = run_equations(reply)
    assert run_equations(extract_equations(reply)).answer == verdict.answer
    assert verdict.message
    return verdict.answer or verdict.reason


PLAIN = program("ada = 5\nben = ada + 3")


@pytest.mark.parametrize("family", FAMILIES)
def test_gold_programs_solve_every_family(family):
    for level in FAMILIES[family].levels:
        for index in range(10):
            problem = generate_problem(family, level, seed=3, index=index)
            assert run_equations(gold_equations(problem)).answer == str(problem["answer"])


@pytest.mark.parametrize("family", ["comparison", "transfer", "partwhole"])
def test_the_longest_problems_are_within_the_limits_in_any_order(family):
    numbers = (2, 10**9)
    problem = generate_problem(family, 1000, style=Style(numbers=numbers))
    _, *lines, _, query = gold_equations(problem, numbers).split("\n")
    random.Random(0).shuffle(lines)
    assert run_equations(program("\n".join(lines), query)).answer == str(problem["answer"])


@pytest.mark.parametrize(
    "equations",
    [
        "ada == 5\nben := ada + 3",
        "ben - ada = 3\n5 = ada",
        "ben + ada = 13\nben - ada = 3",
        "- **ada** = 5\n- **ben** = **ada** + 3",
        "1. `ada = 5` - Ada has 5 cups\n2. `ben = ada + 3` (Ben has 3 more)",
        "1. **Ada has 5 cups:** $ada = 5$\n2. So \\( ben = ada + 3 \\).",
        "\\[\n\\begin{aligned}\n\\text{Ada} &= \\frac{10}{2} \\\\\n"
        "\\text{Ben} &= \\text{Ada} \\times 2 - 2\n\\end{aligned}\n\\]",
        "$$a_{1} = 4$$\n$$ben = 2 \\cdot a_1$$",
        "ada = 2 × 5 ÷ 2\nben = ada − (−3)",
        "ada = 2 x 2\nben = 2ada",
        "ada = 1\nben = 2(ada + 3)",
        "ada = 2 + 3 = 5\nben = ada + 3 = 5 + 3 = 8",
        "Ada's red cups = 5\nBen = ada_red_cups + 3",
        "cups(Ada) = 5\nben = cups[Ada] + 3",
        "Ada (at first) = 5\nAda = 1\nben = 3 + Ada (at first)",
        "a = 5\nA = 1\na' = 2\nben = a + A + a'",
        "ada = 5 cups\nben = ada + 3 red cups",
        "ada = 5 (given)\nben = ada + 3 (Ben has 3 more)",
        "ada = 5 # given\nben = ada + 3 // Ben has more",
        "Ada has 5 cups ::: ada = 5\nBen has 3 more than Ada: ben = ada + 3",
        "Ada has 5 cups.\nada = 5\nBen has 3 more cups than Ada.\nben = ada + 3",
        "Let ada = 5, ben = ada + 3.",
        "ada = 5; ben = ada + 3 => ben = 8",
        "ada = 5\nben = ada\n  + 1\n  + 2",
        "ada = 5\nben = (\n  ada +\n  3\n)",
        "ada = 5\nben = ada + 3\n= 8",
        "ada = 1,000\nben = 0.8% of ada",
        "ada = $5\nben = ada + $3",
        "ada = 13\nben = |5 - ada|",
        "ben = max(1, abs(-2), sum(1, 1)) ** 3",
        "ben = ?\nada = 5\nben equals ada plus 3",
        "ben = boxes * each\nboxes = each + 2\neach = 2",
        "24 / ben = each\neach = 3",
        "ben = 5\nben = ben + 4\nben -= 2 - 1",
        "ben = 2 * ben - 8",
        "ada = 5 (1)\nben = ada + 3 (2)",
        *(f"ada = 5 {dash}(1)\nben = ada + 3 {dash}(2)" for dash in ("--", "--- ", "------ ")),
        "ada = 5 [1]\ncy = 3\nben = cy + ada [2]",
        "ada = 5 \\quad (3)\nben = ada + 3 \\tag{4}",
        "ada = 5 ①\nben = ada + 3 ②",
        "(a) ada = 5\n(b) ben = ada + 3",
        "ada (1) = 8\nben = ada (1)",
        "ben = 2(4)",
        "ben = 2⁴ / 2",
        "ben = 14\nben -= 6\nada += 6",
        "ben = 14\nben = ben - 6\nada = ada + 6\ncy *= 2",
        "ada = 5\nben = ada + 3\nada = ada * 2",
    ],
)
def test_notations(equations):
    assert solved(program(equations)) == "8"


@pytest.mark.parametrize(
    "query",
    [
        "Ben",
        "ben = ?",
        "? = ada + 3",
        "ben?",
        "- `ben`",
        "\\[ \\boxed{ben} \\]",
        "Find ben.",
        "print(ben)",
        "2 * ben - ada - 3",
        "asked = ada + 3",
        "asked = ada + 3\nasked",
        "ben = 8",
        "How many cups does Ben have?\nben",
        "ben (Ben's cups)",
        "ben\n\nAnswer: 9",
        "ben\n9",
        "ben\n\nben = 5 + 3 = 9",
        "ben\nThis gives the number of cups.\nada",
    ],
)
def test_queries(query):
    assert solved(program("ada = 5\nben = ada + 3", query)) == "8"


EXAMPLE = next(iter(EXAMPLES.values()))
WRONG = program("ben = 1")


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure, with x = 1 in mind:\n```text\n{PLAIN}\n```\nSo ben = 9.",
        "### **Equations**\n```\nada = 5\nben = ada + 3\n```\n---\n**Query:** `ben`",
        "ada = 5\nben = ada + 3\nQuery: ben",
        "Here it is.\nada = 5\nben = ada + 3\nben = ?",
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        f"{WRONG}\nThat is wrong.\n>>> Corrected Program:\n{PLAIN}",
        f"{PLAIN}\n------\nProblem:\nBen has 1 cup.\n###\n{WRONG}",
        f"{PLAIN}\n\nExplanation:\n- **Equations:** one for each fact\n- **Query:** what Ben has",
        f"{PLAIN}\nIt follows this example:\n{EXAMPLE}",
        f"{EQUATIONS_PROGRAM}\n{PLAIN}",
    ],
)
def test_the_program_is_found(reply):
    assert solved(reply) == "8"


@pytest.mark.parametrize("reply", ["", "Ben has 8 cups.", EQUATIONS_PROGRAM, *EXAMPLES.values()])
def test_no_program_of_the_models_own(reply):
    assert extract_equations(reply) == ""
    assert solved(reply) == ("repeated example" if "Query:" in reply else "syntax")


def test_the_examples_are_right():
    programs = [replace(read_program(text, "equations"), fault=None) for text in EXAMPLES.values()]
    assert [solve_program(program).answer for program in programs] == ["1", "12", "35"]


def test_a_program_that_is_cut_off_is_not_replaced_by_an_earlier_one():
    for end in range(len("Equations:"), len(PLAIN)):
        assert solved(f"{WRONG}\nOr rather:\n{PLAIN[:end]}") in ("syntax", "not determined")


def test_half_a_query_is_not_solved():
    whole = f"{WRONG}\nOr rather:\n" + program("ada = 5\nben = 8", "ben - ada ::: The gap.")
    start = whole.rindex("Equations:") + len("Equations:")
    answers = {run_equations(whole[:end], cut_off=True).answer for end in range(start, len(whole))}
    assert answers == {None, "3"}


@pytest.mark.parametrize(
    "line",
    [
        "ben > ada",
        "ben >= 0",
        "ben != 3",
        "ben + 3",
        "ben: 8",
        "ben = (ada + 3",
        "ben = 17 // 2",
        "ada = 2\nben = 17 // ada",
        "| Left | Right |\n|---|---|\n| ben | = 17 |",
        "ben = 17 % 9",
        "ben = 2 1/2",
        "ben = 2,5",
        "ben = ada + 3 (2)",
        "ben = ada + 3 (1b)",
        "ben = ada + 3 (b)",
        "cy = 2(1)\nben = ada + 3(2)",
        "cy = 2 - (1)\nben = ada + 3 - (2)",
        "(2)ben = ada + 3",
        "- ada + ben = 3",
        "ben += 6\nben = 10",
        "ben = 3 more cups than ada",
        "ben = 2 dozen eggs",
        "boxes = 2\nben = 4 boxes",
        "Ben has 3 more ::: than Ada",
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(line):
    reply = program(f"ada = 5\n{line}", "ada")
    assert solved(reply) == "syntax"
    assert "\nline " in run_equations(reply).message


@pytest.mark.parametrize(
    ("reply", "reason", "quoted"),
    [
        (program("ada = 5\ncy = 1\nben = ada\nben = 6"), "contradictory", [2, 4, 5]),
        (program("ben = 3 + 4 = 8"), "contradictory", [2]),
        (program("ben = ben + 3"), "not determined", [2, 4]),
        (program("ada = 0\nben = 1 / ada"), "contradictory", [2, 3]),
        (program("0 / ben = 3"), "contradictory", [2]),
        (program("ada = 5\nben = adda + 3"), "not determined", [3, 5]),
        (program("Ada has 5 cups.\nben = ada + 3"), "not determined", [2, 3, 5]),
        (program("ada = 5"), "not determined", [4]),
        (program("ben * ben = 9"), "not determined", [2, 4]),
        (program("ben = 2^0.5"), "not determined", [2, 4]),
        (program("ada = 5\nben = 8", "ada\n\nben"), "syntax", [5, 6]),
        (program("ben = 8", "8"), "syntax", [4]),
        (program("ben = " + "(" * 40 + "8" + ")" * 40), "limit reached", [2]),
        (program("ben = " + "9" * 41), "limit reached", [2]),
        (program("ben = 9^9^9"), "limit reached", []),
        (program("ben = 9" + "\nben = ben * ben" * 9), "limit reached", []),
        (program("ben = 1" + " + 1" * 20_000), "limit reached", []),
        ("\n" * 1_000_001, "limit reached", []),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)
def test_reasons_quote_the_lines_at_fault(reply, reason, quoted):
    assert solved(reply) == reason
    _, *lines = run_equations(reply).message.split("\n")
    assert [int(line.split()[1].rstrip(":")) for line in lines] == quoted


@pytest.mark.parametrize("label", ["{} ", "{} - "])
def test_bare_numbers_that_count_the_lines_are_no_factors(label):
    lines = [label.format(n) + line for n, line in enumerate(["ada = 5", "ben = ada + 3"], 1)]
    assert solved(program("\n".join(lines))) == "syntax"


def test_words_that_were_passed_over_are_listed():
    assert "comments: 2" in run_equations(program("Ada has 5 cups.\nben = 8")).message


def test_the_work_is_bounded(monkeypatch):
    monkeypatch.setattr("lm_eval_tasks.solvers.equations.system.MAX_STEPS", 1000)
    chain = "\n".join(f"a{n} = a{n + 1} * a{n + 1}" for n in range(50))
    assert solved(program(f"{chain}\na50 = 1", "a0")) == "limit reached"


@given(st.randoms(use_true_random=False))
def test_random_systems_give_the_planted_value(draws):
    values = [Fraction(draws.randint(-30, 30), draws.randint(1, 4)) for _ in range(5)]
    lines = []
    for row in range(5):
        # A dominant diagonal makes the solution unique.
        times = [20 if column == row else draws.randint(-4, 4) for column in range(5)]
        total = sum(a * b for a, b in zip(times, values, strict=True))
        lines.append(" + ".join(f"{a} * v{n}" for n, a in enumerate(times)) + f" = {total}")
    draws.shuffle(lines)
    assert solved(program("\n".join(lines), "v0 - v3")) == str(values[0] - values[3])


PIECES = [
    *"ab5 0=+-*/^()[]{}|?.,;:`$#%'\\_\n\n",
    *("Equations:", "Query:", "\nQuery:\n", ":::", "```", "**", "a = 5", " = ", "Ada has a cup"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_any_text_gets_a_verdict_or_a_reason(pieces, headed):
    assert solved(program("".join(pieces), "a") if headed else "".join(pieces))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_replies_take_linear_work(name):
    short, long = (program("a = " + HOSTILE[name](length)) for length in (1000, 4000))
    assert steps_taken(run_equations, long) < 6 * steps_taken(run_equations, short)


def test_a_dash_after_a_heading_is_not_taken_for_a_sign():
    assert run_equations("Equations: - ada = 5\nben = ada + 3\nQuery:\nben").reason == "syntax"
