import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.generators.folio import COUNT, LEVELS, MAX_LEVEL, generate_problem
from tests.support.story_texts import parts_of, read_problem, solve

SUBJECT = re.compile(r"anyone who is a (\w+)|(?:^|\. )(\w+) [^.,]+, (?!then|or|but|and)[^.]+ and ")


def confirm(problem):
    """Each subject in turn: one has a proof, one has a refutation, and one has neither."""
    subjects = {"".join(found) for found in SUBJECT.findall(problem["context"])}
    subjects -= {"If", "Anyone", "Whoever", "Everyone"}
    (asked,) = (subject for subject in subjects if subject in problem["question"])
    labels = {}
    for subject in subjects:
        question = problem["question"].replace(asked, subject)
        premises, statement = read_problem({**problem, "question": question})
        labels[subject], needed = solve(premises, statement)
        assert needed is None or len(needed) == problem["level"] == len(premises) / 3
    assert labels[asked] == problem["answer"]
    assert sorted(labels.values()) == ["A", "B", "C"]


@pytest.mark.parametrize("level", LEVELS)
def test_every_default_problem_is_solved_again_from_its_text(level):
    for index in range(COUNT):
        confirm(generate_problem(level, index=index))


@settings(max_examples=12)
@given(level=st.integers(2, MAX_LEVEL), seed=st.integers(), index=st.integers(0, 10**9))
def test_other_problems_are_solved_again_from_their_text(level, seed, index):
    confirm(generate_problem(level, seed=seed, index=index))


def test_proofs_need_every_connective_and_quantifier():
    used = set()
    for index in range(12):
        _, needed = solve(*read_problem(generate_problem(12, index=index)))
        used |= {part[0] for premise in needed or [] for part in parts_of(premise)}
    assert used == {"atom", "forall", "exists", "not", "and", "or", "xor", "=>"}


def test_or_always_says_whether_both_may_hold():
    text = " ".join(generate_problem(20, index=index)["context"] for index in range(COUNT))
    marked = re.findall(r"either [^.,]+ or [^.,]+, (or both|but not both)", text)
    assert set(marked) == {"or both", "but not both"}
    assert len(re.findall(r" or (?!both)", text)) == len(marked)
