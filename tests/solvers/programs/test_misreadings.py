"""Replies for which a confident verdict could come from reading something else than was written."""

import re

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.solvers.equations import run_equations
from lm_eval_tasks.solvers.programs import check_options, extract_program, read_program, run_program
from tests.solvers.programs.writing import fol, outcome, rules
from tests.support.runs import run

RULE, FACT, GOAL = "∀x (Eel(x) → Fish(x))", "Eel(moe)", "Fish(moe)"


def test_the_shared_cases(cases):
    programs = [case for case in cases if case["reader"] == "program"]
    assert programs
    for case in programs:
        answer = score_program(case["reply"], case["problem"], case["language"]).verdict.answer
        assert answer == case["want"] or (case.get("or_no_verdict") and not answer), case["kind"]


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        (["Fog | Hail", "~Fog"], "Hail", "A"),
        (["Fog ⇒ Damp", "Fog."], "Damp", "A"),
        (["∀x. Eel(x) → Flood", FACT], "Flood", "A"),
        (["∃x. Eel(x) → Flood", FACT], "Flood", "C"),
        (["¬∃x: Eel(x) ∧ Flood"], "Flood", "C"),
        (["∃xy Eats(x, y)"], "Eats(moe, kelp)", "C"),
        (["∀xyz Between(x, y, z)"], "Between(a, b, c)", "A"),
        (["∀x (∃x (Storm(x)) → Hides(x))", "Storm(gale)"], "Hides(moe)", "A"),
        (["∃!x Mayor(x)", "Mayor(moe)", "moe ≠ lou"], "Mayor(lou)", "B"),
        (["Flood() → False"], "Flood()", "B"),
        (["Road(x1)"], "Road(ring)", "C"),
        ([RULE, "eel(Moe)"], GOAL, "A"),
        (["∀X (Eel(x) → Fish(X))"], GOAL, "syntax"),
        (["∀p Eel(p)", "Eel(p) → Fish(p)"], GOAL, "syntax"),
        (["Fish(moe, False)"], GOAL, "B"),
        (["∃x Eel(x)", "Fish(x)"], GOAL, "syntax"),
        (["∃x Eel(x)", "Eel(x) → Fish(x)"], "∃x Fish(x)", "A"),
        (["∀x ∈ Eel: Fish(x)", FACT], GOAL, "A"),
        (["∀x ∈ Eel: Fish(x)", "Eel(lou)"], GOAL, "C"),
        (["∃x ∈ Eel (¬Fish(x))"], RULE, "B"),
        (["∀x, y ∈ Eel. Likes(x, y)", FACT], "Likes(moe, lou)", "C"),
        (["∃x ∈ {moe, lou} Fish(x)", "¬Fish(lou)"], GOAL, "A"),
        (["∀x ∈ Animals (Fish(x))"], GOAL, "syntax"),
        (["∀x ∈ Eels (Fish(x))", FACT], GOAL, "syntax"),
        (["∀y ∀x ∈ Eel(y) → Fish(x)", FACT], GOAL, "syntax"),
    ],
)
def test_a_formula_means_what_a_logician_means(premises, conclusion, expected):
    assert outcome(fol(premises, conclusion), "fol") == expected


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        ([FACT, "- Fish(moe)"], GOAL, "syntax"),
        ([FACT, "- Fish(moe)"], f"-{GOAL}", "syntax"),
        ([FACT, "all x. (Eel(x) -> -Old(x))"], "- Old(moe)", "syntax"),
        ([f"1. {FACT}", "2. - Fish(moe)"], GOAL, "syntax"),
        ([f"- {FACT}", "- - Fish(moe)"], GOAL, "syntax"),
        ([f"-{FACT}", f"-{GOAL}"], GOAL, "syntax"),
        ([f"- {FACT}", "- -Fish(moe)"], f"- {GOAL}", "B"),
        ([f"- {FACT}", "- all x. (Eel(x) -> - Fish(x))"], GOAL, "B"),
        ([FACT, "- `Fish(moe)`"], GOAL, "A"),
        ([FACT, RULE], f"- {GOAL}", "syntax"),
        ([f"- {GOAL}"], GOAL, "syntax"),
        ([FACT, f"- {RULE}"], f"¬{GOAL}", "B"),
        ([FACT, "-all x. Fish(x)"], "∀x Fish(x)", "B"),
        ([FACT, "Eel(moe) -> -Rain"], "Rain", "B"),
    ],
)
def test_a_dash_is_a_bullet_or_a_negation_or_else_refused(premises, conclusion, expected):
    assert outcome(fol(premises, conclusion), "fol") == expected


@pytest.mark.parametrize("minus", ["-", "- "])
def test_a_minus_for_not_changes_no_recorded_verdict(recorded, minus):
    for record in recorded("programs/folio_gpt-4.jsonl"):
        if "\n¬" in (reply := record["reply"]):
            answer = run_program(reply.replace("¬", minus), "fol").answer
            assert answer in (None, run_program(reply, "fol").answer), reply


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        ([FACT], "Uncertain(moe)", "syntax"),
        ([FACT], f"True({FACT})", "syntax"),
        ([FACT], "Answer(Unknown)", "syntax"),
        ([FACT], "Cannot_be_determined(moe)", "syntax"),
        ([FACT], f"{GOAL} → True", "syntax"),
        (["Unknown(moe)"], "Unknown(moe)", "A"),
        ([FACT, f"{GOAL} → True"], GOAL, "syntax"),
        ([FACT, f"{GOAL} → True"], FACT, "A"),
    ],
)
def test_the_models_own_answer_is_no_formula(premises, conclusion, expected):
    assert outcome(fol(premises, conclusion), "fol") == expected


@pytest.mark.parametrize("name", ["Dock No. 7", "Vitamin C", "Acme Inc.", "John F. Kennedy"])
@pytest.mark.parametrize(("write", "language"), [(fol, "fol"), (rules, "rules")])
def test_a_name_may_have_stops_digits_and_initials(name, write, language):
    assert outcome(write([f"Old({name})"], f"Old({name})"), language) == "A"


@pytest.mark.parametrize(
    "line",
    [
        "Every eel is a fish",
        "Note that eels are fish.",
        "None of the eels fails to be a fish.",
        f"We also need {RULE}.",
        f"Note: {RULE}",
        "Eel(x) ⊆ Fish(x)",
        f"{GOAL}: false",
        f"{GOAL} - does not hold",
        f"If the tide is high:\n{GOAL}",
        f"It is not the case that:\n{GOAL}",
        f"Old(moe) ::: Moe is old. {GOAL} ::: Moe is a fish.",
        "Moe the eel is a fish.",
        f"We cannot assume:\n{GOAL}",
        f"We want to know whether Moe is a fish:\n{GOAL}",
        f"Derived facts:\n{GOAL}",
        f"Wait, that is wrong. It should be:\n{GOAL}",
        f"Corrected premises:\n{GOAL}",
        "Eats(moe, kelp or cod)",
    ],
)
def test_a_line_that_may_be_a_premise_is_reported(line):
    assert outcome(fol([FACT, line], GOAL), "fol") == "syntax"


@pytest.mark.parametrize(
    "words", ["It is false that:", "If the tide is high:", "Lou is a cod.\nReasoning:"]
)
def test_a_formula_that_is_not_the_whole_conclusion_is_not_taken_for_it(words):
    assert outcome(fol([GOAL], f"{words}\n{GOAL}"), "fol") == "syntax"


@pytest.mark.parametrize("opening", ["Premises:", "Predicates:\nFish(x)\nPremises:"])
def test_an_abandoned_start_adds_no_premise(opening):
    reply = f"{opening}\n∀x Fish(x)\nLet me redo this.\n{opening}\n{RULE}\nConclusion:\n{GOAL}"
    assert outcome(reply, "fol") == "C"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("All eels are fish.", "syntax"),
        ("Moe is an eel.", "C"),
        ("Moe is an eel, so perhaps a fish.", "C"),
        ("That settles it.", "C"),
    ],
)
def test_a_sentence_outside_the_fence_may_be_a_premise(words, expected):
    assert outcome(fol(["```", FACT, "```", words], GOAL), "fol") == expected


@pytest.mark.parametrize(
    ("documented", "conclusion", "expected"),
    [(FACT, GOAL, "syntax"), (FACT, "Old(moe)", "C"), ("Eel(animal)", "∃x Fish(x)", "C")],
)
def test_a_fact_among_the_predicates_is_reported_if_it_matters(documented, conclusion, expected):
    assert outcome(f"Predicates:\n{documented}\n{fol([RULE], conclusion)}", "fol") == expected


def test_a_comment_in_place_of_a_premise_is_listed():
    reply = fol(["# Moe", FACT, "# All eels are fish"], GOAL)
    assert read_program(reply, "fol").passed_over == [4]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (f'"premises": ["{RULE}", "{FACT}"]', "A"),
        (f'"premises": ["{FACT}"], "answer": "{RULE}"', "C"),
        (f'"premises": ["{FACT}"], "background": ["{RULE}"]', "syntax"),
        (f'"premises": ["{RULE}"], "premises": ["{FACT}"]', "syntax"),
        (f'"premises": [{{"formula": "{GOAL}", "negated": true}}]', "syntax"),
        (rf'"premises": ["\top", "\neg {GOAL}"]', "syntax"),
    ],
)
def test_json_is_read_only_if_all_of_it_is_understood(fields, expected):
    assert outcome(f'{{"conclusion": "{GOAL}", {fields}}}', "fol") == expected


def test_a_formula_above_the_first_heading_counts():
    assert outcome(f"Eel(x) ::: x is an eel\n{RULE}\n{fol([FACT], GOAL)}", "fol") == "A"


def test_a_sentence_is_no_premise_if_it_is_translated_further_down():
    program = rules(["Calm(Yak)", "Calm things are warm.", "Rules:", "{}"], "Warm(Yak)")
    rule = "Calm($x) >>> Warm($x)"
    assert outcome(program.format(f"{rule} ::: Calm things are warm."), "rules") == "A"
    assert outcome(program.format("Big($x) >>> Warm($x) ::: Big ones are."), "rules") == "syntax"


def test_a_digit_is_not_taken_for_a_name_where_it_may_be_a_sign():
    assert outcome(rules(["Calm(Yak, 0)"], "Calm(Yak, 1)"), "rules") == "syntax"


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        (["∀x ∃y Manages(y, x)", "∀x ¬Manages(x, x)"], "Manages(ada, bruno)", "C"),
        (["∀x ∃y Follows(y, x)", "∀x ∀y (Follows(x, y) → ¬Follows(y, x))"], "Follows(a, a)", "B"),
        (["∀x (next(x) ≠ x ∧ next(next(x)) ≠ x)", "Odd(one)"], "Odd(next(one))", "C"),
        (["∀x ∃y (Loud(x) ↔ ¬Loud(y))", "Loud(ada)"], "∀x Loud(x)", "B"),
    ],
)
def test_a_theory_with_a_small_model_gets_a_verdict(premises, conclusion, expected):
    assert outcome(fol(premises, conclusion), "fol") == expected


SAMPLE = rules([f"{name}(Wren, True)" for name in ("Quick", "Small", "Brown")], "Small(Wren, True)")
OWN = rules(["Calm(Yak, True)"], "Calm(Yak, False)")
PROMPT = f"Translate.\n------\nProblem:\nThe wren.\n###\n{SAMPLE}\n------\nProblem:\n[[PROBLEM]]"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (SAMPLE, "repeated example"),
        (SAMPLE.replace("Quick(Wren, True)", "1. `quick(wren)`: it is quick"), "repeated example"),
        (f"## Sample\n{SAMPLE}\n## Ours\n{OWN}", "B"),
        (f"{SAMPLE}\n------\nProblem:\nThe yak.\n###\n{OWN}", "B"),
        (f"{OWN}\n\nCompare the sample:\n{SAMPLE}", "B"),
    ],
)
def test_the_prompts_example_is_not_the_models_program(reply, expected):
    verdict = run_program(reply, "rules", prompt=PROMPT)
    assert (verdict.answer or verdict.reason) == expected
    assert run_program(extract_program(reply, "rules", prompt=PROMPT), "rules") == verdict


@pytest.mark.parametrize(
    ("name", "language", "options"),
    [("folio", "fol", "ABC"), ("proofwriter", "rules", "ABC"), ("ar_lsat", "constraints", "ABCDE")],
)
def test_published_examples_are_known_without_the_prompt(data, name, language, options):
    for example in (data / name / "prompt_program.txt").read_text("utf-8").split("------")[1:-1]:
        start = re.search("Predicates:|# Declarations", example).start()
        statement, program = example[:start], example[start:]
        problem = {"options": list(options)}
        for reply in (example, program):
            assert score_program(reply, problem, language).verdict.reason == "repeated example"
        own = score_program(program, problem | {"context": statement}, language)
        assert own.verdict.reason != "repeated example"


@pytest.mark.parametrize(
    ("rest", "cut_off", "expected"),
    [
        ("Facts:\nCalm(Yak, Tr", None, "syntax"),
        ("Facts:\nCalm(Yak, True)\nRules:", None, "syntax"),
        ("Facts:\nCalm(Yak, True)", True, "cut off"),
        (OWN, True, "cut off"),
        (f"{OWN}\nThis says that the yak", True, "B"),
        (OWN, False, "B"),
    ],
)
def test_a_cut_off_program_is_not_replaced_by_an_earlier_one(rest, cut_off, expected):
    reply = f"{SAMPLE}\n\nLet me start again.\n{rest}"
    verdict = run_program(reply, "rules", cut_off=cut_off)
    assert (verdict.answer or verdict.reason) == expected
    assert run_program(extract_program(reply, "rules", cut_off=cut_off), "rules") == verdict


@pytest.mark.parametrize(
    ("options", "answers"),
    [
        (["A) Unknown", "B) True", "C) False"], ["B", "C", "A"]),
        (["(A) No.", "(B) It cannot be determined", "(C) Yes."], ["C", "A", "B"]),
        (["False", "True"], ["B", "A", None]),
    ],
)
def test_truth_values_go_to_the_problems_own_options(options, answers):
    for conclusion, answer in zip([FACT, f"¬{FACT}", GOAL], answers, strict=True):
        grade = score_program(fol([FACT], conclusion), {"options": options}, "fol")
        assert grade.verdict.answer == answer


@pytest.mark.parametrize(
    "options", [["A) cod", "B) eel"], ["A) True", "B) Unknown"], ["A) True", "B) Yes", "C) No"], []]
)
def test_other_options_are_refused(options):
    with pytest.raises(LogicError, match="not truth values"):
        check_options(options, "rules")


def test_they_are_refused_before_the_model_is_asked(data, monkeypatch):
    problem = {"id": "1", "context": "Moe.", "question": "Who?", "answer": "A"}
    rows = [problem | {"options": ["A) Moe", "B) Lou"]}]
    monkeypatch.setattr("lm_eval_tasks.data.files.read_rows", lambda _: rows)
    with pytest.raises(LogicError, match="not truth values"):
        run(lambda _: pytest.fail("the model was asked"), "folio_logiclm")


WHOLE = fol([RULE, FACT, "Cod(lou)", "Old(lou)", "Old(moe)"], GOAL)
PATCH = fol(["¬Cod(lou)"], GOAL)


@pytest.mark.parametrize(
    ("sequel", "expected"),
    [
        (f"Wait, I made a mistake.\n{PATCH}\nSorry, one more.\n{fol([FACT], GOAL)}", "syntax"),
        (f"Wait, I made a mistake.\n{PATCH}\nSo the change is\n{PATCH}", "syntax"),
        (f"Wait, I made a mistake.\n{fol(['¬Cod(lou)'], f'¬{GOAL}')}", "syntax"),
        (f"Wait, I made a mistake.\n{PATCH}\n{WHOLE.replace(FACT, 'Eel(lou)')}", "C"),
        (f"Note: I mistranslated a line. Use this instead:\n{fol([f'¬{FACT}'], GOAL)}", "syntax"),
        (f"Wait, that is wrong.\nIt must read:\n¬{GOAL}", "syntax"),
        (f"Wait, that is wrong. The second line should be:\n```\n¬{FACT}\n```", "syntax"),
        (f"Actually, the second premise should be\n¬{FACT}", "syntax"),
        (f"The second premise should be:\n{FACT}", "A"),
        (f"Wait, let me check:\n{GOAL}", "A"),
        (f"The result should be:\n{GOAL}", "A"),
        (f"The mistake was in this line of the original program:\n¬{FACT}", "A"),
        ("Explanation:\nIt follows from this instance:\nEel(moe) → Fish(moe)", "A"),
        ("Alternatively, one could ask:\nEel(moe) → Fish(moe)", "A"),
    ],
)
def test_a_program_that_was_corrected_in_part_gets_no_verdict(sequel, expected):
    assert outcome(f"```\n{WHOLE}\n```\n{sequel}", "fol") == expected


def test_an_option_that_is_called_incorrect_corrects_nothing():
    assert outcome(f"{WHOLE}\nOption B is incorrect, because we can derive\n{FACT}", "fol") == "A"


def test_fewer_equations_may_answer_another_query():
    first = "Equations:\nada = 4\nben = ada + 3\ncy = 2 * ben\ndan = cy\neve = dan\nQuery:\neve"
    reply = f"{first}\nWait, it asks for Ben.\nEquations:\nada = 4\nben = ada + 3\nQuery:\nben"
    assert run_equations(reply).answer == "7"


def test_equations_that_were_corrected_in_part_get_no_verdict():
    reply = "Equations:\na = 4\nb = a + 3\nQuery:\nb\nWait, that is wrong. It should be:\nb = a - 3"
    assert read_program(reply, "equations").fault.reason == "syntax"


@pytest.mark.parametrize(
    ("abandoned", "opening"),
    [
        ("Premises:\n∀x (Fish(x) → Eel(x))\nLet me start over.", ""),
        ("Premises:\n∀x (Fish(x) → Eel(x))\nLet me try again.", ""),
        (
            "Predicates:\nFish(x)\nEel(x)\nPremises:\n∀x (Fish(x) → Eel(x))",
            "Predicates:\nEel(x)\nFish(x)\n",
        ),
    ],
)
def test_an_abandoned_draft_gives_no_premise(abandoned, opening):
    reply = f"{abandoned}\n{opening}Premises:\n{RULE}\n{GOAL}\nConclusion:\n{FACT}"
    assert outcome(reply, "fol") == "C"


@pytest.mark.parametrize("word", ["and", "or"])
def test_half_of_a_conclusion_is_not_solved(word):
    assert outcome(fol([FACT], f"{FACT}\n{word}\n{GOAL}"), "fol") == "syntax"
