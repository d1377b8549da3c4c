from collections import Counter

import pytest

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.scorers.choice import grade_choice, read_choice
from lm_eval_tasks.scorers.replies import Reply
from tests.support.hostile import HOSTILE, steps_taken

VERDICTS = ["A) True", "B) False", "C) Unknown"]
PEOPLE = ["A) Kim, Lee", "B) Kim, Lee, Max", "C) A van leaves first.", "D) B", "E) Max and Noa"]

VERDICT_REPLIES = {
    "B": "B",
    " B\n": "B",
    "b": "B",
    "B.": "B",
    "B)": "B",
    "(B)": "B",
    "[B]": "B",
    "**B**": "B",
    "__B__": "B",
    "`B`": "B",
    r"\boxed{B}": "B",
    r"$\boxed{\text{B}}$": "B",
    r"\[ \boxed{\textbf{(B)}\ False} \]": "B",
    r"\boxed{False}": "B",
    "B) False": "B",
    "**B) False**": "B",
    "B. False": "B",
    "B: False": "B",
    "B (False)": "B",
    "Option B": "B",
    "False": "B",
    "false.": "B",
    "False, the cat is red.": "B",
    "Uncertain": "C",
    "C) Uncertain": "C",
    "It cannot be determined.": "C",
    "A": "A",
    "A) True\n\nThe cat is red, and B does not follow.": "A",
    "The correct option is: B": "B",
    "The correct option is:\n\nB) False": "B",
    "The correct option is: **B**.": "B",
    "**The correct option is:** B": "B",
    "The correct answer is (B).": "B",
    "Answer: B": "B",
    "answer: b": "B",
    "**Answer**: B": "B",
    "### Final Answer\nB": "B",
    "Final answer - B": "B",
    '{"answer": "B"}': "B",
    "<answer>B</answer>": "B",
    "The answer is option B.": "B",
    "The answer would be B, because the cat is red.": "B",
    "The answer is therefore B": "B",
    "The answer is A because the cat is red.": "A",
    "The answer is False.": "B",
    "The answer is B, not A.": "B",
    "The answer is B, and C is wrong.": "B",
    "The answer, therefore, is C.": "C",
    "It is false.": "B",
    "I choose B.": "B",
    "I'll go with (B).": "B",
    "Option B is correct.": "B",
    "So B is the correct answer.": "B",
    "A is correct.": "A",
    "The cat is red.\n\nB": "B",
    "The cat is red. So the statement is false.": "B",
    "Therefore, the statement is **true** based on the facts.": "A",
    "A) True: no.\nB) False: yes.\nC) Unknown: no.\n\nB": "B",
    "The answer is B.\nAnswer: B": "B",
    "**Answer:** ✅ **A) True**": "A",
    "**Answer:** The statement is **true**.\n\nThis follows from the first fact.": "A",
    "The statement is **B) False**.\n\nHere is why: the cat is red.": "B",
    "The statement is false": "B",
    "Since the cat is not blue, the statement is false because red is not blue.": "B",
    'Therefore, the statement "The cat is not red" is **False** (B).': "B",
    "Thus, option A (True) is correct.": "A",
    "Only option C satisfies all the conditions.": "C",
    "So we cannot determine whether the statement is true or false.": "C",
    "The answer is (C), and (A), (B) are wrong.": "C",
    "The correct option is：A": "A",
    "<|begin_of_box|>A<|end_of_box|>": "A",
    "<response>\nB\n</response>": "B",
    "<final>False</final><|im_end|>": "B",
    "<final_answer>B</final_answer>": "B",
    "[ANSWER]B[/ANSWER]": "B",
    '{"reasoning": "A is out.", "final_answer": "B"}': "B",
    '```json\n{"choice": "B"}\n```': "B",
    "### ✅ Correct option: **B) False**\n\nThe cat is red.": "B",
    r"\fbox{B}": "B",
    "Red.\nAns: B": "B",
    "Red.\nFinal: B": "B",
    "Red.\nAnswer → Ｂ": "B",
    "猫是红色的。答案是 B。": "B",
    "My answer remains B.": "B",
    "The answer is still B.": "B",
    "The answer has to be B.": "B",
    "Red. I think it's B.": "B",
    "The answer is not A but B.": "B",
    "The answer is neither true nor false; it is unknown.": "C",
    "Answer: Not enough information": "C",
    "The cat is red.\n\n**B) False** — it is not blue.": "B",
    "The cat is red.\n\n**B. False**\n\nDo ask if anything is unclear!": "B",
    "So the statement is UNKNOWN.\n\nNo rule fires. None can. We are done.": "C",
    "Red.\nIn short: **B**.": "B",
    "Red.\nSo I would say B.": "B",
    "Red is not blue → **B) False**.": "B",
    "Red.\nThis makes the statement false.": "B",
    "~~Answer: A~~\nAnswer: B": "B",
    "Answer: C) Unknown (we can prove neither A or B)": "C",
    "The rule is A → B.": None,
    "Red.\nSuppose we choose B.": None,
    "The answer is B if rule 2 applies, and C otherwise.": None,
    # A conclusion, and then its explanation.
    'So the statement "The cat is not red" is:\n\n**False**\n\nIt is red. It is big.': "B",
    "Red is not blue. Hence the statement is **false**.\n\nWhy:\n- One.\n- Two.\n- Three.": "B",
    "**Verdict:** Unknown\n\nNo rule fires. None can. We are done. Thanks!": "C",
    "Based on this, the claim is **(A) True**.\n\nIf it were false, the cat would be blue.": "A",
    "If the cat is red, the statement is A) True.\n\nWe need more facts.": None,
    "So it cannot be A) True.": None,
    "Without that rule the statement remains unknown.": "C",
    # Quotations, and verdicts on a part.
    'It says "red" and nothing else, so we conclude that the statement "It is red" is true.': "A",
    'We read that "The cat is big." So the statement “The cat is small” is false.': "B",
    'Rule 2 says "All red things are not big." Thus, the statement is false.': "B",
    'One side of the statement is true.\nAs "big" fails, the entire statement is false.': "B",
    "So the first part of the statement is false.": None,
    "The second half of the statement is true.\n\nThe first is harder.": None,
    "So the truth value of the statement is false.": "B",
    'So the statement "It is big" is false.\nThe entire statement is therefore true.': "A",
    "The antecedent of the statement is false. Hence the whole conditional is true.": "A",
    "That half of the statement is false, so the whole statement is true.": "A",
    "So the consequent of the statement is false.": None,
    "One half fails.\nBecause the other half holds, the statement is true overall.": "A",
    "Since 'red' is named, we conclude that the statement 'It isn't red' is false.": "B",
    'Since we are not told whether it is big, the statement "It is big" is unknown.': "C",
    'Given that "red" is stated, we can infer that the claim "It is red" is true.': "A",
    'Since nothing says so, we cannot conclude that the statement "It is red" is true.': None,
    "One half fails.\nSo the whole conjunction is false.\nRed. Big. Wet. Cold.": "B",
    'It is "red." The statement is not.\nWe read "It is not big." So it is false.': "B",
    "So it is unknown whether the cat is red.": "C",
    "So Ada claims the statement is true.": None,
    # Chinese.
    "答案：False。": "B",
    "答案：B项": "B",
    "答案是B或者C": None,
    "答案是B与C": None,
    "Red.\n因此，选 B 项。": "B",
    "Red.\n本题选择选项 B。": "B",
    "Red.\n答案应该是B": "B",
    "Red.\n如果选 B。": None,
    "答案：A・C": None,
    "Answer: A as well as C": None,
    "猫是红色的，故选B。": "B",
    "A 不对。\n所以选择 C": "C",
    "Red.\n因此应选：**B**": "B",
    "Red.\n选 B": "B",
    "Red.\n不应选 B。": None,
    "Red.\n故选项 B 错误。": None,
    "故选 A、B。": None,
    "答案：A 或 B": None,
    "答案是 A 和 C。": None,
    "Answer: A + C": None,
    # Words around the answer that only look like one.
    "Answer: C\n\nThe facts do not establish that the conclusion is true.": "C",
    "Assume the answer is A. That fails.\n\nTherefore, the statement is false.": "B",
    "The correct option is: C) Unknown. We don't know whether it's actually true.": "C",
    "Answer: C\n\n(Under a closed-world assumption the answer would be False.)": "C",
    "The correct option is: C\n\nIf I choose A, a rule is broken.": "C",
    "Let us find the correct answer:\n\nA) True: no.\nB) False: this would": None,
    "(A) is impossible. (B) is impossible too. Hence it must be unknown.": "C",
    "Option A is incorrect. So option C is the one that works.": "C",
    "Nothing in the context shows that the statement is true.": None,
    "Step 1: The first fact is true.": None,
    # A change of mind.
    "The answer is A. Wait, the cat is blue. The answer is B.": "B",
    "The answer is A. Actually, the answer is B.": "B",
    "The answer is A. Wait, no, it's B.": "B",
    "Answer: A\nFinal answer: B": "B",
    "A\nOn second thought, B.": "B",
    "The answer is A. I change my answer to B.": "B",
    "The answer is B. Actually, A cat is red.": "B",
    "The answer is A. No, the answer is not A.": None,
    "The answer is not A. The answer is B.": "B",
    "The answer is B. A tempting but wrong answer is A.": "B",
    # Thinking.
    "<think>The answer is A.</think>B": "B",
    "The answer is A.</think>\n\nB": "B",
    "analysisThe answer is A.assistantfinalB": "B",
    "<|channel|>analysis<|message|>The answer is A.": None,
    "[THINK]A[/THINK]B": "B",
    "<think>The answer is A.": None,
    "<think>The answer is A.</think>": None,
    # A base model that runs on.
    " B\n------\nContext:\nThe dog is big.\n\nThe correct option is: A": "B",
    "Red.\n\nThe correct option is: B\n\nContext:\nBig.\nThe correct option is: A": "B",
    "Red.\n------\nContext:\nBig.\nThe correct option is: A": None,
    " B\n\nQuestion: Is it big?\n\nOptions:\nA) True\nB) False\n\nThe correct option is: A": "B",
    "Red.\n------\nThe correct option is: B": "B",
    # The article.
    "A cat is red.": None,
    "The answer is a matter of taste.": None,
    "Answer: A cat is red.": None,
    "A careful reading helps. The answer is C.": "C",
    # Two answers, or none.
    "A or B": None,
    "The answer is A or B.": None,
    "The answer is either (A) or (B).": None,
    "Answer: A, B": None,
    "Answer: A/C": None,
    "Answer: A; B": None,
    "Answer: A\nor B": None,
    "The answer is A, or perhaps B.": None,
    "Answer: A (or C, in an open world)": None,
    r"\boxed{A \text{ or } B}": None,
    "At first the answer seems to be A, but": None,
    "B) False\nC) Unknown\nHmm.": None,
    "True or False": None,
    r"\boxed{A} \boxed{B}": None,
    "Answer: A\nAnswer: B": None,
    "Final answer: A\nFinal answer: B": None,
    "A\nB": None,
    "A) False": None,
    "A) True\nB) False\nC) Unknown": None,
    "The answer is D.": None,
    "The statement is not true.": None,
    "We need to see whether the statement is true.": None,
    "So far the first claim is true": None,
    "Based on the": None,
    "": None,
}
PEOPLE_REPLIES = {
    "Kim, Lee": "A",
    "Kim, Lee, Max": "B",
    "The answer is Kim, Lee, Noa.": None,
    "A van leaves first.": "C",
    "The answer is: a van leaves first": "C",
    "A van leaves last.": None,
    "B": "B",
    "D) B": "D",
    "Max and Noa": "E",
    "E) Max and Noa, since Kim stays.": "E",
    "Option A: fails.\nOption B: fails.\nOption C: this puts Kim": None,
    "Option A fails.\nOption B fails.\nThat leaves option E.": "E",
    "So we can rule out option E.": None,
}
CARGO = ["A) salt", "B) wool on Monday", "C) tin at 9:00 A.M.", "D) rope and tar", "E) figs"]
OTHERS = "\n\n**Why not the others?**\n- **A) salt**: too late.\n- **E) figs**: too early."
CARGO_REPLIES = {
    # A sentence that concludes, wherever it stands.
    "Tar is last.\n\nThe only load that can sail if figs don't is **D) rope and tar**.": "D",
    "So the load that CANNOT go by sea is **rope and tar (D)**." + OTHERS: "D",
    "The one option that is not forced is:\n\n**C) tin at 9:00 A.M.**" + OTHERS: "C",
    "Thus the hold has to be filled with **B) wool on Monday**.\n\nHope that helps!": "B",
    "Since the other loads are ruled out, the only one left is (B).\nWool it is. Yes.": "B",
    "Eliminating A, B, C and E leaves **D**, the only option.\nSo the option left is D.": "D",
    "If salt is first, then the only possible load is B) the Monday wool." + OTHERS: "B",
    "Rule 1 removes A.\nThe only option that violates rule 2 is (B).": "B",
    "Rule 1 removes A.\nThe only option that violates rule 2 is (B).\nRule 3 says": None,
    "So the next option is B) wool on Monday.\nIt needs a ship.": None,
    "Therefore, we can eliminate B) wool on Monday.": None,
    "So one example is (B).\nThere are more.": None,
    "So the only load is (B).\nHowever, that fails too, so none of the options works.": None,
    "So the only load is (B).\nTherefore, options B and D both work.": None,
    # The closing sentence has its option in brackets or in the middle.
    "Tar is last.\nSo when salt is late, the wool has to go first (option B).": "B",
    "Tar is last. Therefore the wool goes first (B).": "B",
    "Tar is last.\nHence, if salt sails, then **B) wool on Monday** must be true.": "B",
    'Tar is last.\nThus, since salt sinks, option D ("rope and tar") holds.': "D",
    "Tar is last.\nSo the wool cannot go first (option B).": None,
    "Tar is last.\nSo we can rule out the wool (option B).": None,
    "Tar is last.\nSo now we try the wool (option B).": None,
    "Tar is last.\nSo the wool breaks rule 2 (option B).": None,
    "Tar is last.\nSo it is salt (option A) or wool (option B).": None,
    "Tar is last.\nSo, if B) wool on Monday is true": None,
    "Tar is last.\nSo A) salt could be true.\nSo E) figs could be true.": None,
    "Tar is last.\nSo salt can sail (option A). So figs can sail (option E).": None,
    "Tar is last.\nThis means that the wool goes first (choice B).": "B",
    "Tar is last.\nThe wool must therefore go first [option B].": "B",
    "Tar is last.\nIf salt sails, then B) wool on Monday must be true.": "B",
    "Tar is last.\nIf salt sails, then B) wool on Monday is the only possibility.": "B",
    "Tar is last.\nSo B) wool on Monday cannot be true.": None,
    "Tar is last.\nSo B) wool on Monday is necessarily true.": "B",
    "Tar is last.\nSo B) wool on Monday must hold.": "B",
    # Other words for an answer, which an explanation may follow.
    "Hm. <|begin_of_box|>B<|end_of_box|> It floats.": "B",
    "Tar is last.\n<response>B</response>": "B",
    'Hm. {"choice": "B", "why": "it floats"}': "B",
    "Hm. The answer to the question is B. It floats.": "B",
    "Hm. The answer is figs - they float.": "E",
    "Hm. The answer is figs, but only just.": "E",
    "Hm. B is correct because it floats.": "B",
    "So the only option is C.\nIt is dry. It is light. It is cheap.": "C",
    "So the one load left: (C)\nIt is dry. It is light. It is cheap.": "C",
    "Hm.\nCorrect: B.": "B",
    "Hm. The exception is B.": "B",
    "Hm. I am going with B.": "B",
    "The answer is A. I revise my answer to B.": "B",
    "The answer is A. Sorry, make that B.": "B",
    "The answer is A. Wait, it should be B.": "B",
    # Words that only look like one.
    "The answer is A-frames.": None,
    "The answer is A.M. sailings.": None,
    "The answer is A and/or B.": None,
    "The answer is A, the dry one, or option B.": None,
    "The answer is A if it is dry, otherwise B.": None,
    "So it is salt or B) wool on Monday.": None,
    "So what we rule out is (B).\nIt is wet. It is big. It sinks.": None,
    "So the other load is (B).\nIt is wet. It is big. It sinks.": None,
    "So the only load is (B).\nNo, all the options work.": None,
    # An option's words, punctuated otherwise.
    "The answer is B) rope, tar.": None,
    "So the load that cannot sail is:\n\n**Option D: rope, and tar**": "D",
    "So the only load left is C) tin, at 9.00 a.m.\nIt is heavy.": "C",
    # An option as the subject.
    "Hence option D) rope and tar is the correct answer.\n\nIt fits." + OTHERS: "D",
    "**C) tin at 9:00 A.M.** is correct.": "C",
    "Option (B) is the best choice.": "B",
    "A) salt: no.\nB) wool on Monday: This is the correct answer.\nC) tin: no.": "B",
    "A) salt: This is the correct answer.\nB) wool: This is the correct answer.\nC) no.": None,
    "Rule 1 removes A.\nOnly (C) is possible.": "C",
    "Rule 1 removes A.\nThus **C** is the only one that sails.": "C",
    "Rule 1 removes A.\nHence option C is the exception.": "C",
    "Rule 1 removes A.\nBy elimination, D.": "D",
    "Rule 1 removes A.\nOption D is the only valid one.": "D",
    # The option first, and then a walk.
    "**(B)**" + OTHERS: "B",
    "**A) salt**" + OTHERS.replace("too late", "it fits"): "A",
    "Try this one.\nB) wool on Monday\nThat breaks rule 2.": None,
    "The answer is B.\nThe next best answer is D.": "B",
    "The answer is B, A violates rule 2.": "B",
    # Hedges.
    "The correct answer is both A) salt and E) figs.": None,
    "The answer is either B) wool on Monday or D) rope and tar.": None,
    "The answer is B) the wool or (D) the rope.": None,
    "Answer: B (wool) and D (rope)": None,
    "Final answer: either A or B cannot be true.": None,
    "I cannot say which of B or D is the correct answer.": None,
    "So the only loads that work are A) salt and E) figs.": None,
    "The answer is B.\n\nHmm, no. The answer is: none of the above.": None,
    "The answer is B) wool on Monday, and E) figs is wrong.": "B",
    "The answer is B) wool on Monday because (A) and (E) sink.": "B",
    # A change of mind.
    "Answer: A\n\nWait, salt sinks. So the only load that works is E) figs.": "E",
    "**A**\n\nActually, salt sinks. So the only load that works is E) figs.": "E",
    "So the only load that works is E) figs.\nWait, let me check. Yes.": "E",
    "So the only load that works is E) figs.\nWait, figs need a": None,
    # A walk that stops at its first step.
    "I will try each option in turn:\n\n- **A) salt**": None,
    "### Checking the options\n**Option A:**": None,
    "To find the correct answer:\nA) salt: this needs": None,
    "Of the options, the one that fits is:\nA) salt": "A",
}


@pytest.mark.parametrize("reply", VERDICT_REPLIES)
def test_replies_to_true_false_unknown(reply):
    assert read_choice(reply, VERDICTS) == VERDICT_REPLIES[reply]


@pytest.mark.parametrize("reply", PEOPLE_REPLIES)
def test_replies_to_worded_options(reply):
    assert read_choice(reply, PEOPLE) == PEOPLE_REPLIES[reply]


@pytest.mark.parametrize("reply", CARGO_REPLIES)
def test_conclusions_hedges_and_walks(reply):
    assert read_choice(reply, CARGO) == CARGO_REPLIES[reply]


@pytest.mark.parametrize(
    "words",
    [f"{which} option is" for which in ("The right", "The best", "The final", "The", "My")]
    + [f"{who} choose" for who in ("I", "I'd", "I'll", "I will", "I would")],
)
def test_words_that_announce_an_answer(words):
    assert read_choice(f"Tar is last. {words} B. It is dry. It is light. It fits.", CARGO) == "B"


@pytest.mark.parametrize("options", [["A) one", "B) two", "C) three"], ["A) 1", "B) 2", "C) 3"]])
@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("2.", "B"),
        (r"At most \boxed{2}", "B"),
        ("The answer is 2.5", None),
        ("1. Salt goes first.\n2. Then", None),
        ("Steps:\n1. Salt.\n2. Tin.\n3.", None),
    ],
)
def test_options_that_are_counts(options, reply, letter):
    assert read_choice(reply, options) == letter


@pytest.mark.parametrize(
    ("reply", "options", "finished", "guessed"),
    [
        ("So it is false. The cat is red", VERDICTS, "B", None),
        ("Salt floats.\nA) salt", CARGO, "A", "A"),
        ("Of all the options, I like:\nA) salt", CARGO, "A", None),
        ("So the only load is E) figs.\nWait, let me check.", CARGO, "E", "E"),
    ],
)
def test_what_the_back_end_knows_replaces_the_guess_at_a_cut_off(reply, options, finished, guessed):
    read = [read_choice(Reply(reply, finish=f), options) for f in ("stop", "unknown", "length")]
    assert read == [finished, guessed, None]
    problem = {"options": options, "answer": "A"}
    assert [grade_choice(reply, problem, cut_off=c).answer for c in (False, None, True)] == read


@pytest.mark.parametrize("reply", ["A) salt", "Salt floats, so the answer is:\nA) salt\nIt is a"])
def test_an_answer_before_the_cut_counts(reply):
    grade = grade_choice(reply, {"options": CARGO, "answer": "B"}, cut_off=True)
    assert (grade.answer, grade.outcome) == ("A", "wrong")


def test_the_cases(cases):
    chosen = [case for case in cases if case["reader"] == "choice"]
    read = [
        (case["kind"], read_choice(case["reply"], case["problem"]["options"])) for case in chosen
    ]
    assert read == [(case["kind"], case["want"]) for case in chosen] != []


def test_recorded_replies_that_are_hard_to_read(recorded):
    """Each has its model-labelled reading, in the order of the files; `-` is no single answer."""
    labels = "EAACBBC-" + "DA-EDADB-CCECADCE-AC"
    rows = recorded("choices/llama-3.jsonl") + recorded("choices/gemini-1.5-flash.jsonl")
    read = [read_choice(row["reply"], row["options"]) or "-" for row in rows if "fault" in row]
    # The one misread reply answers the prompt's examples, and stops before the question.
    assert sum(a == b for a, b in zip(read, labels, strict=True)) == 27


@pytest.mark.parametrize(
    ("model", "right", "wrong", "unread"),
    [("llama-3", 430, 491, 64), ("gemini-1.5-flash", 654, 545, 55)],
)
def test_recorded_replies(recorded, model, right, wrong, unread):
    outcomes = Counter(
        grade_choice(row["reply"], {"options": row["options"], "answer": row["gold"]}).outcome
        for row in recorded(f"choices/{model}.jsonl")
    )
    assert outcomes == {"right": right, "wrong": wrong, "unreadable": unread}


@pytest.mark.parametrize(
    "piece", ["(A) ", "So it is (B).\n", "A) salt\n", "Wait, ", "B is correct ", "true ", "<a "]
)
def test_the_work_is_linear(piece):
    short, long = (
        steps_taken(lambda reply: read_choice(reply, VERDICTS), piece * times + "and")
        for times in (250, 750)
    )
    assert long < 3.75 * short


@pytest.mark.parametrize(
    "name", ["folio/dev", "proofwriter/dev", "proofwriter/test", "ar_lsat/dev", "ar_lsat/test"]
)
def test_every_option_is_read_by_its_letter_and_by_its_words(data, name):
    for options in {tuple(item["options"]) for item in read_rows(f"{name}.json")}:
        letters = [option[0] for option in options]
        for option in options:
            letter, words = option[0], option[2:].strip()
            by_words = words.rstrip(".") if words.rstrip(".") in letters else letter
            for lead in ("", "The correct option is: ", "Let me see.\n\nAnswer: "):
                assert read_choice(lead + letter, options) == letter
                assert read_choice(lead + option, options) == letter
                assert read_choice(lead + words, options) == by_words, options


@pytest.mark.parametrize("case", HOSTILE)
def test_hostile_replies_choose_nothing(case):
    assert read_choice(HOSTILE[case](1_000_000), PEOPLE[1:]) is None
