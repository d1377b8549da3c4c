"""ZeroEval's published results on ZebraLogic."""

import json
from functools import cache
from typing import Any

from lm_eval_tasks.data import files

PUZZLES = 1000


def runs() -> dict[str, dict[str, Any]]:
    """The rows of the full greedy runs, by model. Their scores are percentages, as text."""
    rows = files.read_rows("zebralogic/leaderboard.json")
    return {r["Model"]: r for r in rows if r["Total Puzzles"] == PUZZLES and r["Mode"] == "greedy"}


@cache
def solved_puzzles() -> dict[str, dict[str, bool]]:
    """For the models whose results are known for each puzzle: whether they solved it, by its id."""
    items = json.loads(files.read_bytes("zebralogic/leaderboard_items.json"))
    solvers = {key: set(item["correct_models"].split("|")) for key, item in items.items()}
    known = set().union(*solvers.values())
    return {
        model: {key: model in own for key, own in solvers.items()}
        for model in runs()
        if model in known
    }
