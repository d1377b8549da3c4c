"""Best-of-N for zebra puzzles: the oracle and the majority vote, from one set of samples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import comb
from typing import Any, TypeVar

from lm_eval_tasks.scorers.grades import Grade, Metric, outcome_of
from lm_eval_tasks.scorers.grid import Grid, read_grid
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.scorers.zebra import gold_grid

T = TypeVar("T")


def pass_at_k(samples: int, right: int, k: int) -> float:
    """The chance that `k` of the samples, drawn without replacement, include a right one."""
    return 1 - comb(samples - right, k) / comb(samples, k)


def majority(grids: Sequence[Grid | None]) -> int | None:
    """The index of the grid whose cells are, in sum, the most frequent.

    An unreadable sample neither votes nor wins, nor does a blank cell count. A tie goes to the
    earliest sample.
    """
    ballots = {at: _filled_cells(grid) for at, grid in enumerate(grids) if grid is not None}
    votes = Counter(cell for cells in ballots.values() for cell in cells)
    return max(ballots, key=lambda at: sum(map(votes.__getitem__, ballots[at])), default=None)


def curve_points(samples: int) -> list[int]:
    return [2**power for power in range(samples.bit_length())]


def blocks_of(samples: Sequence[T], k: int) -> list[Sequence[T]]:
    """Consecutive blocks of `k`, without the remainder."""
    return [samples[start : start + k] for start in range(0, len(samples) - k + 1, k)]


def metrics(samples: int) -> list[Metric]:
    curves = [f"{name}_at_{k}" for name in ("pass", "majority") for k in curve_points(samples)]
    return [Metric(name) for name in ("pass_at_n", "majority_acc", "puzzle_acc", *curves)]


def grade_samples(replies: Sequence[str], problem: Mapping[str, Any]) -> Grade:
    gold = gold_grid(problem)
    attributes = problem["solution"]["header"][1:]
    grids = [read_grid(answer_text(reply), len(gold), attributes) for reply in replies]
    total, right = len(grids), grids.count(gold)

    def vote_is_right(block: Sequence[Grid | None]) -> bool:
        return gold in block and block[majority(block) or 0] == gold

    voted = vote_is_right(grids)
    scores = {
        "pass_at_n": float(right > 0),
        "majority_acc": float(voted),
        "puzzle_acc": right / total,
    }
    for k in curve_points(total):
        blocks = blocks_of(grids, k)
        scores[f"pass_at_{k}"] = pass_at_k(total, right, k)
        scores[f"majority_at_{k}"] = sum(map(vote_is_right, blocks)) / len(blocks)
    answered = grids.count(None) < total
    return Grade(scores, outcome_of(replies[0], answered=answered, right=voted))


def _filled_cells(grid: Grid) -> list[tuple[int, str]]:
    cells = enumerate(cell for row in grid for cell in row)
    return [(place, cell) for place, cell in cells if cell and cell != "___"]
