from collections import Counter
from functools import cache

import pytest

from lm_eval_tasks.generators.fallacies import ARMS, FALLACIES, PER_COUNT, generate_problem
from lm_eval_tasks.scorers.programs import score_program
from tests.support.story_texts import answer_by_cvc5, read_problem


@cache
def triplets(level, count):
    problems = [generate_problem(level, index=index) for index in range(count * PER_COUNT)]
    return list(zip(*[iter(problems)] * len(ARMS), strict=True))


@pytest.mark.parametrize(("level", "count"), [(3, 40), (1, 2), (8, 2), (50, 1)])
def test_cvc5_confirms_every_arm_from_its_text(level, count):
    for valid, lure, gap in triplets(level, count):
        answers = [answer_by_cvc5(*read_problem(arm)) for arm in (valid, lure, gap)]
        assert answers == [arm["answer"] for arm in (valid, lure, gap)]
        assert answers == [valid["bait"], "C", "C"]


def test_the_arms_differ_in_one_sentence_and_lure_and_gap_hardly_in_length():
    for arms in triplets(3, 40):
        assert [arm["arm"] for arm in arms] == list(ARMS)
        assert len({(arm["question"], arm["bait"], arm["triplet"]) for arm in arms}) == 1
        stories = zip(*(arm["context"].split(". ") for arm in arms), strict=True)
        ((_, lure, gap),) = [own for own in stories if len(set(own)) > 1]
        assert lure != gap
        assert abs(len(lure.split()) - len(gap.split())) <= 1


def test_each_fallacy_has_as_many_true_baits_as_false_ones():
    baits = Counter((valid["fallacy"], valid["bait"]) for valid, _, _ in triplets(3, 40))
    assert baits == {(name, bait): 20 for name in FALLACIES for bait in "AB"}


@pytest.mark.parametrize("level", [3, 50])
def test_the_gold_programs_give_the_answers(level):
    for problem in (arm for arms in triplets(level, 1) for arm in arms):
        assert score_program(problem["program"], problem, "fol").right
