"""What the generators of ProofWriter and FOLIO problems both promise."""

import hashlib
import json
from collections import Counter

import pytest

from lm_eval_tasks.benchmarks.datasets import QUESTION_SETS
from lm_eval_tasks.benchmarks.questions import prompts_folio, prompts_proofwriter
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import folio, proofwriter, three_way
from lm_eval_tasks.scorers.programs import score_program
from tests.support import rule_texts, story_texts

LANGUAGES = {proofwriter: "rules", folio: "fol"}
both = pytest.mark.parametrize("family", LANGUAGES, ids=["proofwriter", "folio"])


def task_order(family, count, seed=0, **given):
    return [
        family.generate_problem(level, seed=seed, index=index, **given)
        for index in range(count)
        for level in family.LEVELS
    ]


@both
@pytest.mark.parametrize("seed", [0, 1, -7])
def test_every_prefix_of_a_task_and_of_a_level_is_balanced(family, seed):
    problems = task_order(family, 6, seed)
    by_level = [[p for p in problems if p["level"] == level] for level in family.LEVELS]
    for series in [problems, *by_level]:
        for length in range(1, len(series) + 1):
            counts = Counter(problem["answer"] for problem in series[:length])
            assert max(counts.values()) - min(counts[letter] for letter in "ABC") <= 1
    assert family.COUNT % 3 == 0


@both
def test_the_context_does_not_depend_on_the_label(family, monkeypatch):
    variants = []
    for label in range(3):
        monkeypatch.setattr(three_way, "label_of", lambda *_, label=label: label)
        variants.append(task_order(family, 2))
    for problems in zip(*variants, strict=True):
        assert [problem["answer"] for problem in problems] == ["A", "B", "C"]
        assert len({problem["context"] for problem in problems}) == 1
        questions = [problem["question"].split() for problem in problems]
        differing = [words for words in zip(*questions, strict=True) if len(set(words)) > 1]
        assert [len(set(words)) for words in differing] == [3]


@both
def test_the_gold_programs_give_the_answers(family):
    for problem in task_order(family, 6):
        assert score_program(problem["program"], problem, LANGUAGES[family]).right, problem["id"]


@both
@pytest.mark.parametrize("index", range(3))
def test_the_solver_takes_the_gold_programs_of_the_highest_level_that_it_is_given(family, index):
    level = QUESTION_SETS[family.__name__.rpartition(".")[2]].solver_level
    problem = family.generate_problem(level, seed=11, index=index)
    assert score_program(problem["program"], problem, LANGUAGES[family]).right


@pytest.mark.parametrize(
    ("family", "digest"),
    [(proofwriter, "a82ca2e99206"), (folio, "faa8d468cf4d")],
    ids=["rules", "fol"],
)
def test_generator_1_gives_the_released_problems(family, digest):
    text = json.dumps(task_order(family, 3, generator=1))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest


@both
def test_seeds_and_indices_give_different_problems(family):
    problems = [problem for seed in (-1, 0, 1, 2**70) for problem in task_order(family, 3, seed)]
    for key in ("id", "context"):
        assert len({problem[key] for problem in problems}) == len(problems)


@pytest.mark.parametrize(
    ("family", "level"), [(proofwriter, 0), (proofwriter, 501), (folio, 1), (folio, 51)]
)
def test_a_level_out_of_range_is_refused(family, level):
    with pytest.raises(LogicError, match=f"levels: {level} is outside"):
        family.generate_problem(level)


def rules_label(problem):
    return rule_texts.label_and_depth(*rule_texts.read_problem(problem))[0]


def story_label(problem):
    return story_texts.solve(*story_texts.read_problem(problem))[0]


@pytest.mark.parametrize(
    ("prompts", "language", "label"),
    [(prompts_proofwriter, "rules", rules_label), (prompts_folio, "fol", story_label)],
)
def test_the_prompts_examples_are_translated_rightly(prompts, language, label):
    _, *examples, last = prompts.PROGRAM.split("\n------\n")
    assert last == "Problem:\n[[PROBLEM]]\nQuestion:\n[[QUESTION]]\n###"
    assert examples
    for example in examples:
        _, context, _, question, _, program = example.split("\n", 5)
        problem = {"context": context, "question": question, "options": ["A)", "B)", "C)"]}
        assert score_program(program, problem, language).verdict.answer == label(problem)
