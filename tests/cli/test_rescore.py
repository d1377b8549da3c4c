import json
import shutil
from unittest.mock import Mock

import pytest
from pytest import approx

from lm_eval_tasks.cli.main import main
from lm_eval_tasks.runs import grading
from tests.runs.saving import (
    KEY,
    SMALL,
    edit_first_sample,
    edit_results,
    only,
    printed,
    refusal,
    rescored,
    save,
    solver,
)
from tests.support.programs import looper
from tests.support.runs import FEW, right, wrong

TASK = "zebralogic_generated"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, save(folder, "model", solver(0.5)).scores


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "run")


@pytest.mark.parametrize(
    ("task", "model", "logic"),
    [
        (f"{TASK}_bon", solver(0.4), FEW | {"samples": 5}),
        (f"{TASK}_oracle_verify", solver(0.4), FEW),
        (f"{TASK}_logiclm_pp", looper(first="broken", then="good"), FEW),
        ("mathgap", lambda request: "So it is 12.", {"count": 3}),
    ],
)
def test_rescoring_returns_the_runs_own_scores(tmp_path, capsys, task, model, logic):
    scores = save(tmp_path, "model", model, task, logic).scores
    assert rescored(capsys, tmp_path)[task] == approx(scores)


def test_predictions_are_scored_and_left_as_they_were(original, tmp_path, capsys):
    save(tmp_path, "model", solver(0.5), predict_only=True)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json*")}
    assert rescored(capsys, tmp_path) == {TASK: approx(original[1])}
    for path in before:
        assert "not overwritten" in refusal(capsys, "rescore", tmp_path, "--output", path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.json*")} == before


def test_a_score_that_has_changed_is_pointed_out(folder, capsys):
    edit_results(folder, lambda results: results["results"][TASK].update({"cell_acc,none": 0.125}))
    assert "but was saved as 0.1250" in printed(capsys, "rescore", folder).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_crlf_and_blank_lines_change_nothing(original, folder, capsys, encoding):
    for path in folder.rglob("*.json*"):
        path.write_bytes(("\n" + path.read_text()).replace("\n", "\r\n \r\n").encode(encoding))
    assert rescored(capsys, folder) == {TASK: approx(original[1])}


@pytest.mark.parametrize(
    ("pattern", "damage", "cause"),
    [
        ("samples_*", lambda lines: [*lines[:-1], lines[-1][:-40]], "line 20, is cut off"),
        ("samples_*", lambda lines: lines[:-1], "has 19 samples, but its run had 20"),
        ("samples_*", lambda lines: [*lines[:-1], lines[0]], "is repeated from line 1"),
        ("samples_*", lambda lines: ["[1]\n"], "line 1 is not a JSON object"),
        ("samples_*", lambda lines: ["{}\n"], "line 1: doc: Field required"),
        ("samples_*", lambda lines: [], "has 0 samples"),
        ("results_*", lambda lines: lines[:-9], "is cut off"),
        ("results_*", lambda lines: [json.dumps({"results": KEY})], "not a results file"),
    ],
)
def test_damage_is_named(folder, capsys, pattern, damage, cause):
    path = only(folder, pattern)
    path.write_text("".join(damage(path.read_text().splitlines(keepends=True))))
    message = refusal(capsys, "rescore", folder)
    assert cause in message
    assert path.name in message
    assert KEY not in message


def test_a_problem_without_its_gold_is_named(folder, capsys):
    edit_first_sample(folder, lambda sample: sample["doc"].pop("solution"))
    assert "problem zebra-s0-2x2-0 is not as" in refusal(capsys, "rescore", folder)


@pytest.mark.parametrize("command", ["rescore", "compare"])
@pytest.mark.parametrize("bug", [KeyError, TypeError, ValueError, AttributeError])
def test_a_bug_in_grading_is_not_blamed_on_the_file(folder, monkeypatch, caplog, command, bug):
    monkeypatch.setattr(grading, "grade_logged", Mock(side_effect=bug))
    with pytest.raises(bug):
        main([command, str(folder)])
    assert "problem zebra-s0-2x2-0" in caplog.text


def test_a_gold_number_turned_into_text_is_not_graded_as_wrong(tmp_path, capsys):
    save(tmp_path, "model", lambda _: "7", "mathgap_transfer", {"count": 1})
    edit_first_sample(tmp_path, lambda sample: sample["doc"].update(answer="7"))
    assert "must be a number" in refusal(capsys, "rescore", tmp_path)


def test_a_run_without_samples_is_told_what_to_do(folder, capsys):
    only(folder, "samples_*").unlink()
    assert "--log_samples" in refusal(capsys, "rescore", folder)


def test_two_runs_of_a_task_in_one_folder_are_never_mixed(original, folder, capsys):
    first = only(folder, "results_*")
    save(folder, "model", right)
    assert "holds several runs of zebralogic_generated" in refusal(capsys, "rescore", folder)
    assert rescored(capsys, first) == {TASK: approx(original[1])}


def test_one_models_tasks_are_one_run_but_not_another_revisions(folder, capsys):
    save(folder, "model", wrong, f"{TASK}_self_verify", SMALL)
    assert set(rescored(capsys, folder)) == {TASK, f"{TASK}_self_verify"}
    save(folder, "model", wrong, f"{TASK}_oracle_verify", FEW, {"revision": "step9"})
    assert "holds several runs" in refusal(capsys, "rescore", folder)


def test_other_peoples_tasks_are_left_out(folder, capsys):
    edit_results(folder, lambda results: results["configs"].update(gsm8k={"task": "gsm8k"}))
    output = printed(capsys, "rescore", folder, "--json")
    assert list(json.loads(output.out)) == [TASK]
    assert "gsm8k is left out" in output.err


@pytest.mark.usefixtures("data")
def test_the_example_submission_gets_its_leaderboard_score(recorded, capsys):
    scores = rescored(capsys, recorded.folder / "zebralogic/submission_example.json")["zebralogic"]
    assert (scores["puzzle_acc"], scores["cell_acc"]) == (4 / 16, 124 / 266)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda entries: entries.append(entries[0]), "repeated from entry 1"),
        (lambda entries: entries[0].update(id="lgp-test-2x2-0"), "misaligned"),
        (lambda entries: entries[0].update(id="gsm-1"), "not an official"),
        (lambda entries: entries[0]["output"].append(""), "from 1 to 2 outputs"),
        (lambda entries: entries[3].pop("output"), "entry 4: output"),
        (lambda entries: entries.clear(), "no entries"),
    ],
)
def test_a_faulty_zeroeval_file_is_refused(recorded, tmp_path, capsys, change, cause):
    change(entries := recorded("zebralogic/submission_example.json"))
    (path := tmp_path / "model.json").write_text(json.dumps(entries))
    assert cause in refusal(capsys, "rescore", path)
