import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from lm_eval_tasks.stats.intervals import difference, estimate
from lm_eval_tasks.stats.standings import Part, Standings
from perf import verdicts
from perf.verdicts import Shape, field, simulate


def part(clusters=None, **scores):
    return Part(scores, clusters or range(len(next(iter(scores.values())))))


def test_each_benchmark_counts_once_and_its_methods_share_its_weight():
    large = [part(a=[1.0] * 900 + [0.0] * 100)]
    small = [part(a=[1.0, 0.0]), part(a=[0.0, 0.0])]
    assert Standings([large, small]).scores["a"].value == approx((0.9 + 0.25) / 2)


def test_one_task_gets_its_own_interval_and_test():
    a, b = (np.random.default_rng(0).random((2, 60)) < 0.5).astype(float).tolist()
    standings = Standings([[part(a=a, b=b)]])
    assert standings.scores["a"] == estimate(a)
    assert standings.difference("a", "b") == difference(a, b)


def test_the_interval_of_a_lead_is_welchs():
    a, b, c, d = map(np.random.default_rng(1).random, (30, 30, 200, 200))
    found = Standings([[part(x=a, y=b)], [part(x=c, y=d)]]).difference("x", "y")
    welch = stats.ttest_ind((a - b) / 2, (d - c) / 2, equal_var=False)
    assert found.estimate[1:] == approx(tuple(welch.confidence_interval()))
    assert found.p == approx(welch.pvalue)


def test_the_same_replies_under_a_second_method_add_no_certainty():
    once = part(a=[1.0] * 30 + [0.0] * 10, b=[0.0] * 20 + [1.0] * 20)
    other = [part(a=[1.0, 0.0] * 20, b=[0.0, 1.0] * 20)]
    single, double = Standings([[once], other]), Standings([[once, once], other])
    assert double.difference("a", "b").p == approx(single.difference("a", "b").p)
    assert double.scores["a"] == approx(single.scores["a"])


def test_two_problems_of_a_small_benchmark_decide_nothing():
    even = part(a=[1.0, 0.0] * 500, b=[0.0, 1.0] * 500)
    standings = Standings([[part(a=[1.0, 1.0], b=[0.0, 0.0])], [even]])
    assert (standings.winner, standings.contenders) == (None, ["a", "b"])
    assert standings.scores["a"].low < 0.6


def test_runs_that_never_differ_cannot_be_told_apart():
    standings = Standings([[part(a=[0.0] * 9, b=[0.0] * 9)]] * 2)
    assert (standings.leads["b"].p, standings.resolution("a", "b")) == (1, None)
    assert standings.scores["a"] == approx(estimate([0.0] * 18))


def test_a_run_far_behind_is_no_contender():
    rows = {"a": [1.0, 0.0] * 50, "b": [0.0, 1.0] * 50, "c": [0.0] * 100}
    assert Standings([[part(**rows)]] * 2).contenders == ["a", "b"]


@pytest.mark.parametrize("shapes", [verdicts.CLUSTERED, verdicts.LOPSIDED, [Shape(40, 6)]])
@pytest.mark.parametrize(("runs", "trials"), [(2, 200), (5, 60), (20, 20)])
def test_equal_runs_rarely_have_a_winner(shapes, runs, trials):
    error = math.sqrt(0.05 * 0.95 / trials)
    assert simulate(field(runs), shapes, trials).any_winner <= 0.05 + error


def test_real_leads_are_found():
    assert simulate(field(20, 5), verdicts.ONE, 60).first_wins >= 0.25
    assert simulate(field(2, 3), verdicts.FOUR, 100).first_wins >= 0.7


def test_the_lead_that_a_run_could_see_is_seen_four_times_in_five():
    random = np.random.default_rng(2)
    tie = Standings([verdicts.benchmark(random, field(2), shape) for shape in verdicts.FOUR])
    points = 100 * tie.resolution("0", "1").lead
    assert 0.7 <= simulate(field(2, points), verdicts.FOUR, 100).first_wins <= 0.9


def test_the_problems_said_to_be_needed_bring_the_lead_within_reach():
    rows = {"a": [1.0] * 12 + [0.0] * 28, "b": [0.0] * 12 + [1.0] * 8 + [0.0] * 20}
    growth = Standings([[part(**rows)]]).resolution("a", "b").growth
    larger = Standings([[part(**{run: row * round(growth) for run, row in rows.items()})]])
    assert larger.winner == "a"
    assert larger.resolution("a", "b").lead == approx(0.1, rel=0.02)
