import json
import re

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.twins.proofwriter import twin_of
from tests.support.rule_texts import depths, label_and_depth, read_problem

PROBLEM = {
    "id": "made-up",
    "context": "The bald eagle sees the cow. The cow is red. Red, big things are kind. "
    "If someone is kind then they do not chase the bald eagle.",
    "question": "Is this true? The cow does not see the bald eagle.",
    "options": ["A) True", "B) False", "C) Unknown"],
    "answer": "C",
}


def symbols(problem):
    sentences, asked = read_problem(problem)
    literals = [literal for body, head in sentences for literal in body + head]
    return [symbol for literal in [*literals, asked] for symbol in literal]


def shape(problem):
    """Its words, with a dot for each that is not part of the frame."""
    text = f"{problem['context']} {problem['question']}".replace("bald eagle", "eagle")
    content = {str(symbol).lower().split()[-1] for symbol in symbols(problem)}
    content -= {"true", "false"}
    return re.sub(rf"\b(?:{'|'.join(map(re.escape, content))})(?=s?\b)", "·", text.lower())


def is_in_alphabetical_order(problem):
    sentences, _ = read_problem(problem)
    subjects = [head[0][2] for body, head in sentences if not body]
    return subjects == sorted(subjects)


@pytest.mark.parametrize("split", ["dev", "test"])
def test_every_official_twin_keeps_its_label_and_depth_in_other_words(data, split):
    problems = json.loads((data / f"proofwriter/{split}.json").read_text(encoding="utf-8"))
    assert len(problems) == 600
    for problem in problems:
        twin = twin_of(problem)
        original, read = read_problem(problem), read_problem(twin)
        assert label_and_depth(*read) == label_and_depth(*original)
        assert label_and_depth(*read)[0] == twin["answer"] == problem["answer"]
        assert sorted(depths(read[0]).values()) == sorted(depths(original[0]).values())
        assert twin["context"] != problem["context"]
        renaming = set(zip(symbols(problem), symbols(twin), strict=True))
        assert len(renaming) == len(set(symbols(problem)))
        assert len(set(symbols(twin))) == len(renaming)
        assert is_in_alphabetical_order(twin)
        assert shape(twin) == shape(problem)


def test_a_twin_has_the_same_keys_and_keeps_capitals_and_agreement():
    assert twin_of(PROBLEM, generator=1) | {"context": ""} == PROBLEM | {
        "id": "made-up-twin",
        "context": "",
        "question": "Is this true? The bald eagle does not chase the cow.",
    }
    assert {twin_of(PROBLEM, seed=seed, generator=1)["context"] for seed in range(-5, 5)} == {
        f"The cow chases the bald eagle. The bald eagle is {a}. {a.title()}, {b} things are {c}. "
        f"If someone is {c} then they do not see the cow."
        for a, b, c in [("big", "kind", "red"), ("kind", "red", "big")]
    }


def test_an_item_in_other_words_is_refused_and_not_passed_off_as_its_own_twin():
    with pytest.raises(LogicError, match="made-up has no twin"):
        twin_of(PROBLEM | {"context": "Odile is brave.", "question": "True? Odile is shy."})
