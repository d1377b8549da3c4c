import re

import pytest

from lm_eval_tasks.benchmarks.zebra.official import PUZZLES
from lm_eval_tasks.data import files
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.twins.zebra import phrases_of, twin_of
from lm_eval_tasks.solvers.zebra import read_puzzle
from lm_eval_tasks.solvers.zebra.sat import solve


@pytest.fixture(scope="module")
def official(data):
    return files.read_rows(PUZZLES)


@pytest.fixture(scope="module")
def phrases(official):
    return phrases_of(official)


def frame(text):
    """All but the listed values and the clues' words."""
    return re.sub(r"`[^`]+`|(?<=\d\. ).+", "·", text)


def test_every_official_twin_has_the_same_clues_and_one_solution_that_differs_in_every_cell(
    official, phrases
):
    assert len(official) == 1000
    for problem in official:
        twin = twin_of(problem, phrases)
        original, read = read_puzzle(problem["puzzle"]), read_puzzle(twin["puzzle"])
        # A clue refers to values by their places in the lists, so this is a one-to-one map.
        assert read.clues == original.clues
        for old, new in zip(original.attributes, read.attributes, strict=True):
            assert (new.label, sorted(new.values)) == (old.label, sorted(old.values))
        assert frame(twin["puzzle"]) == frame(problem["puzzle"])

        (placement,) = solve(read)
        rows = read.rows(placement)
        assert twin["solution"] == {
            "header": problem["solution"]["header"],
            "rows": [[str(house), *row] for house, row in enumerate(rows, 1)],
        }
        for (_, *remembered), row in zip(problem["solution"]["rows"], rows, strict=True):
            assert all(old != new for old, new in zip(remembered, row, strict=True))


def test_a_twin_depends_on_its_seed_and_keeps_the_other_keys(official, phrases):
    problem = next(problem for problem in official if problem["size"] == "5*6")
    twin = twin_of(problem, phrases, seed=3)
    assert twin == twin_of(problem, phrases, seed=3) != twin_of(problem, phrases, seed=4)
    assert list(twin) == list(problem)
    assert (twin["id"], twin["size"]) == (f"{problem['id']}-twin", "5*6")


def test_a_puzzle_in_other_words_is_refused(official, phrases):
    problem = official[0]
    reworded = problem["puzzle"].replace("\n1. ", "\n1) ")
    with pytest.raises(LogicError, match="is not in the official words"):
        twin_of(problem | {"puzzle": reworded}, phrases)
    with pytest.raises(LogicError, match="no clue has words for"):
        twin_of(problem, phrases_of([problem]))
