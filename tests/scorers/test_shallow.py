import re
from statistics import mean

import pytest

from lm_eval_tasks.benchmarks.questions.fallacies import Fallacies
from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.generators.mathgap import FAMILIES, generate_problem
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings


def by_negation(split="dev"):
    for item in read_rows(f"proofwriter/{split}.json"):
        statement = item["question"].partition("?")[2]
        yield item["answer"] == ("B" if "not" in statement.split() else "A")


def least_mentioned():
    """A tie counts as a fair draw among the tied options."""
    for item in read_rows("zebralogic/mc_mode.parquet"):
        clues = item["puzzle"].partition("## Clues:")[2].lower()
        counts = {choice: clues.count(choice.lower()) for choice in item["choices"]}
        least = [choice for choice in counts if counts[choice] == min(counts.values())]
        yield (item["answer"] in least) / len(least)


def adding_up():
    for level in FAMILIES["partwhole"].levels:
        for index in range(400):
            problem = generate_problem("partwhole", level, index=index)
            yield sum(map(int, re.findall(r"\d+", problem["problem"]))) == problem["answer"]


def always_uncertain():
    return (problem["answer"] == "C" for problem in Fallacies(Settings()).problems())


def rule_of(recipe, **settings):
    method = build_method({**recipe, "method": "single_turn"}, Settings(**settings))
    return method.benchmark.shallow_rule


PROOFWRITER = {"benchmark": "questions", "dataset": "proofwriter"}
PARTWHOLE = {"benchmark": "mathgap", "family": "partwhole"}


@pytest.mark.parametrize(
    ("recipe", "settings", "apply"),
    [
        (PROOFWRITER, {}, by_negation),
        (PROOFWRITER, {"split": "test"}, by_negation),
        ({"benchmark": "zebralogic_mc"}, {}, least_mentioned),
        (PARTWHOLE, {}, adding_up),
        ({"benchmark": "fallacies"}, {}, always_uncertain),
    ],
)
def test_the_rule_scores_what_the_benchmark_says(data, recipe, settings, apply):
    assert round(mean(map(float, apply(**settings))), 2) == rule_of(recipe, **settings).score


def test_no_rule_is_claimed_for_other_problems():
    assert rule_of(PARTWHOLE, distractors=2) is None
    assert rule_of({**PARTWHOLE, "family": "transfer"}) is None
    assert rule_of({**PROOFWRITER, "dataset": "folio"}) is None
