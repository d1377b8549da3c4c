import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lm_eval_tasks.solvers.programs import (
    detect_language,
    extract_program,
    run_program,
    same_program,
)
from tests.solvers.programs.writing import constraints, fol, outcome, rules

RULE, FACT, GOAL = "∀x (Owl(x) → Bird(x))", "Owl(hoot)", "Bird(hoot)"
PROGRAM = fol([RULE, FACT], GOAL)
OTHER = fol(["Cat(tom)", "Cat(kit)"], "¬Cat(tom)")
CLUES = "house(Ada) == 1\nhouse(Bruno) < house(cello)\nhouse(harp) != 2"


@pytest.mark.parametrize(
    "reply",
    [
        PROGRAM,
        "\ufeff" + PROGRAM.replace("\n", "\r\n\r\n"),
        f"Sure! Here is the program:\n\n```text\n{PROGRAM}\n```\nSo Bird(hoot) follows.",
        f"```\n{PROGRAM}\n```\nOwl(hoot) ⊢ Bird(hoot)",
        f"{PROGRAM}\n------\nProblem:\nCats.\n###\n{OTHER}",
        f"{PROGRAM}\nProblem:\nCats.\n###\n{OTHER}",
        f"{PROGRAM}\n------\n>>> Initial Program:\n{OTHER}",
        f">>> Initial Program:\n{OTHER}\n>>> Corrected Program:\n{PROGRAM}",
        f"The old one was:\n```\n{OTHER}\n```\nIt should be:\n```\n{PROGRAM}\n```",
        f"**Premises:**\n1. `{RULE}`\n2. `{FACT}`\n\n**Conclusion:** `{GOAL}`",
        f"### Step 2: Premises\n- {RULE}\n- {FACT}\n---\n### Conclusion\n$${GOAL}$$",
        f"Premises:\n```\n{RULE}\n{FACT}\n```\nThat is all.\nConclusion:\n```\n{GOAL}\n```",
        f"Premises:\n```\n{RULE}\n```\n{FACT}\n------\nConclusion:\n{GOAL}",
        f"Premises:\n1. Owls are birds.\n {RULE}\n2. Hoot is an owl:\n {FACT}\nConclusion:\n{GOAL}",
        f"Premise 1: {RULE}\nPremise 2: {FACT}\nConclusion: {GOAL}".replace("P", "Premises:\nP", 1),
        f"{PROGRAM}\n\nExplanation:\n{FACT} → {GOAL}\nConclusion: The statement is true.",
        f"{PROGRAM}\nTrue",
        f"Premises:\nOwls are birds.\nConclusion:\nHoot is a bird.\n\n{PROGRAM}",
    ],
)
def test_wrappings(reply):
    assert extract_program(reply, "fol") == PROGRAM


@pytest.mark.parametrize(
    "reply",
    [
        CLUES,
        f"Here house(Ada) was wrong.\n{CLUES}\nThis fixes house(Ada).",
        f"The line\n```\nhouse(Ada) == 2\n```\nis wrong. Instead:\n```python\n{CLUES}\n```",
        "\n".join(f"Clue {n}: {clue}" for n, clue in enumerate(CLUES.split("\n"), 1)),
        "\n".join(f"Next clue:\n```\n{clue}\n```" for clue in CLUES.split("\n")),
        f"{CLUES}\n\nSolution:\nhouse(Bruno) == 2",
        f"{CLUES}\n------\nhouse(Bruno) == 2",
    ],
)
def test_constraints_without_headings(reply):
    assert extract_program(reply, "constraints") == CLUES


def test_a_second_draft_of_constraints_replaces_the_first():
    final = f"# Constraints\n{CLUES}"
    assert (
        extract_program(final.replace("1", "3") + f"\nNo, wait.\n{final}", "constraints") == final
    )


def test_a_statement_may_span_lines():
    text = "s = EnumSort([\n 1, # low\n 2\n])\nf = Function([] -> [s])\nAnd(\n f > 0,\n f > 1\n)"
    assert outcome(text, "constraints") == {"f()": 2}


def test_a_section_may_come_in_parts():
    text = "Facts:\nBig(a)\nRules:\nBig($x) && Wet($x) >>> Cold($x)\n" + rules(
        ["Wet(a)"], "Cold(a)"
    )
    assert outcome(text, "rules") == "A"


def test_a_predicate_may_have_the_name_of_a_heading():
    assert outcome(fol(["Premise(rain)", "Conclusion(flood)"], "Premise(rain)"), "fol") == "A"


@pytest.mark.parametrize(
    "premises",
    [
        [f"{FACT} ::: Hoot is an owl.", "All owls are birds.", "Old(hoot) ::: Hoot is old."],
        [FACT, "For every bird, Owl(x) → Bird(x)"],
        [FACT, "All owls are birds ::: All owls are birds."],
        ["All owls are birds.", "Hoot is an owl."],
    ],
)
def test_an_untranslated_premise_is_an_error_and_is_not_dropped(premises):
    assert outcome(fol(premises, GOAL), "fol") == "syntax"


def test_line_numbers_refer_to_the_extracted_program():
    reply = f"Let me see.\n\n```\n{fol([FACT, 'Owl(x) < 3 ::: few'], GOAL)}\n```"
    assert run_program(reply, "fol").message.endswith("line 3: Owl(x) < 3")
    assert extract_program(reply, "fol").split("\n")[2] == "Owl(x) < 3 ::: few"


@pytest.mark.parametrize("reply", ["", " I cannot do that. "])
def test_no_program(reply):
    assert run_program(reply, "fol").message == "Syntax: the reply holds no program."


@pytest.mark.parametrize("invisible", ["\ufeff", "\u200b", "\u2060"])
def test_invisible_characters_change_nothing_wherever_they_stand(invisible):
    reply = "\n" + "\n".join(invisible + line for line in PROGRAM.split("\n"))
    assert extract_program(reply, "fol") == PROGRAM


def test_same_program_ignores_only_glosses_and_white_space():
    glossed = "Predicates:\nOwl(x) ::: an owl\n" + fol(
        [RULE.replace(" ", ""), FACT + " ::: a"], GOAL
    )
    assert same_program(PROGRAM, f"```\n{glossed}\n```", "fol")
    assert not same_program(PROGRAM, fol([RULE, FACT], "¬" + GOAL), "fol")
    assert not same_program(PROGRAM, fol([RULE], f"{FACT}\n{GOAL}"), "fol")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (PROGRAM, "fol"),
        ("Predicates:\nBig($x, bool)\n" + rules(["Big(a, True)"], "Big(a, True)"), "rules"),
        (constraints(["s = EnumSort([a])"]), "constraints"),
        ("s = EnumSort([a])", "constraints"),
        ('{"facts": ["Big(a, True)"], "query": "Big(a, True)"}', "rules"),
        ('{"premises": ["Big(a)"], "conclusion": "Big(a)"}', "fol"),
        ("There are 2 houses.\n - Name: `Ada`, `Bruno`\n## Clues:\n1. Ada is first.", None),
        ("", None),
    ],
)
def test_detect_language(text, language):
    assert detect_language(text) == language


PIECES = [
    *PROGRAM.split("\n"), "Predicates:", "Facts:", "Rules:", "Query:", "# Declarations",
    "# Constraints", "# Options", "s = EnumSort([a, b])", "f = Function([s] -> [s])", "f(a) == b",
    "is_sat(f(a) == a)", "P($x) >>> Q($x)", "```", "------", "Some words.", "Answer:", "- ", "`",
    "**", " ::: ", "And(", ")", ",", "# ", "<think>", "</think>", "word", "Question", "$",
]  # fmt: skip
REPLIES = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(["\n", "\n", ""]))
).map(lambda parts: "".join(piece + end for piece, end in parts))


@settings(max_examples=500)
@given(REPLIES, st.sampled_from(["fol", "rules", "constraints"]))
@example("Premises: ::: \n∀x (Owl(x) → Bird(x))\n", "fol")
def test_extracting_twice_changes_nothing(reply, language):
    program = extract_program(reply, language)
    assert extract_program(program, language) == program
    verdict = run_program(reply, language)
    assert (verdict.reason is None) == bool(verdict.answer or verdict.solution)
