from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_tasks.stats import racing
from lm_eval_tasks.stats.racing import Pool, Rules
from perf.race import RISING, Answered, plain, simulate, simulated


def pool(*sizes, benchmark="b", weight=1.0, cluster=lambda place: place):
    """Its levels follow each other, as in a file that is sorted by difficulty."""
    starts = [sum(sizes[:at]) for at in range(len(sizes) + 1)]
    return Pool(benchmark, [range(a, b) for a, b in pairwise(starts)], cluster, weight)


def beaten(pools, **runs):
    """Each run is a function from a task and a place to its score. Who beats whom at any look?"""
    rules, found = Rules(pools), {}
    for stages, stage in enumerate(rules.stages, 1):
        field = {
            run: Answered(stages, {t: {at: float(own(t, at)) for at in stage[t]} for t in stage})
            for run, own in runs.items()
        }
        found |= {run: rival for run in runs if (rival := rules.beaten_by(run, field, len(runs)))}
    return found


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
    assert "common" not in beaten(
        pools,
        rare=lambda _, at: at < 20 or at % 2,
        common=lambda _, at: (at >= 20 and at % 2) or at % 8 == 4,
    )


def test_questions_on_one_story_count_as_one_piece_of_evidence():
    runs = {"lucky": lambda _, at: at < 300, "other": lambda _, at: at >= 800}
    assert beaten({"t": pool(900)}, **runs) == {"other": "lucky"}
    assert not beaten({"t": pool(900, cluster=lambda at: at // 100)}, **runs)


def test_a_task_without_weight_decides_nothing():
    pools = {"plain": pool(300), "assisted": pool(300, weight=0)}
    runs = {"a": lambda task, _: task == "plain", "b": lambda task, _: task != "plain"}
    assert beaten(pools, **runs) == {"b": "a"}


def test_a_rival_that_lags_counts_on_what_it_has_answered_and_a_finisher_stays():
    rules = Rules({"t": pool(300)})
    worse, better = ({"t": dict.fromkeys(range(300), score)} for score in (0.0, 1.0))
    for stages, rival in ((2, "slow"), (len(rules.stages), None)):
        field = {"quick": Answered(stages, worse), "slow": Answered(1, better)}
        assert rules.beaten_by("quick", field, rivals=1) == rival


def test_the_level_counts_every_rival_and_every_look():
    assert racing.drop_level(rivals=15, stages=6) == pytest.approx(0.05 / 15 / 5)


@pytest.mark.parametrize("slots", [1, 4])
def test_a_few_simulated_races_keep_the_best_and_save_most_generations(slots):
    rates = simulate(simulated(RISING), plain(1000), trials=20, slots=slots)
    assert rates.kept == 1
    assert rates.generations < (0.33 if slots == 1 else 0.45)
