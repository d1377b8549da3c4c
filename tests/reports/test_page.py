import json
import re

import pytest

from lm_eval_tasks.benchmarks.zebra.base import GridBenchmark
from lm_eval_tasks.generators.mathgap import generate_problem
from lm_eval_tasks.reports.formats import page
from lm_eval_tasks.reports.model import efforts
from lm_eval_tasks.reports.sections import published
from lm_eval_tasks.scorers.grid import write_grid
from perf._runs import Model, write_runs
from tests.reports.pages import figures, page_of, rows
from tests.runs.saving import official, printed, save, solver
from tests.support.programs import loop_reply
from tests.support.runs import FEW, grid_reply, puzzle_with_id

TASK = "zebralogic_generated"


def test_the_figures_of_best_of_n_are_labelled_and_fetch_nothing(tmp_path, capsys):
    logic = {"sizes": ["2x2", "3x3", "4x4", "5x5"], "count": 3, "samples": 4}
    for step in (100, 200):
        save(tmp_path, f"run/step{step}", solver(step / 400), f"{TASK}_bon", logic)
    text = page_of(tmp_path, capsys)
    axes = {
        "Overall score against training step": "Training step",
        f"{TASK}_bon: where each run collapses": "step100",
        "Score": "majority_acc (%)",
        "Outcomes": "Problems (%)",
        "Best of N: any sample is right": "Samples (N)",
        "Best of N: majority vote": "majority_at_N (%)",
        "Accuracy against log10 search space": "Log10 search space",
        "Accuracy against Z3 conflicts": "Z3 conflicts",
        "Reply length against log10 search space": "Reply length (characters)",
        "Reply length against Z3 conflicts": "Reply length (characters)",
    }
    drawn = figures(text)
    assert list(drawn) == list(axes)
    assert all(label in drawn[title] for title, label in axes.items())
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', text)
    )
    assert not re.search(r"<script|url\(|@import|published", text)


def test_many_runs_open_with_the_ranking_and_few_colours(tmp_path, capsys):
    models = [Model(f"run/step{at}", at - 10, 100 * at) for at in range(1, 21)]
    write_runs(tmp_path, models, ["mathgap_transfer"], 10)
    text = page_of(tmp_path, capsys)
    header, *ranking = rows(text)[:21]
    assert header == ["run", "acc", "acc_lenient", "tokens", "truncated"]
    scores = [float(row[1].split()[0]) for row in ranking]
    assert scores == sorted(scores, reverse=True)
    drawn = figures(text)
    assert list(drawn)[:2] == ["Overall score against training step", "Score against tokens"]
    assert "Reply length (tokens)" in drawn["Reply length against depth"]
    assert drawn["Accuracy against depth"][-6:] == [*(row[0] for row in ranking[:5]), "15 more"]


def test_conflicts_are_not_counted_on_puzzles_that_take_too_long(tmp_path, capsys, monkeypatch):
    tried, effort = [], GridBenchmark.effort
    monkeypatch.setattr(GridBenchmark, "effort", lambda b, p: tried.append(p) or effort(b, p))
    write_runs(tmp_path, [Model("m", 0)], [TASK], 10, sizes=["12x8", "3x3"], count=5)
    output = printed(capsys, "compare", tmp_path, "--output", tmp_path / "report.html")
    assert "drawing the page" in output.err
    assert len(tried) == 5 + efforts.MAX_MISSES
    text = (tmp_path / "report.html").read_text()
    assert "5 of the 10 problems. 5 were left out as too much work" in text
    assert ["", "3", "8"] not in rows(text), "two sizes fill no heat map"


def test_sizes_that_fill_a_grid_get_a_heat_map(tmp_path, capsys):
    write_runs(tmp_path, [Model("m", 0)], [TASK], 18, sizes="2x2-4x4", count=2)
    assert ["", "2", "3", "4"] in rows(page_of(tmp_path, capsys))


def test_wrong_cells_and_broken_clues_are_marked(tmp_path, capsys):
    puzzle = puzzle_with_id("zebra-s0-2x2-0")
    (_, first, tree), (_, second, other_tree) = puzzle["solution"]["rows"]
    grid = write_grid([[second, tree], [first, other_tree]], puzzle["solution"]["header"][1:])
    save(tmp_path, "model", lambda _: json.dumps({"solution": grid}), limit=1)
    text = page_of(tmp_path, capsys)
    marked = re.findall(r"<del>(.*?)</del> <ins>(.*?)</ins>", text)
    assert marked == [(second.lower(), first.lower()), (first.lower(), second.lower())]
    assert re.findall(r'<li class="bad">(\d)\.', text) == ["1"]


def test_rounds_count_the_programs_fixed_and_broken(tmp_path, capsys):
    plans = {
        "2x2-0": ("broken", "good"),
        "3x3-0": ("loose", "good"),
        "2x2-1": ("broken", "loose"),
        "3x3-1": ("good", "mirrored"),
    }

    def reply(request):
        first, then = plans[request.doc["id"][-5:]]
        return loop_reply(request.doc["id"], request.args[0], first=first, then=then, judge=then)

    save(tmp_path, "m", reply, f"{TASK}_logiclm_pp", FEW | {"rounds": 1, "backup": "none"})
    text = page_of(tmp_path, capsys)
    assert ["m", "0", "25.0", "25.0", "", ""] in rows(text)
    assert ["m", "1", "50.0", "75.0", "2", "1"] in rows(text)
    assert "Judge, reply" in text
    assert "Several solutions" in text


def test_mathgap_is_drawn_by_regime_with_its_error_rate(tmp_path, capsys):
    def reply(request):
        level, index = map(int, re.findall(r"\d+", request.doc["id"])[-2:])
        answer = generate_problem("transfer", level, index=index)["answer"]
        return str(answer + (index >= 8 / 2**level))

    logic = {"levels": [1, 2, 3], "count": 8}
    save(tmp_path, "m", reply, "mathgap_transfer,mathgap_transfer_iid", logic)
    text = page_of(tmp_path, capsys)
    words = figures(text)["m: mathgap_transfer by method"]
    assert {"mathgap_transfer", "mathgap_transfer_iid", "Depth"} <= set(words)
    rates = rows(text)[rows(text).index(["run", "error per step (%)"]) + 1]
    assert rates[1].startswith("50.00 ["), "each step halves the share that is right"


@pytest.mark.usefixtures("data")
def test_failed_questions_show_their_options_and_answer(tmp_path, capsys):
    def reply(request):
        return (-1.0, False) if isinstance(request.args[1], str) else "Hm."

    tasks = "folio_loglikelihood,folio_logiclm,zebralogic_mc"
    save(tmp_path, "m", reply, tasks, {"rounds": 0}, limit=3)
    text = page_of(tmp_path, capsys)
    for shown in (
        "A: -1.000",
        "C) Uncertain",
        "Backup, reply",
        "Right answer",
        "no verdict: syntax",
    ):
        assert shown in text


@pytest.mark.usefixtures("data")
def test_a_full_run_stands_beside_the_paper_within_the_size_limit(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(efforts, "MAX_PROBLEMS", 8)
    monkeypatch.setattr(page, "MAX_BYTES", 600_000)
    puzzles = official()

    def reply(request):
        return "<é" * 3000 + grid_reply(
            puzzles[request.doc["id"]], swap="2x" not in request.doc["id"]
        )

    save(tmp_path, "mine", reply, "zebralogic", {})
    text = page_of(tmp_path, capsys)
    assert 550_000 < len(text.encode()) <= 600_000
    shown = text.count('class="failure"')
    assert f"800 failed; showing a subset of {shown}," in text
    assert "characters left out" in text
    assert "a subset: 8 of the 1,000 problems" in text
    assert ["mine", "this report", "20.0", "62.5", "0.0", "0.0", "0.0"] in [
        r[:7] for r in rows(text)
    ]
    assert "GPT-4o (published)" in figures(text)["Score"]
    assert "Lin et al." in text


def test_the_published_scores_are_the_leaderboards(recorded):
    board = {row["Model"]: row for row in recorded("zebralogic/leaderboard.json")}
    columns = [f"{size}Puzzle Acc" for size in ("", "Small ", "Medium ", "Large ", "XL ")]
    for entry, scores in published.MODELS.items():
        assert scores == tuple(float(board[entry][column]) for column in [*columns, "Cell Acc"])
