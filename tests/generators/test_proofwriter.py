import re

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
    """Each theory in which one sentence of facts is about another person."""
    facts = [head for body, head in sentences if not body]
    people = {head[0][2] for head in facts}
    starts = [head for head in facts if head[0][3] not in people]
    for wrong in starts:
        for right in starts:
            if right is not wrong:
                moved = [(sign, name, wrong[0][2], other) for sign, name, _, other in right]
                kept = [s for s in sentences if s[1] is not wrong and s[1] is not right]
                yield [*kept, ([], moved)]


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


def test_the_lowest_levels_are_short():
    for level, words in [(1, 70), (2, 170)]:
        contexts = (generate_problem(level, index=index)["context"] for index in range(COUNT))
        assert max(len(context.split()) for context in contexts) <= words
