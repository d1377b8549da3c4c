import math
import random

import pytest

from lm_eval_tasks.stats.frontier import Trial, estimate, stage_sizes
from tests.support.climbing import DEPTHS, ZEBRA, climb, logistic, simulate, weibull


@pytest.mark.parametrize(
    ("curve", "options", "largest_error"),
    [
        (logistic(4), {}, 1.4 * 2 / (4 * math.sqrt(200))),
        (weibull, {}, 0.07),
        (logistic(4, 0.08), {"ladder": DEPTHS, "chance": 1 / 3}, 0.13),
    ],
)
def test_simulated_frontiers_are_found(curve, options, largest_error):
    """perf/frontier.py has more runs and more curves."""
    coverage, error = simulate(curve, 100, **options)
    assert coverage >= 0.93
    assert error <= largest_error


@pytest.mark.parametrize(("ladder", "chance"), [(ZEBRA, 0), (DEPTHS, 1 / 3)])
def test_beyond_the_ladder_there_is_only_a_bound(ladder, chance):
    options = {"luck": random.Random(0), "ladder": ladder, "chance": chance}
    strong, weak = climb(lambda _: 0.97, 1, **options), climb(lambda _: 0.02, 1, **options)
    assert (strong.value, strong.low, strong.high) == (None, max(ladder), None)
    assert (weak.value, weak.low, weak.high) == (None, None, min(ladder))


def test_a_step_is_placed_between_its_rungs():
    found = climb(lambda times: times <= 1, 10.5, random.Random(0), ladder=DEPTHS)
    assert 9.8 < found.low < 10.5 < found.high < 11.2


def test_the_order_of_the_trials_does_not_matter():
    luck = random.Random(0)
    trials = [Trial(d, luck.random() < 5 / d, level=str(d)) for d in DEPTHS * 3]
    assert estimate(trials) == estimate(luck.sample(trials, len(trials)))


@pytest.mark.parametrize(
    ("count", "sizes"),
    [(200, [24, 40, 56, 80]), (1, [1]), (60, [24, 24, 12]), (1000, [120, 200, 280, 400])],
)
def test_stage_sizes(count, sizes):
    assert stage_sizes(count) == sizes
