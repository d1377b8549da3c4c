import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.generators.folio import COUNT, LEVELS, MAX_LEVEL, generate_problem
from lm_eval_tasks.scorers.choice import grade_choice
from tests.support.story_texts import (
    atoms_of,
    parts_of,
    read_problem,
    read_sentence,
    refuted,
    solve,
)

SUBJECT = re.compile(r"anyone who is a (\w+)|(?:^|\. )(\w+) [^.,]+, (?!then|or|but|and)[^.]+ and ")


def confirm(problem):
    """Each subject in turn: one has a proof, one has a refutation, and one has neither."""
    subjects = {"".join(found) for found in SUBJECT.findall(problem["context"])}
    subjects -= {"If", "Anyone", "Whoever", "Everyone", "At"}
    (asked,) = (subject for subject in subjects if subject in problem["question"])
    labels = {}
    for subject in subjects:
        question = problem["question"].replace(asked, subject)
        premises, statement = read_problem({**problem, "question": question})
        labels[subject], needed = solve(premises, statement)
        assert needed is None or len(needed) == problem["level"]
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


def test_no_premise_is_repeated_and_no_sentence_is_stilted():
    for index in range(COUNT):
        problem = generate_problem(20, index=index)
        premises, _ = read_problem(problem)
        conditionals = [premise for premise in premises if premise[0] == "forall"]
        named = [frozenset(atoms_of([one])) for one in conditionals if "'or'" not in repr(one)]
        assert max(Counter(named).values()) <= 2  # a split on a literal and its denial
        assert not re.search(r"nobody who does not [^.]+ does not", problem["context"])
        assert not re.search(r"\b(\w+s) (?:the |a )?\w+ and \1 [^.,]+, then", problem["context"])


@pytest.mark.parametrize("level", [2, 5, 12])
def test_each_step_of_the_trace_follows_from_the_premises_that_it_quotes(level):
    for index in range(6):
        problem = generate_problem(level, index=index)
        trace = re.sub(r"\bthis (?!statement)\w+", "Kim", problem["reasoning_trace"])
        known = read_sentence(re.search(r"We are told that (.+)\.", trace)[1])
        for step in re.findall(r"^Step \d+: (.+)", trace, re.MULTILINE):
            quoted = re.findall(r'"(.+?)\."', step)
            assert all(text in problem["context"] for text in quoted)
            found = read_sentence(re.findall(r"(?:So|Hence) ([A-Z][^.]+)\.", step)[-1])
            assert refuted([known, *map(read_sentence, quoted), ("not", found)])
            known = found
        assert grade_choice(trace, problem).scores["acc"] == 1
