import ast
from fractions import Fraction
from pathlib import Path

import pytest

from lm_eval_tasks.generators.mathgap import FAMILIES, Style, generate_problem
from lm_eval_tasks.solvers import mathgap
from lm_eval_tasks.solvers.mathgap import ProblemError, read_problem, solve

ALIKE = "Ada has more cups than Ben by the same amount that Cy has more than Di."
GAP = "Cy has 9 cups. Di has 5 cups."
ASK = "How many cups does Ada have?"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (f"Ben has 7 cups. Ada has 2 more cups than Ben. {ASK}", 9),
        (f"Ben owns 2 more cups than Ada does. Ben has exactly 7 cups. {ASK}", 5),
        (f"Ben has 7 cups. Ada has 1 fewer cup than Ben. {ASK}", 6),
        (f"Ben has 7 cups. {GAP} {ALIKE} {ASK}", 11),
        (f"Ben has 7 cups. Di has 3 fewer cups than Cy. {ALIKE} {ASK}", 10),
        (
            f"Ben has 7 cups. {GAP} However many fewer cups Di has than Cy, Ada has exactly that "
            f"many fewer than Ben. {ASK}",
            3,
        ),
        (f"{GAP} How many fewer cups does Di have than Cy?", 4),
        (
            "Ada Ito starts with 1 box of chalk. Then Ben gives Ada Ito 5 boxes of chalk. Next, Cy "
            "gets 2 boxes of chalk from Ada Ito. How many boxes of chalk does Ada Ito have in the "
            "end?",
            4,
        ),
        (
            "Ada has 1 small bus. Ben has 3 small vans. Ben has 9 small cats. How many small "
            "vehicles do these people have in total?",
            4,
        ),
        (
            f"Ben has 2 cups. Di has 1 cup. {ALIKE} Ada has more cups than Di by the same amount "
            "that Eva has more than Cy. Eva has 7 cups. How many cups does Cy have?",
            Fraction(7, 2),
        ),
    ],
)
def test_problems_with_known_answers(text, answer):
    assert solve(read_problem(text)).answer == answer


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Ada has 3 cups.", "question"),
        (f"Ada has some cups. {ASK}", "cannot read"),
        (f"Ben has 3 cups. Ada has 2 less cups than Ben. {ASK}", "cannot read"),
        (f"Ada has 1 cups. {ASK}", "singular"),
        (f"Ada has 2 cup. {ASK}", "plural"),
        (f"Ada has 2 more cups than Ada. {ASK}", "twice"),
        (f"Ada has 2 more cups than Ben. {ASK}", "open"),
        (f"Ada has 2 red cups. {ASK}", "open"),
        (f"Ada has 2 cups. Ada has 3 cups. {ASK}", "contradicts"),
        (f"Ben has 2 cups. Ada has 3 fewer cups than Ben. {ASK}", "negative"),
        (f"Ben has 7 cups. Cy has 5 cups. Di has 9 cups. {ALIKE} {ASK}", "direction"),
        ("Cy has 5 cups. Di has 5 cups. How many more cups does Cy have than Di?", "direction"),
        (f"Ada starts with 5 cups. Then Ada gives Ben 2 cups. {ASK}", "say when"),
        (f"Ada has 5 cups. Then Ada gives Ben 2 cups. {ASK[:-1]} in the end?", "say when"),
        (
            "Ada starts with 5 cups. Then Ada gives Ben 6 cups. Then Cy gives Ada 9 cups. "
            f"{ASK[:-1]} in the end?",
            "negative",
        ),
        (
            "Ada has 2 vans. Ben has 3 cats. How many vehicles do these people have in total?",
            "whether Ben",
        ),
    ],
)
def test_a_faulty_problem_is_refused(text, reason):
    with pytest.raises(ProblemError, match=reason):
        solve(read_problem(text))


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"partwhole"}))
def test_needed_sentences_are_those_whose_removal_opens_the_answer(family):
    for index in range(10):
        text = generate_problem(family, 3, index=index, style=Style(distractors=4))["problem"]
        problem = read_problem(text)
        solution = solve(problem)
        for place in range(len(problem.sentences)):
            kept = tuple(r for r in problem.relations if r.sentence != place)
            rest = mathgap.WordProblem(problem.sentences, kept, problem.asked, problem.positive)
            if place in solution.needed:
                with pytest.raises(ProblemError, match="open"):
                    solve(rest)
            else:
                assert solve(rest).answer == solution.answer


def test_the_solver_imports_nothing_from_the_generator():
    imported = {
        name
        for path in Path(mathgap.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", ""), *(alias.name for alias in node.names)]
    }
    assert "lm_eval_tasks.errors" in imported
    assert not [name for name in imported if "generators" in name]
