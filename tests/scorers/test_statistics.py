from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from lm_eval_tasks.scorers.grades import Share
from lm_eval_tasks.stats.intervals import difference, error_per_step, estimate, ryan


@pytest.mark.parametrize(("right", "total"), [(0, 20), (20, 20), (4, 16), (317, 1000), (1, 1)])
def test_the_interval_is_wilsons(right, total):
    expected = stats.binomtest(right, total).proportion_ci(method="wilson")
    scores = [1.0] * right + [0.0] * (total - right)
    assert estimate(scores) == approx((right / total, *expected))
    among_others = [*(Share(score, 1) for score in scores), Share(0, 0)]
    assert estimate(among_others) == approx((right / total, *expected))


def test_a_score_over_no_problems_is_undefined():
    assert estimate([Share(0, 0)]) is None
    assert difference([Share(0, 0)], [Share(1, 1)]) is None


def test_right_or_wrong_scores_get_mcnemars_exact_test():
    first = [1.0] * 30 + [0.0] * 14 + [1.0, 0.0] * 50
    second = [0.0] * 30 + [1.0] * 14 + [1.0, 0.0] * 50
    found = difference(first, second)
    assert found.p == approx(stats.binomtest(30, 44).pvalue)
    assert found.estimate == approx(
        (16 / 144, *stats.ttest_rel(first, second).confidence_interval())
    )


def test_fractions_get_the_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 80))
    found, expected = difference(first, second), stats.ttest_rel(first, second)
    assert (found.p, *found.estimate[1:]) == approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_equal_stories_are_tested_by_their_means():
    first, second = (np.random.default_rng(1).random((2, 40, 6)) < 0.5).astype(float)
    found = difference(first.ravel(), second.ravel(), np.repeat(range(40), 6).tolist())
    assert found.p == approx(stats.ttest_rel(first.mean(1), second.mean(1)).pvalue)


def test_copies_of_a_question_add_no_certainty():
    once = [1.0] * 25 + [0.0] * 15
    copies = estimate(np.repeat(once, 10), np.repeat(range(40), 10).tolist())
    assert copies == approx(estimate(once), abs=0.01)


def test_a_pooled_ratio_agrees_with_the_bootstrap():
    random = np.random.default_rng(2)
    cells = random.choice([4, 16, 36], 600)
    right = np.round(cells * random.beta(0.6, 0.6, 600))
    expected = stats.bootstrap(
        (right, cells),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        random_state=random,
    )
    found = estimate(list(map(Share, right, cells)))
    assert found[1:] == approx(expected.confidence_interval, abs=0.002)


def test_a_few_equal_gaps_are_not_certainty():
    assert difference([0.75] * 3, [0.25] * 3) == ((0.5, None, None), 0.25)
    assert difference([0.3, 0.6], [0.3, 0.6]).p == 1


def test_a_pair_is_no_surer_than_the_pairs_around_it():
    corrected = ryan({(0, 1): 0.001, (1, 2): 0.04, (0, 2): 0.01}, 3)
    assert corrected == approx({(0, 2): 0.03, (0, 1): 0.03, (1, 2): 0.06})


def real_pairs(models, clusters=None):
    """The pairs of models that are called different, the better one first."""
    order = np.argsort(-models.mean(1), kind="stable")
    columns = [[Share(x, 1) for x in models[at].tolist()] for at in order]
    pairs = combinations(range(len(models)), 2)
    p_values = {(i, j): difference(columns[i], columns[j], clusters).p for i, j in pairs}
    return {(order[i], order[j]) for (i, j), p in ryan(p_values, len(models)).items() if p < 0.05}


def test_five_equal_models_rarely_differ():
    trials = (np.random.default_rng(3).random((300, 5, 200)) < 0.5).astype(float)
    assert np.mean([bool(real_pairs(models)) for models in trials]) <= 0.05


def test_ignoring_stories_would_find_false_differences():
    random, stories = np.random.default_rng(4), np.repeat(range(40), 6).tolist()
    skill = np.repeat(random.beta(0.5, 0.5, (150, 3, 40)), 6, axis=2)
    trials = (random.random(skill.shape) < skill).astype(float)
    assert np.mean([bool(real_pairs(models, stories)) for models in trials]) <= 0.07
    assert np.mean([bool(real_pairs(models)) for models in trials]) > 0.25


def test_ten_points_on_a_thousand_problems_beat_all_four_rivals():
    chances = np.array([[0.55], [0.45], [0.45], [0.45], [0.45]])  # independent, so the hardest case
    trials = (np.random.default_rng(5).random((150, 5, 1000)) < chances).astype(float)
    wins = {(0, rival) for rival in range(1, 5)}
    assert np.mean([wins <= real_pairs(models) for models in trials]) >= 0.9


def test_the_error_rate_per_step_is_recovered():
    steps = np.repeat([7, 15, 31, 63], 400)
    rate = error_per_step(steps, np.random.default_rng(6).random(1600) < 0.97**steps)
    assert 0.026 < rate.low < 0.03 < rate.high < 0.036
    assert error_per_step([2] * 100, [True] * 64 + [False] * 36).value == approx(0.2)
    assert error_per_step([5] * 9, [True] * 9)[:2] == (0, 0)
    assert error_per_step([5] * 9, [False] * 9)[::2] == (1, 1)
