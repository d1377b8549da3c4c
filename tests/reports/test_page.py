import base64
import html
import json
import re

import pytest

from lm_eval_tasks.generators.mathgap import generate_problem
from lm_eval_tasks.reports import efforts, page, published
from lm_eval_tasks.scorers.grid import write_grid
from tests.runs.saving import official, printed, save, solver
from tests.support.programs import loop_reply
from tests.support.runs import FEW, grid_reply, puzzle_with_id

TASK = "zebralogic_generated"


def page_of(folder, capsys):
    printed(capsys, "compare", folder, "--output", folder / "report.html")
    return (folder / "report.html").read_text()


def figures(text):
    """The words in each figure, by its title."""
    found = re.findall(r'<img alt="(.*?)" src="data:image/svg\+xml;base64,(.*?)">', text)
    return {
        title: re.findall(r"<text[^>]*>(.*?)</text>", base64.b64decode(source).decode())
        for title, source in found
    }


def rows(text):
    found = re.findall(r"<tr.*?</tr>", text, re.DOTALL)
    cells = (re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row) for row in found)
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in cells]


def test_the_figures_of_best_of_n_are_labelled_and_fetch_nothing(tmp_path, capsys):
    for step in (100, 200):
        save(tmp_path, f"run/step{step}", solver(step / 400), f"{TASK}_bon", FEW | {"samples": 4})
    text = page_of(tmp_path, capsys)
    axes = {
        "Overall score against training step": "Training step",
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
        index = int(request.doc["id"].rpartition("-")[2])
        return str(generate_problem("transfer", 2, seed=0, index=index)["answer"] + (index > 0))

    save(tmp_path, "m", reply, "mathgap_transfer,mathgap_transfer_iid", {"levels": [2], "count": 4})
    text = page_of(tmp_path, capsys)
    words = figures(text)["m: mathgap_transfer by method"]
    assert {"mathgap_transfer", "mathgap_transfer_iid", "Depth"} <= set(words)
    rates = rows(text)[rows(text).index(["run", "error per step (%)"]) + 1]
    assert rates[1].startswith("50.00 ["), "one in four is right after two steps"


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
    assert 550_000 < len(text.encode()) < 601_000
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
