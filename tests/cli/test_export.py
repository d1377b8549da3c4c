import json
import shutil

import pytest
from pytest import approx

from lm_eval_tasks.scorers.grid import read_grid
from lm_eval_tasks.scorers.zebra import gold_grid
from tests.runs.saving import (
    KEY,
    compared,
    edit_first_sample,
    edit_results,
    official,
    only,
    printed,
    refusal,
    rescored,
    save,
)
from tests.support.runs import FEW, Scripted, grid_reply

pytestmark = pytest.mark.usefixtures("data")


@pytest.fixture(scope="module")
def thinker(data, tmp_path_factory):
    """A full run in which the leaderboard's rules would misread three kinds of reply in five."""
    puzzles, folder = official(), tmp_path_factory.mktemp("thinker")

    def reply(request):
        puzzle = puzzles[request.doc["id"]]
        good, bad = grid_reply(puzzle), grid_reply(puzzle, swap=True)
        return [
            f"An open brace: {{ </think>{good}",
            f"{good} but wait",
            f"{good}</think>I give up.",
            f"{good}</think>{bad}",
            f"{bad}</think>{good}",
        ][int(puzzle["id"].rpartition("-")[2]) % 5]

    model = Scripted(reply, reply_starts_with="<think>")
    return folder, save(folder, "org/thinker", model, "zebralogic", {}, apply_chat_template=True)


@pytest.fixture
def exported(thinker, tmp_path, capsys):
    printed(capsys, "export", thinker[0], "--output", tmp_path / "thinker.json")
    return tmp_path / "thinker.json"


def test_the_leaderboards_rules_give_the_reported_score(thinker, exported, capsys):
    scores, puzzles = thinker[1].scores, official()
    solved = unanswered = 0
    for entry in json.loads(exported.read_text()):
        puzzle = puzzles[entry["id"]]
        gold = gold_grid(puzzle)
        grid = read_grid(entry["output"][0], len(gold), puzzle["solution"]["header"][1:])
        solved, unanswered = solved + (grid == gold), unanswered + (grid is None)
    assert (solved, unanswered) == (400, 400)
    assert (scores["puzzle_acc"], scores["no_answer"]) == (0.4, 0.4)
    assert rescored(capsys, exported) == {"zebralogic": approx(scores)}


def test_it_is_shaped_like_the_example_with_no_gold_or_secret(exported, recorded):
    entries = {entry["id"]: entry for entry in json.loads(exported.read_text())}
    for example in recorded("zebralogic/submission_example.json"):
        entry = entries[example["id"]]
        assert (list(entry), list(entry["configs"])) == (list(example), list(example["configs"]))
        for key in ("session_id", "chat_history", "dataset", "size", "puzzle"):
            assert entry[key] == example[key]
        assert entry["generator"] == "org/thinker"
    assert KEY not in exported.read_text()


def test_only_what_was_sent_is_written_and_refusals_are_named(thinker, tmp_path, capsys):
    def refuse(sample):
        sample["doc"]["replies"] = [{"tokens": None, "finish": "refused"}]
        sample["resps"] = [[""]]

    def send_top_p(results):
        results["configs"]["zebralogic"]["generation_kwargs"]["top_p"] = 0.9

    folder = shutil.copytree(thinker[0], tmp_path / "run")
    edit_first_sample(folder, refuse)
    edit_results(folder, send_top_p)
    warnings = printed(capsys, "export", folder, "--output", tmp_path / "out.json").err
    first = json.loads((tmp_path / "out.json").read_text())[0]
    sent = [first["configs"][key] for key in ("temperature", "top_p", "repetition_penalty")]
    assert sent == [0, 0.9, None]
    assert "null for repetition_penalty" in warnings
    assert f"refused requests for {first['id']}" in warnings


def test_a_zeroeval_file_stands_beside_a_run(thinker, recorded, tmp_path, capsys):
    runs = thinker[0], recorded.folder / "zebralogic/submission_example.json"
    assert "--intersect compares the 16" in refusal(capsys, "compare", *runs)
    shared = {entry["id"] for entry in recorded("zebralogic/submission_example.json")}
    mine = sum(s["puzzle_acc"] for s in thinker[1].samples if s["doc"]["id"] in shared) / 16
    task = compared(capsys, tmp_path, *runs, "--intersect")["zebralogic"]
    assert [scores["puzzle_acc"]["value"] for scores in task["scores"].values()] == [mine, 4 / 16]
    assert any("chat templates differ" in flag for flag in task["flags"])


@pytest.mark.parametrize(
    ("task", "logic", "limit", "reason"),
    [
        ("zebralogic", {}, 3, "partial run, of 3 of the 1,000"),
        ("zebralogic", {"sizes": ["2x2"]}, None, "partial run, of 40 of the 1,000"),
        ("zebralogic_generated", FEW, None, "generated puzzles"),
        ("zebralogic_self_verify", {}, 2, "multi-turn"),
        ("zebralogic_bon", {"samples": 2}, 2, "many samples"),
        ("zebralogic", {"prompt": "Solve: {{ puzzle }}"}, 2, "not the published task (own prompt)"),
        ("folio", {}, 2, "not made of the official grid puzzles"),
    ],
)
def test_other_runs_are_refused_with_the_reason(tmp_path, capsys, task, logic, limit, reason):
    save(tmp_path, "model", lambda _: "No.", task, logic, limit=limit)
    assert reason in refusal(capsys, "export", tmp_path, "--output", tmp_path / "out.json")
    assert not (tmp_path / "out.json").exists()


def test_the_input_is_not_overwritten(thinker, capsys):
    results = only(thinker[0], "results_*")
    assert "not overwritten" in refusal(capsys, "export", thinker[0], "--output", results)
