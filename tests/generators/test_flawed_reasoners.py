"""Each plausible mistake costs the answer. `python -m perf.reasoners` measures more levels."""

import pytest

from perf.reasoners import TASKS, scores
from tests.reasoners import blind, games, rules, stories, word_problems

CHANCE = 100 / 3
PROPAGATION = "propagates, with no case split"


def problems(task, level, count, generator=2):
    return (TASKS[task][0](level, index=index, generator=generator) for index in range(count))


@pytest.mark.parametrize(
    ("task", "level", "module", "unseen"),
    [("proofwriter", 5, rules, blind.RULES), ("folio", 12, stories, blind.STORIES)],
)
def test_flawed_reasoners_stay_near_chance(task, level, module, unseen):
    reasoners = {"sound": module.sound, **module.REASONERS, **unseen}
    found = scores(reasoners, problems(task, level, 600))
    assert found.pop("sound") == 100
    assert {name: score for name, score in found.items() if abs(score - CHANCE) > 10} == {}


def test_propagation_solves_under_half_of_each_kind_of_game_and_less_of_larger_ones():
    reasoner = {PROPAGATION: games.REASONERS[PROPAGATION]}
    middle, high = (scores(reasoner, problems("ar_lsat", level, 120)) for level in (9, 13))
    assert len(middle) == 3
    assert all(high[kind] < middle[kind] <= 50 for kind in middle)


@pytest.mark.parametrize("level", [10, 20])
def test_time_order_and_both_parties_matter_in_mixed_problems(level):
    reasoners = {"sound": word_problems.sound, **word_problems.REASONERS}
    found = scores(reasoners, problems("mathgap_mixed", level, 60))
    assert found.pop("sound") == 100
    assert max(found.values()) <= 25


@pytest.mark.parametrize(
    ("task", "level", "names"),
    [
        ("proofwriter", 10, ["ignores the direction of rules", "affirms the consequent"]),
        ("proofwriter", 10, ["goes backwards by the first rule that fits"]),
        ("folio", 12, ["closes one case of two", 'takes "some" for "all"']),
        ("mathgap_mixed", 10, list(word_problems.REASONERS)),
        ("ar_lsat", 5, [PROPAGATION]),
    ],
)
def test_the_same_reasoners_do_solve_the_problems_of_generator_1(task, level, names):
    reasoners = {name: TASKS[task][2][name] for name in names}
    assert min(scores(reasoners, problems(task, level, 30, generator=1)).values()) >= 80
