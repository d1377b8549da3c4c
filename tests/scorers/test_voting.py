from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_tasks.scorers.voting import grade_samples, majority, pass_at_k
from lm_eval_tasks.scorers.zebra import grade_grid
from tests.scorers.test_zebra import PROBLEM, RIGHT, WRONG


@pytest.mark.parametrize("samples", range(1, 9))
def test_pass_at_k_is_the_mean_over_all_subsets(samples):
    for right in range(samples + 1):
        for k in range(1, samples + 1):
            subsets = combinations([True] * right + [False] * (samples - right), k)
            assert pass_at_k(samples, right, k) == pytest.approx(fmean(map(any, subsets)))


@pytest.mark.parametrize(
    ("grids", "winner"),
    [
        ([[["a", "x"]], [["b", "y"]], [["a", "y"]]], 2),  # no two agree, but its cells do best
        ([[["a"]], [["b"]]], 0),
        ([None, None, [["a"]]], 2),
        ([[["___"]], [["___"]], [[None]], [["a"]]], 3),
        ([None, None], None),
    ],
)
def test_worked_votes(grids, winner):
    assert majority(grids) == winner


rows = st.lists(st.sampled_from(["a", "b", None]), min_size=2, max_size=2)


@given(st.lists(st.none() | st.lists(rows, min_size=2, max_size=2), max_size=8))
def test_the_vote_agrees_with_brute_force(grids):
    readable = [grid for grid in grids if grid]

    def agreement(grid):
        places = [(r, c) for r in (0, 1) for c in (0, 1) if grid[r][c]]
        return sum(grid[r][c] == other[r][c] for r, c in places for other in readable)

    assert majority(grids) == (grids.index(max(readable, key=agreement)) if readable else None)


def test_one_set_of_samples_gives_the_curves():
    grades = [grade_grid(reply, PROBLEM) for reply in (WRONG, RIGHT, "?", RIGHT)]
    assert grade_samples(grades, majority, "puzzle_acc").scores == {
        "puzzle_acc": 0.5, "acc": 0.5, "pass_at_n": 1, "majority_acc": 1,
        "pass_at_1": 0.5, "pass_at_2": pytest.approx(5 / 6), "pass_at_4": 1,
        "majority_at_1": 0.5, "majority_at_2": 0.5, "majority_at_4": 1,
    }  # fmt: skip
