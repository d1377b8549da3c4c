"""Grade a reply to a zebra puzzle."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric, Score, Share, outcome_of
from lm_eval_tasks.scorers.grid import Grid, read_grid
from lm_eval_tasks.scorers.grid.lenient import read_grid_leniently, read_value
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.solvers.zebra import Puzzle, PuzzleError, cached_puzzle
from lm_eval_tasks.solvers.zebra.puzzle import BUCKETS, Attribute, Placement

METRICS = (
    Metric("puzzle_acc"),
    Metric("cell_acc", pooled=True),
    NO_ANSWER,
    *(Metric(f"puzzle_acc_{bucket}", pooled=True) for bucket in BUCKETS),
    Metric("puzzle_acc_lenient"),
    Metric("clue_acc"),
)


def grade_grid(reply: str, problem: Mapping[str, Any]) -> Grade:
    """Grade a reply to a problem with the official table's `puzzle` and `solution`."""
    puzzle = readable_puzzle(problem["puzzle"]) or _without_clues(problem["solution"])
    attributes = problem["solution"]["header"][1:]
    gold = gold_grid(problem)
    text = answer_text(reply)
    grid = read_grid(text, puzzle.houses, attributes)
    solved = grid == gold
    kept = len(puzzle.clues) - len(broken_clues(puzzle, attributes, grid))
    scores: dict[str, Score] = {
        "puzzle_acc": float(solved),
        "cell_acc": right_cells(grid, gold),
        "no_answer": float(grid is None),
        **{f"puzzle_acc_{b}": Share.when(b == puzzle.size.bucket, solved) for b in BUCKETS},
        "puzzle_acc_lenient": float(
            solved or read_grid_leniently(text, puzzle, attributes) == gold
        ),
        "clue_acc": kept / len(puzzle.clues) if puzzle.clues else float(solved),
    }
    return Grade(scores, outcome_of(reply, answered=grid is not None, right=solved), answer=grid)


def right_cells(grid: Grid | None, gold: Grid) -> Share:
    cells = zip(chain(*grid or []), chain(*gold), strict=False)
    return Share(sum(a == b for a, b in cells), sum(map(len, gold)))


def readable_puzzle(text: str) -> Puzzle | None:
    """None for a puzzle in words that we cannot read, which is graded on its grid alone."""
    try:
        return cached_puzzle(text)
    except PuzzleError:
        return None


def _without_clues(solution: Mapping[str, Any]) -> Puzzle:
    _, *columns = zip(solution["header"], *solution["rows"], strict=True)
    attributes = tuple(Attribute(name, tuple(values)) for name, *values in columns)
    return Puzzle(len(solution["rows"]), attributes, ())


def gold_grid(problem: Mapping[str, Any]) -> Grid:
    return [[cell.lower().strip() for cell in row[1:]] for row in problem["solution"]["rows"]]


def broken_clues(puzzle: Puzzle, attributes: Sequence[str], grid: Grid | None) -> list[int]:
    """The indexes of the clues that a grid fails. One about a missing or repeated value fails."""
    placement = placement_of(puzzle, attributes, grid or [])
    return [index for index, clue in enumerate(puzzle.clues) if not clue.holds(placement)]


def placement_of(puzzle: Puzzle, attributes: Sequence[str], grid: Grid) -> Placement:
    """Where a grid puts each value, in any fair spelling."""
    houses: list[list[int]] = [[] for _ in puzzle.values]
    for value, house in cells_of(puzzle, attributes, grid):
        houses[value].append(house)
    return [own[0] if len(own) == 1 else None for own in houses]


def cells_of(puzzle: Puzzle, attributes: Sequence[str], grid: Grid) -> list[tuple[int, int]]:
    """The value and the house of each cell that holds one of its column's values."""
    cells = []
    for column, attribute in enumerate(puzzle.attributes):
        numbers = {v.lower(): n for n, v in enumerate(attribute.values, column * puzzle.houses)}
        for house, row in enumerate(grid):
            value = read_value(row[column] or "", attribute.values, attributes[column])
            if value in numbers:
                cells.append((numbers[value], house))
    return cells
