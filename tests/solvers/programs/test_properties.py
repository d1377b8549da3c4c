"""Random programs in random notation and markup."""

import random
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.prover import compare, random_formula
from lm_eval_tasks.scorers.programs import score_program
from lm_eval_tasks.solvers.programs import read_program
from lm_eval_tasks.solvers.programs.constraints.tree import Binders, Call
from lm_eval_tasks.solvers.programs.reading.layouts import LAYOUTS
from tests.solvers.programs.test_constraints import CONDITIONS, SMALL
from tests.solvers.programs.test_rules import FACTS, RULES, atoms

FOL_SPELLINGS = [
    {},
    {"∧": "&", "∨": "|", "¬": "~", "→": "->", "↔": "<->", "⊕": "xor", "∀": "forall "},
    {"∧": "&&", "∨": "||", "¬": "!", "→": "=>", "↔": "<=>"},
    {"∧": "and", "∨": "or", "¬": "not ", "→": "implies", "↔": "iff", "∀": "for all ", "∃!": "∃!",
     "∃": "there exists "},
    {"∧": r"\land", "∨": r"\vee", "¬": r"\neg ", "→": r"\to", "↔": r"\iff", "⊕": r"\oplus",
     "∀": r"\forall ", "∃!": r"\exists! ", "∃": r"\exists ", "Tall": r"\text{Tall}"},
    {"→": "⇒", "↔": "⇔", "ada": "Ada", "Rain": "Rain()"},
]  # fmt: skip
RULE_SPELLINGS = [
    {},
    {">>>": "⇒", "&&": "∧", "$x": "$x$", "$y": "$y$"},
    {">>>": "->", "&&": "and", "$": "?", "True": "true"},
    {">>>": r"\Rightarrow", "&&": r"\land", "$": r"\$", "False": r"\text{False}"},
    {", True)": ")", ", False)": ") == False", "&&": ","},
]
MARKERS = ["", "", "- ", "* ", "{n}. ", "({n}) ", "  + "]
WRAPS = ["{}", "{}", "`{}`", "**{}**"]
GLOSSES = ["", "", " ::: As was said.", ": The text says so.", " — the text says so", " # the text"]
HEADINGS = ["{}:", "**{}:**", "### {}", "## 2. {}", "**{}**", "__{}__:"]
WRAPPERS = [
    "{}",
    "Sure! Here is the program.\n\n```text\n{}\n```\n\nLet me know if you need more.",
    "<think>\nPremises:\nRain\n</think>\n<answer>\n{}\n</answer>",
    "{}\n\n**Explanation:**\nEach line follows one sentence.\n\n**Answer:** True",
    "{}\n------\nProblem:\nAnother one.",
]


def respelled(text, spellings):
    pattern = "|".join(map(re.escape, spellings)) or "$^"
    return re.sub(pattern, lambda found: spellings[found[0]], text)


def z3_style(tree, draw):
    """With operators for connectives, and comprehensions for binder lists."""
    match tree:
        case Call(name, (Binders(((variable, sort),)), body)):
            fold = {"ForAll": "And", "Exists": "any", "Count": "Sum"}.get(name, name)
            return f"{fold}([{z3_style(body, draw)} for {variable} in {sort}])"
        case Call("And" | "Or" | "Implies" as name, parts):
            signs = {"And": ["and", "&", "∧"], "Or": ["or", "||"], "Implies": ["=>", "→"]}[name]
            return "(" + f" {draw.choice(signs)} ".join(z3_style(p, draw) for p in parts) + ")"
        case Call("Not", (body,)):
            return f"(not {z3_style(body, draw)})"
    return str(tree)


@st.composite
def programs(draw):
    """A language, and for each heading its statements, in plain and in other notation."""
    language = draw(st.sampled_from(["fol", "rules", "constraints"]))
    dice = random.Random(draw(st.integers(0, 10**6)))
    if language == "fol":
        formulas = [random_formula(dice, dice.randint(0, 3)) for _ in range(dice.randint(2, 5))]
        sections = {"Premises": formulas[1:], "Conclusion": formulas[:1]}
        spellings = dice.choice(FOL_SPELLINGS)
    elif language == "rules":
        facts, implications = (draw(st.lists(s, min_size=1, max_size=3)) for s in (FACTS, RULES))
        sections = {"Facts": facts, "Rules": implications, "Query": [draw(atoms("a", "b"))]}
        spellings = dice.choice(RULE_SPELLINGS)
    else:
        asked = draw(CONDITIONS)
        options = [Call(name, (asked,)) for name in ("is_valid", "is_unsat")]
        stated = draw(st.lists(CONDITIONS, min_size=1, max_size=2))
        sections = {"Declarations": SMALL, "Constraints": stated, "Options": options}

    def other(tree):
        return (
            z3_style(tree, dice) if language == "constraints" else respelled(str(tree), spellings)
        )

    return language, {h: [(str(t), other(t)) for t in trees] for h, trees in sections.items()}, dice


def dressed(sections, dice):
    heading = dice.choice(HEADINGS)
    lines = []
    for title, statements in sections.items():
        lines += [heading.format(title), *[""] * dice.randint(0, 1)]
        for n, (_, text) in enumerate(statements, 1):
            wrap = r"\( {} \)" if "\\" in text else dice.choice(WRAPS)
            gloss = "" if text.isalpha() else dice.choice(GLOSSES)  # "Rain: ..." is a sentence
            lines.append(dice.choice(MARKERS).format(n=n) + wrap.format(text) + gloss)
    return lines


def solved(reply, language):
    options = ["A", "B"] if language == "constraints" else ["A", "B", "C"]
    verdict = score_program(reply, {"options": options}, language).verdict
    return verdict.answer or verdict.reason


@settings(max_examples=100)
@given(programs())
def test_notation_markup_and_wrappers_do_not_change_the_verdict(program):
    language, sections, dice = program
    plain = "\n".join(
        line for h, pairs in sections.items() for line in [f"{h}:", *(text for text, _ in pairs)]
    )
    reply = dice.choice(WRAPPERS).format(dice.choice(["\n", "\r\n"]).join(dressed(sections, dice)))
    if not read_program(reply, language).fault or "\n- " not in reply:  # a lone dash may be a sign
        assert solved(reply, language) == solved(plain, language) != "syntax", reply


DAMAGE = ["{}", "{} ⊆ Others", "{} ...", "Also {}", "{} or so it seems", "@{}", "({}", "{} %%"]


@settings(max_examples=300)
@given(programs())
def test_no_statement_is_dropped_without_a_word(program):
    """A damaged premise is either solved with the rest, or the reason for a syntax error."""
    language, sections, dice = program
    heading = list(sections)[-2]
    place = dice.randrange(len(sections[heading]))
    plain, other = sections[heading][place]
    sections[heading][place] = (plain, dice.choice(DAMAGE).format(other))
    lines = dressed(sections, dice)
    reply = "\n".join(lines)
    found = read_program(reply, language)
    accounted = {*found.numbers, *found.passed_over}
    assert accounted == {number for number, line in enumerate(lines, 1) if line}, reply
    if solved(reply, language) != "syntax":
        parse = LAYOUTS[language].parse
        read = [
            line
            for part in found.sections.values()
            for line in part
            if parse(line.code) is not None
        ]
        assert len(read) == sum(map(len, sections.values())), reply


def test_first_order_verdicts_agree_with_cvc5():
    tally = compare(40)
    assert tally.keys() == {"A", "B", "C", "contradictory premises"}
