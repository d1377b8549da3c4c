import re
from collections import Counter
from functools import cache, partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.mathgap import ALL_FAMILIES, Style, draw_examples, generate_problem
from lm_eval_tasks.generators.mathgap.families import MAX_DISTRACTORS, MAX_NUMBER, MAX_STEPS
from lm_eval_tasks.scorers.mathgap import grade_number
from lm_eval_tasks.scorers.number.equations import read_equations
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.equations import run_equations
from lm_eval_tasks.solvers.mathgap import solve
from lm_eval_tasks.tasks.table import METHODS
from tests.support.mixed_texts import read_mixed
from tests.support.runs import Scripted, run

LEVELS = ALL_FAMILIES["mixed"].levels


@cache
def default_problems():
    return MathGap(Settings(), "mixed").problems()[:]


def sentences(text):
    return text.removesuffix(".").split(". ")


def check_against_text(problem):
    reading = read_mixed(problem["problem"])
    solution = solve(reading.problem)
    assert solution.answer == problem["answer"]
    assert reading.steps() == problem["level"] == len(problem["steps"])
    assert reading.depth() == problem["depth"]
    assert len(solution.needed) == problem["width"] <= 3 * problem["level"] + 1
    assert all(held > 0 and held == int(held) for held in solution.holdings.values())
    assert run_equations(problem["program"]).answer == str(problem["answer"])

    trace = problem["reasoning_trace"]
    facts = [sentence for sentence in sentences(trace) if "=" not in sentence]
    needed = [reading.problem.sentences[place] for place in solution.needed]
    untimed = partial(re.compile("^(Then|Next,|After that,|Earlier,) ").sub, "")
    assert sorted(map(untimed, facts)) == sorted(map(untimed, needed))
    assert trace.count("Earlier, ") == len(re.findall(r"Earlier, [^.]+\. So before that", trace))
    assert trace.count("Earlier, ") == trace.count("So before that")
    assert [equation.holds for equation in read_equations(trace)] == [True] * problem["level"]
    assert grade_number(trace, problem).scores["acc_lenient"] == 1
    return reading, solution


def mentioned(relation):
    return {part for holding in relation.terms for part in (holding.person, holding.item)}


@pytest.mark.parametrize("level", LEVELS)
def test_every_default_problem_is_solved_again_and_no_name_or_item_marks_the_irrelevant(level):
    problems = [problem for problem in default_problems() if problem["level"] == level]
    assert len(problems) == 40
    rules = set()
    for problem in problems:
        reading, solution = check_against_text(problem)
        rules |= {reading.forms[place] for place in solution.needed}
        assert max(solution.holdings.values()) <= 1000
        relations = reading.problem.relations
        real = set().union(*(mentioned(r) for r in relations if r.sentence in solution.needed))
        marked = {relation.sentence for relation in relations if mentioned(relation) - real}
        irrelevant = len(reading.problem.sentences) - len(solution.needed)
        assert 0 < irrelevant <= 3 * (irrelevant - len(marked))
    assert rules == {"container", "comparison", "transfer", "rate", "partwhole", "comp_eq"}
    assert Counter(problem["answer"] for problem in problems).most_common(1)[0][1] <= 5


@st.composite
def styles(draw):
    low = draw(st.integers(1, 5) | st.integers(1, MAX_NUMBER - 1))
    high = draw(st.just(low + 1) | st.integers(low + 1, MAX_NUMBER))
    return Style(distractors=draw(st.sampled_from([0, 1, MAX_DISTRACTORS])), numbers=(low, high))


@settings(max_examples=60)
@given(st.integers(1, 4) | st.integers(1, 30), styles(), st.integers(), st.integers(0))
def test_any_settings_give_a_problem_with_its_one_answer(level, style, seed, index):
    problem = generate_problem("mixed", level, seed=seed, index=index, style=style)
    check_against_text(problem)
    low, high = style.numbers
    assert all(low <= int(number) <= high for number in re.findall(r"\d+", problem["problem"]))

    plain = generate_problem(
        "mixed", level, seed=seed, index=index, style=Style(numbers=(low, high))
    )
    kept = [s for s in sentences(problem["problem"]) if s in sentences(plain["problem"])]
    assert kept == sentences(plain["problem"])
    assert len(sentences(problem["problem"])) == len(kept) + style.distractors


def test_a_proof_with_full_names_is_solved_again_and_the_longest_by_its_program():
    problem = generate_problem("mixed", 120)
    assert re.search("time. [A-Z][a-z]+ [A-Z]", problem["problem"])
    check_against_text(problem)
    longest = generate_problem("mixed", MAX_STEPS)
    assert run_equations(longest["program"]).answer == str(longest["answer"])


def test_the_reader_keeps_track_of_time_and_rates():
    reading = read_mixed(
        "Ada has 4 tins. Each of Ada's tins holds 5 beads, and Ada has no other beads. Cy has 1 "
        "more bead than Ada. Then Ada gives Ben 3 beads. Now Dan has 2 fewer tins than Ada has "
        "beads. In the end, how many tins does Dan have?"
    )
    solution = solve(reading.problem)
    assert (solution.answer, solution.needed) == (15, {0, 1, 3, 4})
    assert reading.steps() == 3


def test_what_mixed_lacks_is_refused():
    with pytest.raises(LogicError, match=r"steps of a mixed problem .* 1 to 1000, not 0"):
        generate_problem("mixed", 0)
    with pytest.raises(LogicError, match="mixed is zero-shot"):
        draw_examples("mixed", 2, "iid", 3)


@pytest.mark.parametrize("suffix", METHODS)
def test_every_method_gives_full_marks_for_the_gold_and_shows_none_of_it(suffix):
    problems = {problem["id"]: problem for problem in default_problems()}
    gold = "program" if "logiclm" in suffix else "reasoning_trace"
    model = Scripted(lambda request: problems[request.doc["id"]][gold])
    result = run(model, f"mathgap_mixed{suffix}", {"samples": 2, "rounds": 1}, limit=3)
    assert result.scores["acc"] == 1
    first = model.requests[0]
    assert problems[first.doc["id"]]["problem"] in first.args[0]
    assert problems[first.doc["id"]][gold] not in first.args[0]
