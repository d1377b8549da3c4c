"""Whatever we generate, we can grade, score again, show and solve."""

import re

import pytest

from lm_eval_tasks.generators import ar_lsat, folio, mathgap, proofwriter, zebra
from lm_eval_tasks.solvers.zebra import read_puzzle
from tests.reports.pages import page_of
from tests.runs.saving import rescored, save
from tests.solvers.programs import writing
from tests.support.equations import gold_equations
from tests.support.runs import grid_reply, puzzle_with_id

SIDES = range(2, zebra.MAX_SIDE + 1)
QUESTIONS = {"folio": folio, "proofwriter": proofwriter, "ar_lsat": ar_lsat}
SOLVER_LEVELS = {"folio": 30, "proofwriter": 100}  # as docs/reference/limits.md promises
LEVELS = {
    "folio_generated": [2, 3, 11, SOLVER_LEVELS["folio"], folio.MAX_LEVEL],
    "proofwriter_generated": [1, 2, 11, SOLVER_LEVELS["proofwriter"], proofwriter.MAX_LEVEL],
    "ar_lsat_generated": [ar_lsat.MIN_LEVEL, 6, 11, 13, ar_lsat.MAX_LEVEL],
    **{
        f"mathgap_{name}": sorted({*family.allowed[:2], *family.levels[-2:], family.allowed[-1]})
        for name, family in mathgap.ALL_FAMILIES.items()
    },
}
TASKS = {
    "zebralogic_generated": {"sizes": [f"{h}x{a}" for h in SIDES for a in SIDES]},
    **{task: {"levels": levels} for task, levels in LEVELS.items()},
}


def reply_and_program(task, identifier):
    """The harness gives a model no gold, so the problem is made again from its id."""
    if task.startswith("zebralogic"):
        puzzle = puzzle_with_id(identifier)
        return grid_reply(puzzle), f"# Constraints\n{writing.zebra(read_puzzle(puzzle['puzzle']))}"
    level, index = map(int, re.findall(r"\d+", identifier)[-2:])
    if task.startswith("mathgap"):
        problem = mathgap.generate_problem(task.removeprefix("mathgap_"), level, index=index)
        return problem["reasoning_trace"], problem.get("program") or gold_equations(problem)
    generator = QUESTIONS[task.removesuffix("_generated")]
    problem = generator.generate_problem(level, seed=0, index=index)
    return f"Answer: {problem['answer']}", problem["program"]


@pytest.mark.parametrize("suffix", ["", "_logiclm"])
@pytest.mark.parametrize("task", TASKS)
def test_the_gold_is_right_at_every_level(task, suffix, tmp_path, capsys):
    ((scale, levels),) = TASKS[task].items()
    if suffix and (highest := SOLVER_LEVELS.get(task.removesuffix("_generated"))):
        levels = [level for level in levels if level <= highest]
    logic = {scale: levels, "count": 1} | ({"rounds": 0, "backup": "none"} if suffix else {})

    def script(request):
        return reply_and_program(task, request.doc["id"])[bool(suffix)]

    done = save(tmp_path, "model", script, task + suffix, logic)
    assert len(done.samples) == len(levels)
    full = {name for name, score in done.scores.items() if score == 1}
    assert full >= {"puzzle_acc" if scale == "sizes" else "acc", *(["exec_rate"] if suffix else [])}
    assert full >= {"acc_lenient", "puzzle_acc_lenient", "clue_acc"} & done.scores.keys()
    assert rescored(capsys, tmp_path)[task + suffix] == pytest.approx(done.scores, nan_ok=True)
    assert task + suffix in page_of(tmp_path, capsys)
