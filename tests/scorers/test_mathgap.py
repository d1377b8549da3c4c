import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap import FAMILIES, generate_problem
from lm_eval_tasks.rewards import compute_score
from lm_eval_tasks.scorers.grades import Share
from lm_eval_tasks.scorers.mathgap import ERRORS, MAX_ANALYSED_LENGTH, grade_number, metrics
from lm_eval_tasks.scorers.replies import Reply

PROBLEM = {
    "problem": "Mila has 19 pans. Mila has 5 more pans than Liam. Mia has 17 more pans than Liam. "
    "Ben has 2 fewer pans than Mia. How many pans does Ben have?",
    "answer": 29,
    "level": 3,
    "steps": ["Liam: 19 - 5 = 14", "Mia: 14 + 17 = 31", "Ben: 31 - 2 = 29"],
}


def verdict(reply, problem=PROBLEM):
    scores = grade_number(reply, problem).scores
    (name,) = [name for name in ("acc", *ERRORS) if scores[name]]
    assert scores[name] == 1
    return name


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("1,234", 1234),
        ("So 1,234,567.", 1234567),
        (r"$\boxed{1{,}234}$", 1234),
        (r"1\,234", 1234),
        (r"\boxed{1,\!234}", 1234),
        ("1\u202f234", 1234),
        ("3, 4,5", 5),
        ("12,3456", 3456),
        ("42.", 42),
        ("42.0", 42),
        ("42.00 pans", 42),
        ("**42**", 42),
        ("*42*", 42),
        ("_42_", 42),
        ("`42`", 42),
        (r"\[ \boxed{\text{42 pans}} \]", 42),
        (r"\boxed{4}\boxed{2}", 2),
        (r"\frac{84}{2}", 42),
        ("Hmm...42", 42),
        (r"\underline{42}", 42),
        ("Ben has 42!", 42),
        ("**The answer is 42!** Well done.", 42),
        (r"$42^\circ$", 42),
        ("42 m²", 42),
        ("42%", 42),
        ("The logs number 42", 42),
        (r"x \approx 42", 42),
        ("2^5 + 10 = 42", 42),
        ("So Mia has 14 + 42", 42),
        ("答案是４２。", 42),
        ("٤٢", 42),
        ("It is -42.", -42),
        ("It is −42.", -42),
        ("**-42**", -42),
        (r"\boxed{-42}", -42),
        ("5 - 47=-42", -42),
        ("5 - 47 = - 42", -42),
        (r"\boxed{- 42}", -42),
        ("It is negative 42.", -42),
        ("Answer:\n- 42", 42),
        ("Answer - 42", 42),
        ("**Ben**-42", 42),
        ("Ben—42", 42),
        ("pages 40-42", 42),
        ("<think>7</think>42", 42),
        ("42\nQ: Ada has 7 cups.\nA: 7", 42),
        ("So 42. Q: Ada has 7 cups.", 42),
        ("42\n\n**Q:** Ada has 7 cups.", 42),
        ("See the FAQ: 42", 42),
        ("Q: Ada has 7 cups. How many?\nA: 42\nQ: Ben has 9", 42),
        ("**Q:** Ada has 7 cups. How many?\n\nIt is 42.", 42),
    ],
)
def test_the_last_number_is_read_as_people_mean_it(reply, answer):
    assert verdict(reply, {"answer": answer}) == "acc"
    assert verdict(reply, {"answer": -answer}) != "acc"


@pytest.mark.parametrize("reply", ["29.5", "0.29", "is .29", "1,029", "1/29", "29/0", "29 or 30"])
def test_part_of_a_number_is_not_the_answer(reply):
    assert grade_number(reply, PROBLEM).outcome == "wrong"


FRACTIONS = {
    "3 1/2": 3.5, "3½": 3.5, "3 ½": 3.5, r"3\frac{1}{2}": 3.5, r"3 \tfrac12": 3.5, "-3 1/2": -3.5,
    "1,003 1⁄2": 1003.5, "¾": 0.75, r"\frac34": 0.75, r"\dfrac3{4}": 0.75, r"\frac{3}4": 0.75,
    r"-\frac{3}{4}": -0.75, r"\frac{-3}{4}": -0.75, r"\frac{1.5}{2}": 0.75,
    "3 and 1/2": 3.5, r"{3 \over 4}": 0.75, r"\nicefrac{3}{4}": 0.75, r"\frac{1,000}{4}": 250,
}  # fmt: skip
FORMULAS = [
    r"\pm 12", "±12", "+/-12", "+-12", "plus or minus 12", r"12 \pm 3", "2^{5}", "2^5", "2**5",
    "10^{-3}", "2^{3 + 2}", "5²", "(-5)^2", "e^5", r"\sqrt{9}", r"\sqrt9", "√9", "sqrt(9)",
    r"\sqrt[3]{8}", r"\sqrt{4 + 5}", r"2\sqrt{3}", r"3\pi", "3π", r"\frac{\pi}{2}", r"\pi/2",
    r"\frac{3}{x}", r"\frac{\sqrt{3}}{2}", r"\log 8", r"\log_{2} 8", "ln(8)", r"\sin 30", "x_5",
    "a_{12}", "101_2", "1e5", r"2 \times 10^3", r"3 \cdot 4", r"\binom{5}{2}", r"0.\overline{3}",
    r"\neq 12", r"\geq 12", "2 ^ 5", "2<sup>5</sup>", "3/4.5", "9 / 4", "12 +/- 3",
]  # fmt: skip
IN_A_BOX = [
    "7 + 5", "n-5", "10-12", "3:5", "3 x 4", "12x", "(3, 5)", "< 12", "|-5|", r"17 \bmod 5",
    r"\lfloor 5 \rfloor", r"\lceil 5 \rceil",
]  # fmt: skip
FRAMES = ["@", "The answer is @.", r"So it is $\boxed{@}$.", "Ben has **@** pans."]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("written", FRACTIONS)
def test_a_fraction_is_read_whole(written, frame):
    scores = grade_number(frame.replace("@", written), {"answer": FRACTIONS[written]}).scores
    assert (scores["acc"], scores["acc_lenient"]) == (1, 1)


@pytest.mark.parametrize(
    "reply",
    [frame.replace("@", formula) for formula in FORMULAS for frame in FRAMES]
    + ["5!", r"\boxed{5!}", "It is $5!$", r"It is \( 5! \)", "The answer is 5!."]
    + [rf"\boxed{{{formula}}}" for formula in IN_A_BOX]
    + ["Ada has 5 pans. The answer is 2^5."],
)
def test_a_part_of_a_formula_earns_nothing(reply):
    for part in {sign * int(digits) for digits in re.findall(r"\d+", reply) for sign in (1, -1)}:
        scores = grade_number(reply, {"answer": part}).scores
        assert (scores["acc"], scores["acc_lenient"]) == (0, 0), part
        assert compute_score("mathgap", reply, part) == 0


@pytest.mark.parametrize(
    ("finish", "error"),
    [("stop", "logic_error"), ("unknown", "logic_error"), ("length", "other_error")],
)
def test_a_reply_says_whether_it_was_cut_off(finish, error):
    reply = Reply("19 + 5 = 24. So Ben has 39 pans.", finish=finish)
    assert verdict(reply) == error
    assert grade_number(reply.text, PROBLEM, cut_off=reply.cut_off).scores[error] == 1


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (" ", "empty"),
        ("I cannot tell.", "unreadable"),
        ("<think>31 - 2 = 29", "unfinished thinking"),
        ("<think>31 - 2 = 29</think>", "unreadable"),
        ("No idea.\nQ: Ada has 29 cups. How many?\nA: 29", "unreadable"),
        ("Q: Ada has 29 cups. How many?\nA: 29", "unreadable"),
        (f"Q: {PROBLEM['problem']}", "unreadable"),
        ("Q: Mila has 19 pans. Mila has 5", "unreadable"),
    ],
)
def test_a_reply_without_a_number_of_its_own_is_no_answer(reply, outcome):
    grade = grade_number(reply, PROBLEM)
    assert (grade.outcome, grade.scores["no_answer"]) == (outcome, 1)
    assert verdict(reply) == "other_error"


def test_the_question_may_be_restated_after_a_greeting():
    assert verdict(f"Sure!\nQ: {PROBLEM['problem']}\nA: 29") == "acc"


def test_every_metric_is_scored_and_levels_are_pooled():
    grade = grade_number("29", PROBLEM, (3, 4))
    assert list(grade.scores) == [metric.name for metric in metrics((3, 4))]
    assert (grade.scores["acc_level_3"], grade.scores["acc_level_4"]) == (Share(1, 1), Share(0, 0))
    assert [m.name for m in metrics((3, 4)) if m.pooled] == ["acc_level_3", "acc_level_4"]
    assert grade.notes == {"first_missed_step": None}


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ("19 - 5 = 15. So Ben has 30 pans.", "arithmetic_error"),
        ("19 - 5 = 15, and then Mia has", "arithmetic_error"),
        ("14 + 17 = 32", "arithmetic_error"),
        ("14 + 17 = 3.", "arithmetic_error"),
        ("19 + 5 = 24. So Ben has 39 pans.", "logic_error"),
        ("So Ben has 19 + 5 = 24 pans", "logic_error"),
        ("19 + 5 = 24\nTherefore, Ben has 39 pans", "logic_error"),
        ("19 + 5 = 24\n**Final Answer:** 39", "logic_error"),
        ("19 + 5 = 24\nThe answer is 39", "logic_error"),
        ("19 + 5 = 24\n#### 39", "logic_error"),
        ("19 + 5 = 24\nBen has **39 pans.** ✅", "logic_error"),
        ("19 + 5 = 24\n\\[\n\\text{Ben has } \\boxed{39}\n\\]", "logic_error"),
        ("19 + 5 = 24 for Ben\nQ: Ada has 1 + 1 = 3", "logic_error"),
        ("<think>19 - 5 = 15, no.</think>19 + 5 = 24.", "logic_error"),
        ("19 - 5 = 14. So Mia has 14 +", "other_error"),
        ("19 - 5 = 14. So Mia has 14", "other_error"),
        ("19 - 5 = 14. Mia has 17 more pans than", "other_error"),
        ("19 - 5 = 14. So Mia has 14 + 17 = 3", "other_error"),
        ("19 - 5 = 14.\n**Step 2:**", "other_error"),
        ("1. Liam has 19 - 5 = 14.\n2.", "other_error"),
        ("Ben has 30 pans.", "other_error"),
        ("Ben = 30.", "other_error"),
        ("19 - 5 = 15, I mean 14. So 29.", "acc"),
    ],
)
def test_why_a_reply_failed(reply, error):
    assert verdict(reply) == error


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("", 1),
        ("Liam has 19 + 5 = 24. Mia has 24 + 17 = 41. Ben has 39.", 1),
        ("Liam has 14 more pans than Mila. So 7.", 1),
        ("Liam has 19 + 5 = 24. Mia has 24 - 10 = 14.", 1),
        ("19 - 5 = 14. 14 + 17 = 30. 30 - 2 = 28.", 2),
        ("Liam has 14 pans, and Mia has 3 pans.", 2),
        ("- Liam: 14\n- Mia: 31\n- Ben: 33", 3),
        ("19 - 5 + 17 + 2 = 33", 3),
        ("19 - 5 = 14. 17 + 14 = 31. 31 - 2 = 29. So 30.", 3),
    ],
)
def test_the_first_missed_step(reply, number):
    assert grade_number(reply, PROBLEM).notes["first_missed_step"] == {
        "number": number,
        "of": 3,
        "step": PROBLEM["steps"][number - 1],
    }


@pytest.mark.parametrize("family", FAMILIES)
def test_a_worked_solution_cut_before_a_step_misses_that_step(family):
    found = []
    for index in range(20):
        problem = generate_problem(family, 4, index=index)
        trace = problem["reasoning_trace"]
        for number, step in enumerate(re.finditer(r"\bSo ", trace), 1):
            missed = grade_number(trace[: step.start()] + "0", problem).notes["first_missed_step"]
            found.append(missed["number"] == number)
    # A step can repeat the three numbers of an earlier one.
    misplaced = {"comparison": 3, "transfer": 2, "partwhole": 0, "nonlinear": 12, "moved": 2}
    assert found.count(False) == misplaced[family] < len(found)


def spoil(trace, draws, *, result):
    """Change one result or one operand, and carry the change through the later equations."""
    equations = list(re.finditer(r"(\d+(?: [+-] \d+)+) = (\d+)", trace))
    spoilt, changed, pieces, end = draws.pick(equations), {}, [], 0
    for equation in equations:
        terms = [changed.pop(term, term) for term in equation[1].split()]
        slip = draws.pick([-10, -3, -2, -1, 1, 2, 3, 10]) if equation is spoilt else 0
        if not result:
            place = 2 * draws.below(len(terms) // 2 + 1)
            terms[place] = str(int(terms[place]) + slip)
        signed = zip(["+", *terms[1::2]], terms[::2], strict=True)
        value = sum(int(n) if sign == "+" else -int(n) for sign, n in signed) + slip * result
        if str(value) != equation[2]:
            changed[equation[2]] = str(value)
        pieces += [trace[end : equation.start()], f"{' '.join(terms)} = {value}"]
        end = equation.end()
    return "".join(pieces) + trace[end:], value


def test_the_authors_solutions_are_right_with_no_error(recorded):
    problems = recorded("mathgap/reference_problems.jsonl")
    assert {verdict(problem["reasoning_trace"], problem) for problem in problems} == {"acc"}


@pytest.mark.parametrize(("result", "error"), [(True, "arithmetic_error"), (False, "logic_error")])
def test_a_wrong_result_is_told_from_a_wrong_operand(recorded, result, error):
    problems, verdicts = recorded("mathgap/reference_problems.jsonl"), []
    for index, problem in enumerate(problems):
        reply, answer = spoil(problem["reasoning_trace"], Draws("spoil", index), result=result)
        if answer != problem["answer"]:
            verdicts.append(verdict(reply, problem))
    assert (set(verdicts), len(verdicts)) == ({error}, 307)


PIECES = [*"0179٤²½ \n+-−*/=()[]{}.,:^$\\x_", "Q:", "A:", "Liam", " pans", r"\frac", "<think>"]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_reply_gets_exactly_one_verdict(reply):
    assert verdict(reply) in ("acc", *ERRORS)


@pytest.mark.parametrize(
    "piece",
    ["9", "1,234", "1.", "(", "(1+", "9*", "-", " ", "\n", "*", "{", r"\frac{", "a", "Ab ", "So "],
)
def test_a_huge_reply_is_scored(piece):
    run = piece * (MAX_ANALYSED_LENGTH // 2 // len(piece) - 10)
    assert verdict(f"{run} = {run}1") in ERRORS


def test_the_last_number_is_read_past_the_end_of_the_error_analysis():
    loop = "Mia has 14 + 17 = 31 pans. " * (MAX_ANALYSED_LENGTH // 20)
    assert verdict(loop + "31 - 2 = 29.") == "acc"
    assert verdict(loop + "31 - 2 = 28.") == "logic_error"
    assert verdict("31 - 2 = 28. " + loop) == "arithmetic_error"


@pytest.mark.parametrize("reply", ["He will log 42 hours.", "Number that are tan (42)"])
def test_a_word_is_no_function(reply):
    assert grade_number(reply, {"answer": 42}).outcome == "right"
