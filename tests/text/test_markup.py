import pytest

from lm_eval_tasks.text.markup import ascii_signs, single_spaced, without_latex
from lm_eval_tasks.text.run_on import is_opening, openings

LATEX = {
    r"\forall x (\neg\text{Owl}(x) \land P \lor Q \to R)": "∀ x (¬ Owl(x) ∧ P ∨ Q → R)",
    r"\(\boxed{\textbf{\text{B}}}\)": "B",
    r"\boxed{4}\boxed{2}": "4 2",
    r"\text{ada}_{1} &= 2\times 1{,}200 \tag{3}": "ada_1 = 2 * 1,200",
    r"\frac{a + 1}{2} \frac34 \dfrac3{10}": "((a + 1)/(2)) ((3)/(4)) ((3)/(10))",
    r"\frac{\frac{1}{2}}{\text{b}}": "((((1)/(2)))/(b))",
    r"2^{n + 1} \pm \sqrt{9}": r"2^(n + 1) ± \sqrt(9)",
    r"\begin{align*} a &= 1 \\ b &= 2 \end{align*}": "a = 1\nb = 2",
    r'{"answer": "\\boxed{5}"}': '{"answer": "5"}',
    r"\~swims(a\_b) & \$x": "~swims(a_b) & $x",
}


@pytest.mark.parametrize("text", LATEX)
def test_latex_becomes_its_symbols(text):
    assert single_spaced(without_latex(text)).strip() == LATEX[text]


def test_signs():
    assert ascii_signs("Ada’s 6 × 2 − 4 ÷ 2") == "Ada's 6 * 2 - 4 / 2"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("B\n------\nContext:\nBig.", [("------\nContext:", "Context", True, True)]),
        ("B\r\n------\r\n", [("------\r\n", "", True, True)]),
        ("Red.\n------\nSo B.", [("------", "", False, True)]),
        ("Problem:\nBig.", [("Problem:", "Problem", False, True)]),
        ("4\n**Question 2:** Why?", [("**Question 2:", "Question", False, False)]),
        ("4. Q: Why?\nQ: How?", [("Q:", "Q", False, False), ("Q:", "Q", False, True)]),
        ("See the FAQ: the Problem: none.\n---\n|------|", []),
    ],
)
def test_where_another_example_may_start(text, found):
    assert [(text[start:end], *rest) for start, end, *rest in openings(text)] == found


def test_a_line_that_only_opens_an_example():
    lines = ["------", "Problem:", ">>> Initial Program:", "---", "Problem: none", "Query:"]
    assert list(filter(is_opening, lines)) == lines[:3]
