import re
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.generators.proofwriter import COUNT, LEVELS, MAX_LEVEL, generate_problem
from lm_eval_tasks.scorers.choice import grade_choice
from tests.support.rule_texts import (
    classical_label,
    depths,
    label_and_depth,
    opposite,
    read_problem,
    read_sentence,
)


def mended(sentences):
    """Each theory in which the facts about one person are those about another."""
    facts = [literal for body, head in sentences if not body for literal in head]
    people = {fact[2] for fact in facts}
    for wrong, right in permutations(people, 2):
        moved = [(s, name, wrong, other) for s, name, who, other in facts if who == right]
        ties = [fact for fact in facts if fact[3] in people]
        own = [fact for fact in moved if fact[3] not in people]
        yield [*(sentence for sentence in sentences if sentence[0]), ([], ties + own)]


def confirm(problem):
    sentences, asked = read_problem(problem)
    answer, level = problem["answer"], problem["level"]
    assert label_and_depth(sentences, asked) == (answer, None if answer == "C" else level)
    assert classical_label(sentences, asked) == answer
    # What cannot be proved is one link short of a proof of the same depth.
    missing = {asked, opposite(asked)} - depths(sentences).keys()
    for theory in mended(sentences):
        known = depths(theory)
        missing -= {literal for literal in missing if known.get(literal) == level}
        if not missing:
            return
    pytest.fail(f"no near-proof of {missing}")


@pytest.mark.parametrize("level", LEVELS)
def test_every_default_problem_is_solved_again_from_its_text(level):
    for index in range(COUNT):
        confirm(generate_problem(level, index=index))


@settings(max_examples=20)
@given(level=st.integers(1, 70), seed=st.integers(), index=st.integers(0, 10**9))
def test_other_problems_are_solved_again_from_their_text(level, seed, index):
    confirm(generate_problem(level, seed=seed, index=index))


def test_the_deepest_problem_is_solved_again_from_its_text():
    confirm(generate_problem(MAX_LEVEL))


@pytest.mark.parametrize("level", LEVELS)
def test_the_trace_derives_each_step_at_its_depth_and_ends_in_the_answer(level):
    for index in range(6):
        problem = generate_problem(level, index=index)
        known, trace = depths(read_problem(problem)[0]), problem["reasoning_trace"]
        steps = re.findall(r"^Step \d+: (.+)\.$", trace, re.MULTILINE)
        assert len(steps) == level
        for depth, step in enumerate(steps, 1):
            for sentence in step.split(". "):
                reason, result = sentence.split(", so ")
                state, *ties = reason.split(", and ")
                for text, expected in [
                    (state, depth - 1),
                    (result, depth),
                    *((t, 0) for t in ties),
                ]:
                    assert {known[literal] for literal in read_sentence(text)[1]} == {expected}
        assert grade_choice(trace, problem).scores["acc"] == 1


@pytest.mark.parametrize("level", LEVELS)
def test_the_text_is_at_most_three_times_as_long_as_that_of_generator_1(level):
    old, new = (
        sum(len(generate_problem(level, index=i, generator=g)["context"]) for i in range(COUNT))
        for g in (1, 2)
    )
    assert new <= 3 * old


def test_no_verb_is_said_twice_in_a_row():
    text = " ".join(generate_problem(50, index=index)["context"] for index in range(COUNT))
    assert not re.search(r"\b(\w+) the \w+ and \1 the", text)
