"""Best-of-N: the mean, the oracle and the majority vote, from one set of samples."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb
from typing import Any, TypeVar

from lm_eval_tasks.scorers.grades import Grade, Metric
from lm_eval_tasks.scorers.grid import Grid

T = TypeVar("T")
Vote = Callable[[Sequence[Any]], int | None]
"""From the samples' answers, None where there is none, to the index of the one that wins."""


def pass_at_k(samples: int, right: int, k: int) -> float:
    """The chance that `k` of the samples, drawn without replacement, include a right one."""
    return 1 - comb(samples - right, k) / comb(samples, k)


def plurality(answers: Sequence[Any]) -> int | None:
    """The index of the most frequent answer. A tie goes to the earliest sample."""
    given = [at for at, answer in enumerate(answers) if answer is not None]
    return max(given, key=lambda at: answers.count(answers[at]), default=None)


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


def metrics(samples: int, primary: str = "acc") -> list[Metric]:
    """The mean over samples is `acc`, and also stands under the benchmark's own name for it."""
    curves = [f"{name}_at_{k}" for name in ("pass", "majority") for k in curve_points(samples)]
    return list(map(Metric, dict.fromkeys(["pass_at_n", "majority_acc", primary, "acc", *curves])))


def grade_samples(grades: Sequence[Grade], vote: Vote, primary: str = "acc") -> Grade:
    """The outcome and the answer are those of the sample that wins the vote."""

    def winner(block: Sequence[Grade]) -> Grade:
        return block[vote([grade.answer for grade in block]) or 0]

    total, right = len(grades), sum(grade.right for grade in grades)
    chosen = winner(grades)
    scores = {"pass_at_n": float(right > 0), "majority_acc": float(chosen.right)}
    scores[primary] = scores["acc"] = right / total
    for k in curve_points(total):
        blocks = blocks_of(grades, k)
        scores[f"pass_at_{k}"] = pass_at_k(total, right, k)
        scores[f"majority_at_{k}"] = sum(winner(block).right for block in blocks) / len(blocks)
    return Grade(scores, chosen.outcome, answer=chosen.answer)


def _filled_cells(grid: Grid) -> list[tuple[int, str]]:
    cells = enumerate(cell for row in grid for cell in row)
    return [(place, cell) for place, cell in cells if cell and cell != "___"]
