import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_tasks.scorers.number.arithmetic import MAX_NESTING
from lm_eval_tasks.scorers.number.equations import read_equations
from lm_eval_tasks.scorers.number.plain import plain_text


def checks(text):
    return [equation.holds for equation in read_equations(plain_text(text))]


# Each is right with 14 in the place of @, and miscalculated with 15.
@pytest.mark.parametrize(
    "text",
    [
        "So Liam has 19 - 5 = @ pans.",
        "19-5=@",
        "19 -5 = @",
        "19 − 5 = @",
        "19 – 5 = @",
        "10 + 9 - 5 = @",
        "So Liam has -3 + 17 = @.",
        "-3 + 17 = @",
        "5 - 19 = -@",
        "9 - -5 = @",
        "9 - (-5) = @",
        "18 - (9 - 5) = @",
        "[20 - (9 - 5)] - 2 = @",
        "2 + 3 * 4 = @",
        "2 × 7 = @",
        "2 x 7 = @",
        "2(3 + 4) = @",
        "28 ÷ 2 = @",
        "1,014 - 1,000 = @.0",
        "19 minus 5 equals @",
        "@ = 19 - 5",
        "20 - 6 = @ + 0",
        "- 19 - 5 = @",
        "* 19 - 5 = @",
        "1. 19 - 5 = @",
        "2) 19 - 5 = @",
        "Step 1: 19 - 5 = @",
        "**19 - 5 = @**",
        "*19 - 5 = @*",
        "19 - 5 = **@** pans",
        "Liam (19 - 5 = @) has fewer",
        "19 - 5 = @ (Liam's pans)",
        "19 pans - 5 pans = @ pans",
        "19 - 5 = @ kilowatt-hours",
        "19 red pans - 5 red pans given to Ada = @ red pans",
        "19 bags of flour - 5 bags of flour = @ bags of flour",
        "19 (Mila's pans) - 5 (from step 2) = @",
        "Mila's 19 pans - Ada's 5 pans = @",
        "Liam's pans = Mila's pans - 5 = 19 - 5 = @",
        "After giving 5 = 19 - 5 = @",
        "18 - N = 19 - 5 = @",
        "L + 5 = 19, so L = 19 - 5 = @",
        "L = 19 - 5\nL = @",
        "L = 19 - 5\n  = @",
        "10 + 2 +\n1 + 1 = @",
        r"\( 2 \times 7 = @ \)",
        r"$2 \cdot 7 = \boxed{@}$",
        r"\frac{28}{2} = @",
        r"7 \div \frac{1}{2} = @",
        "10 1/2 + 3½ = @",
        "49 / 3 1/2 = @",
        "28 divided by 2 is equal to @",
        "2 times 7 == @",
        "2x7 = @",
        "10 plus 4 = @",
        "$$x = 9$$ $$9 + 5 = @$$",
        "x = 9 → 9 + 5 = @",
        r"2 \* 7 = @",
        r"\frac{20 + 8}{2} = @",
        r"\[ \text{Liam} = 19 \text{ pans} - 5 \text{ pans} = @ \text{ pans} \]",
        r"18 - \left(9 - 5\right) = @",
        r"L + 5 = 19 \implies L = 19 - 5 = @",
        "\\[\nL = 19 - 5\n\\]\n\\[\nL = @\n\\]",
        "\\begin{align*}\nL &= 19 - 5 \\\\\n&= @\n\\end{align*}",
        "| Liam | 19 - 5 = @ |",
    ],
)
def test_an_equation_is_read(text):
    assert checks(text.replace("@", "14")) == [True]
    assert checks(text.replace("@", "15")) == [False]


@pytest.mark.parametrize(
    "text",
    [
        "Liam = 14",
        "x - 5 + 3 = 10",
        "x -5 + 3 = 10",
        "Liam - 5 + 3 = 10",
        "Liam's pans - 5 + 3 = 10",
        r"\text{Liam}-5+3=10",
        "2x + 3 = 11",
        "x_1 + 5 = 19",
        "x_{1} + 5 = 19",
        "Person 1 + 5 = 19",
        "(x + 3) - 2 + 1 = 7",
        "n(3) + 2 = 7",
        "5 + 3 = 2x",
        "19 - 5 = 3 + x",
        "19 - 5 = 3 + (x - 1)",
        "19 - 5 = 3 * x",
        "19 - 5 = 3*x",
        "19 - 5 = 2(x + 1)",
        "19 = 5 + Liam",
        "2^3 + 1 = 9",
        "2**3 + 1 = 9",
        r"\sqrt{9} + 1 = 4",
        "|5 - 8| - 2 + 1 = 2",
        "1 234 + 5 = 1 239",
        "5 + 3 != 9",
        "5 + 3 <= 9",
        r"5 + 3 \neq 9",
        "5 + 3 => 9",
        "5 / 0 = 1",
        "5 + 6\n+ 7 + 2 = 20",
        "L = 19 - 5\nM = 31",
        "(" * (MAX_NESTING + 1) + "1 + 1" + ")" * (MAX_NESTING + 1) + " = 3",
        "9" * 5000 + " + 1 = 3",
        "9 * " * 500 + "9 = 3",
    ],
    ids=lambda text: text[:40],
)
def test_what_is_not_plain_arithmetic_is_left_unread(text):
    assert checks(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5 + 3 + 2 = 8 + 2 = 10", [True, True]),
        ("5 + 3 = 8 + 2 = 10", [True, True]),
        ("5 + 3 = 9 + 2 = 11", [False, True]),
        ("19 - 5 = 14 pans and Mia = 14 + 17 = 31", [True, True]),
        ("19 - 5 = 14 pans so Mia has 14 + 17 = 30", [True, False]),
        ("19 - 5 = 14, 14 + 17 = 31", [True, True]),
        ("19 - 5 = 14\n- 14 + 17 = 31", [True, True]),
        ("Mia = 31 (14 + 17 = 31)", [True]),
        ("10 / 3 = 3.33", [True]),
        ("10 / 3 = 3.5", [False]),
    ],
)
def test_chains_and_neighbours(text, expected):
    assert checks(text) == expected


@given(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=30), st.integers(-2, 2))
def test_any_sum_is_checked(terms, slip):
    left = " + ".join(f"{term:,}" for term in terms)
    assert checks(f"So Ada has {left} = {sum(terms) + slip} cups.") == [slip == 0]
