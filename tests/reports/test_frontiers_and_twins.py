import json
import math
import random
from functools import partial

import pytest

from lm_eval_tasks.solvers.zebra import Size
from tests.methods.test_twins import problems, recalled, solved
from tests.runs.saving import official, printed, rescored, save
from tests.support.runs import right, wrong

TASK = "zebralogic_frontier"
LOGIC = {"sizes": "2x2-4x4", "count": 60}


def up_to(frontier):
    def script(request):
        difficulty = math.log10(Size.parse(request.doc["id"].split("-")[2]).search_space)
        knows = random.Random(request.doc["id"]).random() < 1 / (1 + (difficulty / frontier) ** 6)
        return right(request) if knows else wrong(request)

    return script


def document(capsys, folder, *arguments):
    printed(capsys, "compare", *arguments, "--output", folder / "report.json")
    return json.loads((folder / "report.json").read_text())


def test_frontiers_are_rescored_ranked_and_drawn_although_the_problems_differ(tmp_path, capsys):
    runs = {
        name: save(tmp_path / "out", name, script, TASK, LOGIC)
        for name, script in (("weak", up_to(1.5)), ("middling", up_to(3)), ("strong", right))
    }
    for name, done in runs.items():
        assert rescored(capsys, tmp_path / "out" / name)[TASK] == pytest.approx(done.scores)

    found = document(capsys, tmp_path, tmp_path / "out")["frontiers"][TASK]
    assert (list(found["scores"]), found["winner"]) == (["strong", "middling", "weak"], "strong")
    assert found["scores"]["weak"]["value"] == runs["weak"].scores["frontier"]
    assert found["scores"]["strong"]["in_words"] == "beyond 4x4"

    page = tmp_path / "report.html"
    screen = printed(capsys, "compare", tmp_path / "out", "--output", page).out
    assert "at least 5.52" in screen
    assert "overall" not in screen
    assert "where each run collapses" in page.read_text()


def test_close_frontiers_have_no_winner(tmp_path, capsys):
    for name, frontier, seed in (("a", 2.5, 0), ("b", 2.6, 1)):
        save(tmp_path / "out", name, up_to(frontier), TASK, LOGIC | {"seed": seed})
    found = document(capsys, tmp_path, tmp_path / "out")["frontiers"][TASK]
    assert (found["winner"], sorted(found["contenders"])) == (None, ["a", "b"])


def test_the_frontiers_of_recorded_models_on_the_official_puzzles(recorded, data, tmp_path, capsys):
    for name in ("qwen2-72b", "o1-mini"):
        replies = {row["id"]: row["reply"] for row in recorded(f"zebralogic/{name}.jsonl")}
        places = [at for at, key in enumerate(official()) if key in replies]
        script = partial(lambda own, request: own[request.doc["id"]], replies)
        save(tmp_path / name, name, script, "zebralogic", {}, samples={"zebralogic": places})
        found = document(capsys, tmp_path, tmp_path / name)["fitted_frontiers"]["zebralogic"]
        assert found["scores"][name]["value"] == pytest.approx(
            {"qwen2-72b": 2.2, "o1-mini": 8}[name], rel=0.08
        )


def test_compare_says_whose_gap_is_real(data, tmp_path, capsys):
    known = problems("zebralogic")
    for name, script in (("recalls", recalled), ("solves", solved)):
        save(tmp_path / "out", name, partial(script, known), "zebralogic_twins", {}, limit=12)
    gaps = document(capsys, tmp_path, tmp_path / "out")["twins"]["zebralogic_twins"]
    assert {name: (gap["value"], gap["real"]) for name, gap in gaps.items()} == {
        "recalls": (1, True),
        "solves": (0, False),
    }
    printed(capsys, "compare", tmp_path / "out", "--output", tmp_path / "report.html")
    assert "only the original right" in (tmp_path / "report.html").read_text()
