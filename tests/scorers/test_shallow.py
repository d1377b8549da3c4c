import re
from statistics import mean

import pytest

from lm_eval_tasks.data.files import read_rows
from lm_eval_tasks.generators.mathgap import FAMILIES, generate_problem
from lm_eval_tasks.scorers.shallow import SHALLOW_RULES


def proofwriter():
    for item in read_rows("proofwriter/dev.json"):
        statement = item["question"].partition("?")[2]
        yield item["answer"] == ("B" if "not" in statement.split() else "A")


def zebralogic_mc():
    """A tie counts as a fair draw among the tied options."""
    for item in read_rows("zebralogic/mc_mode.parquet"):
        clues = item["puzzle"].partition("## Clues:")[2].lower()
        counts = {choice: clues.count(choice.lower()) for choice in item["choices"]}
        least = [choice for choice in counts if counts[choice] == min(counts.values())]
        yield (item["answer"] in least) / len(least)


def mathgap_partwhole():
    for level in FAMILIES["partwhole"].levels:
        for index in range(400):
            problem = generate_problem("partwhole", level, index=index)
            yield sum(map(int, re.findall(r"\d+", problem["problem"]))) == problem["answer"]


@pytest.mark.parametrize("task", SHALLOW_RULES)
def test_the_rule_scores_what_the_table_says(data, task):
    rules = {rule.__name__: rule for rule in (proofwriter, zebralogic_mc, mathgap_partwhole)}
    assert round(mean(map(float, rules[task]())), 2) == SHALLOW_RULES[task].score
