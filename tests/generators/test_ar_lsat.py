import hashlib
import json
import re
from collections import Counter
from functools import cache

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.benchmarks.questions.prompts_ar_lsat import PROGRAM
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators import ar_lsat
from lm_eval_tasks.generators.ar_lsat import COUNT, LEVELS, MAX_LEVEL, MIN_LEVEL, generate_problem
from lm_eval_tasks.scorers.choice import grade_choice
from lm_eval_tasks.solvers.programs import run_program
from tests.support.game_solutions import checked_lines
from tests.support.game_texts import Question, read_game


@cache
def default_problems(level):
    return [generate_problem(level, index=index) for index in range(COUNT)]


def check_against_text(problem):
    question = Question(problem)
    assert question.right() == problem["answer"]
    assert len(question.game.people) == problem["level"]
    assert run_program(problem["program"], "constraints").answer == problem["answer"]
    return question


@pytest.mark.parametrize("level", LEVELS)
def test_every_default_problem_is_solved_again_from_its_text_and_by_its_program(level):
    questions = list(map(check_against_text, default_problems(level)))
    assert {question.game.kind for question in questions} == {"ordering", "assignment", "selection"}
    assert {question.kind for question in questions} >= {"could", "must", "cannot"}


def test_the_mix_of_questions_is_near_the_real_tests():
    questions = [Question(problem) for level in LEVELS for problem in default_problems(level)]
    share = Counter(question.kind for question in questions)
    share = {kind: 100 * count / len(questions) for kind, count in share.items()}
    assert 15 <= share["acceptable"] + share["partial"] <= 25
    assert all(15 <= share[kind] <= 35 for kind in ("could", "must", "cannot"))
    assert 5 <= share["substitution"] + share["list"] <= 12
    assert 0 < share.get("largest", 0) + share.get("smallest", 0) <= 3


def test_generator_1_gives_the_released_problems():
    problems = [generate_problem(n, index=i, generator=1) for n in LEVELS for i in range(15)]
    assert hashlib.sha256(json.dumps(problems).encode()).hexdigest()[:12] == "28c492930879"


@pytest.mark.parametrize("level", [5, 7, 11])
def test_each_line_of_a_worked_solution_holds(level):
    for problem in default_problems(level)[:15]:
        trace = problem["reasoning_trace"]
        assert checked_lines(Question(problem), trace) > 0
        assert grade_choice(trace, problem).scores["acc"] == 1
        assert len(trace) < 3 * ar_lsat.token_budget(level)


@settings(max_examples=15)
@given(st.integers(MIN_LEVEL, MAX_LEVEL), st.integers(), st.integers(0, 10**12))
def test_any_level_seed_and_index_give_a_problem_with_one_right_option(level, seed, index):
    check_against_text(generate_problem(level, seed=seed, index=index))


@pytest.mark.parametrize("level", LEVELS[:3])
def test_every_rule_is_needed_and_wrong_options_are_near_misses(level):
    for problem in default_problems(level)[:15]:
        question = Question(problem)
        game, supposed = question.game, question.supposed
        fewer = [game.rules[:n] + game.rules[n + 1 :] for n in range(len(game.rules))]
        for rule, others in zip(game.rules, fewer, strict=True):
            assert game.possible(z3.Not(rule), rules=others)
        for letter, (can, cannot) in zip("ABCDE", question.tests, strict=True):
            if question.kind in ("acceptable", "partial", "could"):
                assert any(game.possible(*supposed, *can, rules=others) for others in fewer)
            elif question.kind in ("must", "cannot"):
                ((counterexample,),) = cannot
                assert game.possible(*supposed, z3.Not(counterexample))
                if letter == problem["answer"]:
                    assert any(game.possible(*supposed, counterexample, rules=r) for r in fewer)


def test_the_reader_finds_another_answer_when_a_rule_is_reversed():
    problem = {
        "context": "A clinic is expecting three patients: Ada, Ben, and Cy. They are examined one "
        "at a time, and each exactly once. These rules apply: Ada is examined earlier than Ben. "
        "Cy is examined second.",
        "question": "Which one of the following must be true?",
        "options": [
            f"{letter}) {name} is examined {place}."
            for letter, (name, place) in zip(
                "ABCDE",
                map(str.split, ["Ada first", "Ada second", "Ada third", "Cy first", "Cy third"]),
                strict=True,
            )
        ],
    }
    assert Question(problem).right() == "A"
    problem["context"] = problem["context"].replace("earlier", "later")
    assert Question(problem).right() == "C"


@pytest.mark.parametrize("seed", [0, -7])
def test_answers_are_balanced_at_each_level_and_in_each_prefix_of_the_task(seed):
    rows = [[generate_problem(n, seed=seed, index=i)["answer"] for n in LEVELS] for i in range(15)]
    assert all(sorted(row) == list("ABCDE") for row in rows)
    for column in zip(*rows, strict=True):
        assert all(sorted(column[i : i + 5]) == list("ABCDE") for i in (0, 5, 10))


def test_up_to_five_different_questions_share_a_game():
    problems = default_problems(13)
    assert max(Counter(p["context"] for n in LEVELS for p in default_problems(n)).values()) == 5
    assert len({(p["context"], p["question"], *p["options"]) for p in problems}) == COUNT
    assert [read_game(p["context"]).kind for p in problems[:3]] == [
        "assignment",
        "selection",
        "ordering",
    ]


def test_a_problem_depends_only_on_its_level_seed_and_index():
    first = generate_problem(6, seed=4, index=8)
    kept = {**first, "options": list(first["options"])}
    first["options"].clear()
    assert generate_problem(6, seed=4, index=8) == kept
    ar_lsat._related_problems.cache_clear()
    assert generate_problem(6, seed=4, index=8) == kept
    assert generate_problem(6, seed=5, index=8)["context"] != kept["context"]


@pytest.mark.parametrize("level", [4, 17, 7.0, True, "7"])
def test_a_level_outside_the_range_is_refused(level):
    with pytest.raises(LogicError, match=r"is outside 5 to 16|is not a whole number"):
        generate_problem(level)


def test_each_example_of_the_program_prompt_gets_the_answer_of_its_text():
    examples = PROGRAM.split("------\n")[1:-1]
    assert len(examples) == 3
    for example in examples:
        _, context, question, choices, program = re.split(
            r"(?:Problem:|\nQuestion:|\nChoices:|\n###)\n", example
        )
        # The reader knows lists of three or more groups, which have commas.
        context = context.replace("slope or the", "slope, or the")
        options = [choice[1:] for choice in choices.splitlines()]
        read = Question({"context": context, "question": question, "options": options})
        assert run_program(program, "constraints").answer == read.right()
