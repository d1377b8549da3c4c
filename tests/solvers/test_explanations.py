import json
from collections import Counter

import pytest

from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.rewards import compute_score
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.solvers.zebra import Size, read_puzzle, solve
from lm_eval_tasks.solvers.zebra.departure import first_wrong_step
from lm_eval_tasks.solvers.zebra.explanation import explain
from lm_eval_tasks.solvers.zebra.refutation import TooMuchWork
from lm_eval_tasks.solvers.zebra.wording import Narrator
from tests.reports.pages import page_of
from tests.runs.saving import compared, official, printed, refusal, save
from tests.support.runs import wrong
from tests.support.zebra_solutions import Checker

TYPED = """There are 3 houses.
Name: Ada, Ben, Cy
Pet: cat, dog, fish
1. Ada is in house 1.
2. Ben is directly left of Cy.
5. Cy is not in house 2.
7. The dog is directly left of the cat.
8. Ada is the fish.
"""


def checked(text):
    puzzle = read_puzzle(text)
    checker, steps = Checker(puzzle), list(explain(puzzle))
    checker.check(Narrator(puzzle).solution(steps))
    assert not checker.needless
    return steps


@pytest.mark.usefixtures("data")
def test_z3_confirms_each_step_of_official_puzzles_from_what_it_cites():
    """`python -m perf.explanations` checks all 1,000."""
    steps = [step for row in list(official().values())[::25] for step in checked(row["puzzle"])]
    kinds = Counter("supposes" if step.supposed else len(step.clues) for step in steps)
    assert kinds[1] > kinds[0] > kinds["supposes"] > 0 < kinds[2]


def test_a_generated_puzzle_is_explained_and_the_checker_finds_a_false_step():
    text = generate_puzzle(Size(5, 4))["puzzle"]
    checked(text)
    puzzle = read_puzzle(text)
    told = Narrator(puzzle).solution(explain(puzzle))
    with pytest.raises(AssertionError):
        Checker(puzzle).check("Step 1: By elimination," + told.partition(",")[2])


def test_past_the_limit_of_work_there_is_no_solution():
    puzzle = read_puzzle(generate_puzzle(Size(8, 8))["puzzle"])
    with pytest.raises(TooMuchWork):
        list(explain(puzzle, work=1000))


def test_solve_explains_a_typed_puzzle_by_its_own_numbers(tmp_path, capsys):
    (path := tmp_path / "puzzle.txt").write_text(TYPED)
    text = printed(capsys, "solve", path, "--explain").out
    assert text.startswith("Step 1: By clue 1, Ada is in house 1.\n")
    assert "By clue 8, fish is in house 1." in text
    assert text.rstrip().endswith("|")
    path.write_text(TYPED.rpartition("8.")[0])
    assert "Step" not in printed(capsys, "solve", path, "--explain", status=1).out
    path.write_text("Equations:\nx = 1\nQuery:\nx")
    assert "works on a zebra puzzle" in refusal(capsys, "solve", path, "--explain")


def test_the_first_wrong_step_is_the_first_that_the_grid_contradicts():
    puzzle = read_puzzle(TYPED)
    right = list(enumerate(*solve(puzzle)))
    assert first_wrong_step(puzzle, right) is None
    swapped = [*right[:3], (3, 1), (4, 2), right[5]]
    found = first_wrong_step(puzzle, swapped)
    assert (found.needed, found.clues) == ("one clue", ("7. The dog is directly left of the cat.",))
    assert first_wrong_step(puzzle, right[1:]).number == 1


def test_reports_count_the_first_wrong_steps_and_the_page_shows_them(tmp_path, capsys):
    save(tmp_path, "m", wrong)
    counts = compared(capsys, tmp_path, tmp_path)["zebralogic_generated"]["counts"]
    assert sum(counts["first_wrong_step"]["m"].values()) == 20
    assert counts["first_wrong_step"]["m"]["one clue"] >= 18
    page = page_of(tmp_path, capsys)
    assert page.count("It first contradicts step") == page.count("2 cells wrong, clue") == 20
    assert "It says nothing of how the model reasoned" in page


@pytest.mark.parametrize("family", ["zebralogic", "folio", "ar_lsat", "proofwriter", "mathgap"])
def test_every_completion_is_worked_and_earns_the_reward(family, capsys):
    levels = {"zebralogic": "--sizes=3x3,5x5", "mathgap": "--levels=2"}.get(family, "--levels=5,7")
    text = printed(capsys, "generate", family, levels, "--count=3", "--training=trl").out
    for row in map(json.loads, text.splitlines()):
        completion = row["completion"][0]["content"]
        assert row["worked"]
        assert compute_score(row["data_source"], completion, row["ground_truth"]) == 1
        if family == "zebralogic":
            assert list(json.loads(completion)) == ["reasoning", "solution"]


def test_a_puzzle_that_cannot_be_read_has_no_solution_to_show():
    benchmark = GeneratedZebra(Settings())
    assert benchmark.worked_solution({"puzzle": "Who owns the zebra?"}) is None
