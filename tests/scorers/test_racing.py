from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.stats import racing
from lm_eval_tasks.stats.racing import Pool
from perf.race import RISING, plain, simulate


def pool(*sizes, benchmark="b", weight=1.0, cluster=lambda place: place):
    """Its levels follow each other, as in a file that is sorted by difficulty."""
    starts = [sum(sizes[:at]) for at in range(len(sizes) + 1)]
    return Pool(benchmark, [range(a, b) for a, b in pairwise(starts)], cluster, weight)


def looks(pools, **runs):
    """Each run is a function from a task and a place to its score; None stands for a failure."""

    def answer(field, stage):
        return {
            run: {task: {at: float(runs[run](task, at)) for at in stage[task]} for task in stage}
            for run in field
            if runs[run]
        }

    return list(racing.race(list(runs), pools, racing.plan_stages(pools), answer))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.lists(st.integers(1, 150), min_size=1, max_size=6)),
        min_size=1,
        max_size=5,
    )
)
def test_stages_grow_to_the_whole_and_each_covers_every_task_and_level(tasks):
    pools = {str(at): pool(*sizes, benchmark=name) for at, (name, sizes) in enumerate(tasks)}
    stages = racing.plan_stages(pools)
    for task, own in pools.items():
        size = sum(map(len, own.levels))
        assert stages[-1][task] == dict.fromkeys(range(size), 1.0)
        assert len(stages[0][task]) >= min(size, racing.LEAST_OF_A_TASK)
        for stage in stages:
            for level in own.levels:
                assert sum(stage[task].get(at, 0) for at in level) == pytest.approx(len(level))
    for before, after in pairwise(stages):
        assert racing.size_of(before) < racing.size_of(after)
        assert all(before[task].keys() <= after[task].keys() for task in pools)


def test_a_stage_is_spread_over_its_file_and_evenly_over_benchmarks():
    pools = {"large": pool(9000, benchmark="x"), "small": pool(200, benchmark="y")}
    first = racing.plan_stages(pools)[0]
    assert len(first["large"]) == len(first["small"]) == 32
    assert min(Counter(at // 3000 for at in first["large"]).values()) >= 5


def test_rare_levels_do_not_outvote_the_common_one():
    """Twenty levels of one problem are all in the first stage, but are 2% of the score."""
    pools = {"task": pool(*[1] * 20, 980)}
    *_, last = looks(
        pools,
        rare=lambda _, at: at < 20 or at % 2,
        common=lambda _, at: (at >= 20 and at % 2) or at % 8 == 4,
    )
    assert next(iter(last.scores)) == "common"
    assert "common" not in last.dropped


def test_questions_on_one_story_count_as_one_piece_of_evidence():
    runs = {"lucky": lambda _, at: at < 300, "other": lambda _, at: at >= 800}
    assert any(look.dropped for look in looks({"t": pool(900)}, **runs))
    stories = {"t": pool(900, cluster=lambda at: at // 100)}
    assert not any(look.dropped for look in looks(stories, **runs))


def test_a_task_without_weight_decides_nothing_and_a_failure_drops_nobody():
    pools = {"plain": pool(300), "assisted": pool(300, weight=0)}
    (look,) = looks(
        pools, a=lambda task, _: task == "plain", b=lambda task, _: task != "plain", broken=None
    )
    assert (look.scores, look.dropped) == ({"a": 1.0, "b": 0.0}, ["b"])


def test_the_level_counts_every_rival_and_every_look():
    assert racing.drop_level(runs=16, stages=6) == pytest.approx(0.05 / 15 / 5)


def test_a_few_simulated_races_keep_the_best_and_save_most_generations():
    rates = simulate(RISING, plain(1000), trials=30)
    assert rates.kept == 1
    assert rates.generations < 0.33
    assert rates.loads < 3
