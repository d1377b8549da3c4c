from collections import Counter
from fractions import Fraction

import pytest

from lm_eval_tasks.generators.mathgap import FAMILIES, generate_problem
from lm_eval_tasks.scorers.mathgap import grade_number, read_number
from lm_eval_tasks.scorers.number.stated_number import stated_number
from tests.support.hostile import HOSTILE, steps_taken

HOLDING = (
    "Mila has 19 pans. Mila has 5 more pans than Liam. Mia has 17 more pans than Liam. "
    "Ben has 2 fewer pans than Mia. How many pans does Ben have?"
)
GAP = "Ada has 40 pans. Ben has 11 pans. How many more pans does Ada have than Ben?"
TRADES = (
    "Ben starts with 14 pans. Then Ben gets 17 pans from Mia. Next, Ben gives Ada 2 pans. "
    "How many pans does Ben have in the end?"
)
WHOLE = "Ada has 20 pans. Ben has 9 pots. How many utensils do these people have in total?"
PRICE = "Melons cost $7. How much more do 6 melons cost than 4 pears?"
GAVE_HALF = "Ben has 58 pans. He gave half away, leaving 29."
WORK = "1. Liam: 19 - 5 = **14**\n2. Mia: 14 + 17 = **31**\n"
# Enough to put what comes before it out of the reply's ending.
PADDING = "\n\nI hope that this helps, and do tell me if anything is unclear." * 8


@pytest.mark.parametrize("statement", [HOLDING, None])
@pytest.mark.parametrize(
    "reply",
    [
        "29",
        # Boxed or announced.
        "$$\\boxed{29}$$\nThat took 3 steps.",
        "\\boxed{14}, then \\boxed{31}, and at last\n\\[ \\boxed{\\text{29 pans}} \\] (2 fewer)",
        "\\boxed{31 - 2 = 29}",
        "The answer is 29, which is 2 fewer than 31.",
        "**Final answer:** 29 pans\n\nWorking:\n" + WORK,
        "### Answer\n\n29 pans\n\nMia has 31.",
        '{"answer": 29, "steps": 3}',
        "<answer>29</answer> in 3 steps",
        "#### 29\nDone in 3 steps.",
        "Answer: 29" + PADDING + "\nMia has 31.",
        "To find the answer:\n19 - 5 = 14\n14 + 17 = 31\n31 - 2 = 29",
        "So Ben has 29 pans. The answer is reasonable.",
        # In bold.
        WORK + "\nBen has **29 pans**, 10 more than Mila.",
        "Ben has **29** pans.\n\n" + WORK,
        "**Ben has 29 pans.**\n\nMila's 19 pans were the start.",
        "Mia has **31** pans.\nThat leaves 31 - 2 = 29 for Ben.",
        "**Step 1:** 19 - 5 = 14\n**Step 2:** 14 + 17 = 31\n**Step 3:** 31 - 2 = 29",
        # In the conclusion.
        WORK + "So Ben has 29 pans after all 3 comparisons.",
        "So Mia has 31 pans. Ben has 31 - 2 = 29 pans (2 fewer).",
        "Since Mia has 31 pans, Ben has 29.",
        "Ben has 29 pans because Mia has 31.",
        "Ben has 29 pans, not 33.",
        "Ben has 2 fewer than Mia, so 31 - 2 = 29.",
        "Ben has 2 fewer than 31, which is 29.",
        "Ben has the pans of Mia less 2.\n31 - 2 = 29",
        "Ben = Mia - 2\n= 31 - 2\n= 29",
        "| Name | Pans |\n|---|---|\n| Mia | 31 |\n| Ben | 29 |",
        "In this 3-step chain, the number for the 4th person is 29.",
        "Ben has 29 pans, or 2 boxes.",
        "It comes to 29 because 19 - 5 = 14.",
        "Because there were 31, it comes to 29.",
        "There are **31** at first.\nSo it comes to 29.",
        "**31 * 1 - 2 = 29**\nThat took 3 steps.",
        "<|begin_of_box|>29<|end_of_box|>\nThat took 3 steps.",
        "<answer>29</answer>\nThat took 3 steps.",
        "Mia 31 → Ben 29",
        # A remark or a check follows.
        "Ben has 29 pans.\n\n(Only 4 of the facts were used.)",
        "Ben has 29 pans. Note that 2 sentences were about pots.",
        "Ben has 29 pans. That is 10 more than Mila.",
        "Ben has 29 pans.\n\n**Verification:**\n- 29 + 2 = 31 ✓\n- 31 - 17 = 14 ✓\nSo Mila has 19.",
        "Ben has 29 pans.\n\nWorking backwards gives 29 + 2 = 31, as expected.",
        "**Ben has 29 pans.**\n\nIf you meant Mia, the answer would be 31.",
        "Answer: 29\n\nA tempting answer is 33. The answer is based on 4 facts.",
        "29\n\nExplanation: Liam has 14 and Mia has 31.",
        "There are 29 in all: 20 pans and 9 pots.",
        "The difference between 40 and 11 is 29.",
        # A change of mind.
        "The answer is 33.\n\nHmm, no: 31 - 2 = 29.",
        "**Answer: 33**\n\nWait, fewer means minus. Ben has 31 - 2 = 29 pans.",
        "The answer is 33. I made a mistake. 31 - 2 = 29.",
        "Ben has 33. Let me check. That doesn't match. 31 - 2 = 29.",
        "Ben has 33. Let me check. That was a mistake. 31 - 2 = 29.",
    ],
)
def test_the_stated_answer(reply, statement):
    assert stated_number(reply, statement) == 29


@pytest.mark.parametrize(
    ("statement", "reply"),
    [
        (HOLDING, "Liam has 14, Ben has 29 and Mia has 31 pans."),
        (HOLDING, "Ben has 29 pans. So Mia has **31**, and Liam 14."),
        (HOLDING, "Totals:\n- Ben: 29\n- Liam: 14\n- Mia: 31"),
        (HOLDING, "Ben has 2 fewer pans than Mia.\nMia has 31.\nThat makes 29."),
        (HOLDING, "Ben has 29 pans. Ben has 2 fewer pans than Mia."),
        (HOLDING, "Answer: 33\n\n" + WORK + "Therefore, Ben has **29** pans."),
        (HOLDING, "Ben has 29 pans. So Mia has 31."),
        (HOLDING, "Ben's total is 29. Mia has 31."),
        (TRADES, "In the end, Ben has 29 pans. Mia has 3."),
        ("Ben has 58 pans. He gives 29 away. How many does Ben have now?", GAVE_HALF),
        (GAP, "Ada has 29 more pans than Ben. Ada has 40, and Ben has 11."),
        (GAP, "Ada has 40 pans.\nBen has 11 pans.\nAda - Ben = 29"),
        (TRADES, "Ben has 14 pans.\n- from Mia: 31\n- to Ada: 29"),
        (TRADES, "So Ben ends up with 29 pans. Ada got 2 of them."),
        (TRADES, "\\boxed{29}\n\nBen has 14 pans at first."),
        (TRADES, "Ben has 14 pans. Mia adds 17, giving 31. Ada takes 2, leaving 29."),
        (TRADES, "Ben now has 29 pans. He started with 14 and gave away 2."),
        (PRICE, "The final answer is that 6 melons cost $29 more than 4 pears."),
        (PRICE, "Answer: 6 melons are $29 dearer."),
        (PRICE, "So **6 melons** come to $29 more."),
        ("Ada buys 6 melons. What does she pay?", "So 6 melons will cost $29."),
        ("Ada has 29 pans. Ben has as many. How many is that?", "That is 29 pans, 0 more."),
        ("Ada has 30 pans. What is left of her 29 pans?", "The answer is 29 pans."),
        (WHOLE, "They have 29 utensils in total.\n- pans: 20\n- pots: 9"),
    ],
)
def test_the_question_says_whose_number_is_asked(statement, reply):
    assert stated_number(reply, statement) == 29


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot tell.",
        "Ben has 29 or 33 pans.",
        "The answer is 29 (or perhaps 33).",
        "\\boxed{29, 33}",
        "Answer: 29, 33",
        "The answer is between 29 and 33.",
        "The answer is either 29 pans or 33 pans.",
        "\\boxed{33} or \\boxed{29}",
    ],
)
def test_no_single_number_is_no_answer(reply):
    assert stated_number(reply, HOLDING) is None


def test_only_one_number_of_a_reply_is_ever_right():
    reply = WORK + "So Ben has 33 pans, 4 more than 29."
    grades = {n: grade_number(reply, {"answer": n}).scores["acc_lenient"] for n in range(40)}
    assert [n for n in grades if grades[n]] == [33]


def test_a_reply_that_is_right_as_stated_has_no_fault_in_its_reasoning():
    problem = {"problem": HOLDING, "answer": 29, "steps": ["Ben: 31 - 2 = 29"]}
    grade = grade_number("So Ben has 31 - 2 = 29 pans. That is 10 more than Mila.", problem)
    assert {name for name, score in grade.scores.items() if score} == {"acc_lenient", "other_error"}
    assert (grade.answer, grade.notes["first_missed_step"]) == (10, None)


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("Ben has 29.\n\nProblem 2: Zoe has 7 cups. How many?\nAnswer: 7", 29),
        ("Ben has 29.\n**Q:** Zoe has 7 cups. How many?\nAnswer: 7", 29),
        ("Mila has 19.\n**Question:** With 2 fewer, what does Ben have?\nAnswer: 29", 29),
        ("<think>The answer is 29.</think>Ben has 33.", 33),
    ],
)
def test_only_the_answer_to_the_given_problem_is_read(reply, stated):
    assert grade_number(reply, {"problem": HOLDING, "answer": stated}).scores["acc_lenient"] == 1


def test_the_last_number_alone():
    assert read_number("Answer: 29, in 3 steps.", {}) == 3
    assert read_number("It is \\frac{7}{2}." + PADDING, {}) == Fraction(7, 2)
    assert read_number("No idea.", {}) is None


@pytest.mark.parametrize("family", FAMILIES)
def test_worked_solutions_with_a_closing_remark(family):
    for index in range(20):
        problem = generate_problem(family, 4, index=index)
        for remark in ("", " That took 1000 steps." * (family != "transfer"), "\n(See step 1000.)"):
            stated = stated_number(problem["reasoning_trace"] + remark, problem["problem"])
            assert stated == problem["answer"]


def test_the_authors_solutions(recorded):
    for problem in recorded("mathgap/reference_problems.jsonl"):
        assert grade_number(problem["reasoning_trace"], problem).scores["acc_lenient"] == 1


def test_the_cases(cases):
    chosen = [case for case in cases if case["reader"] == "number"]
    assert chosen
    for case in chosen:
        scores = grade_number(case["reply"], {**case["problem"], "answer": case["want"]}).scores
        assert (scores["acc_lenient"], scores["logic_error"]) == (1, 0), case["kind"]


def test_recorded_prose_is_read_nearly_as_its_source_read_it(recorded):
    rows = recorded("numbers/gsm8k_llama-2-70b.jsonl")
    right = [
        (stated_number(r["reply"]) == r["gold"], r["source_reading"] == r["gold"]) for r in rows
    ]
    assert Counter(right) == {(True, True): 276, (False, True): 5, (False, False): 219}
    assert sum(read_number(row["reply"], {}) == row["gold"] for row in rows) == 230


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_replies_take_linear_work(name):
    short, long = (
        steps_taken(lambda reply: stated_number(reply, HOLDING), "1 " + HOSTILE[name](length))
        for length in (1000, 4000)
    )
    assert long < 5 * short
