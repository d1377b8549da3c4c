"""What the releases stored opens whole, and the Python examples of their manuals run."""

import json
import logging
import re
import runpy
from unittest import mock

import pytest
from pytest import approx

from lm_eval_tasks.runs.finding import runs_at
from lm_eval_tasks.tasks import TASKS
from tests.runs.saving import printed, reported
from tests.runs.sweeping import in_process
from tests.support.runs import ROOT, SMOL, run

FIRST, SECOND = "edf7430", "9cc4b6e"
ADDRESS = "http://127.0.0.1:47811/v1/chat/completions"  # it is in the journals' keys
EXAMPLES = {
    f"{manual.stem}-{at}": block
    for manual in sorted((ROOT / "tests/released_manuals").glob("*.md"))
    for at, block in enumerate(re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL))
}


@pytest.fixture
def no_request():
    with mock.patch("requests.Session.send", side_effect=AssertionError("a reply is lost")):
        yield


def read(path):
    return json.loads(path.read_text())


def scores_in(results):
    return {
        task: {
            key.removesuffix(",none"): value
            for key, value in scores.items()
            if key.endswith(",none") and "stderr" not in key
        }
        for task, scores in results["results"].items()
    }


def assert_keeps(old, new, place=""):
    """Fields may be added, and sentences reworded."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), place
        for key in old:
            assert_keeps(old[key], new[key], f"{place}/{key}")
    elif isinstance(old, list):
        for at, (then, now) in enumerate(zip(old, new, strict=True)):
            assert_keeps(then, now, f"{place}/{at}")
    elif isinstance(old, str) and " " in old:
        assert isinstance(new, str), place
    else:
        assert new == approx(old), place


@pytest.mark.parametrize(("released", "count"), [(FIRST, 2), (SECOND, 7)], indirect=["released"])
def test_every_run_rescores_to_its_saved_scores(released, count, capsys):
    files = sorted(released.rglob("results_*.json"))
    assert len(files) == count
    for path in files:
        saved, again = scores_in(read(path)), printed(capsys, "rescore", path, "--json")
        assert json.loads(again.out).keys() == saved.keys()
        assert_keeps(saved, json.loads(again.out), path.name)
        assert "graded again" not in again.err
        (opened,) = runs_at(path)
        assert not any(s.edited() for task in opened.tasks.values() for s in task.samples())


@pytest.mark.parametrize(
    ("released", "folders"),
    [(FIRST, ["a", "b"]), (SECOND, ["a", "b", "newer"])],
    indirect=["released"],
)
def test_the_journal_resumes_every_run(released, folders, data, no_request, caplog):
    """In the first release's journal, the first run migrates the file."""
    caplog.set_level(logging.INFO, "lm_eval_tasks")
    for folder in folders:
        (path,) = (released / "runs" / folder).rglob("results_*")
        saved = read(path)
        output = run(
            "local-chat-completions",
            ",".join(saved["configs"]),
            {"samples": 2, "rounds": 1, "generator": 1, "journal": str(released / "journal")},
            model_args=saved["config"]["model_args"],
            apply_chat_template=True,
            limit=4,
            bootstrap_iters=0,
        ).output
        assert_keeps(scores_in(saved), scores_in(output), folder)
    assert len(re.findall(r"Found [1-9]\d* replies in the journal", caplog.text)) == len(folders)
    assert "another model" not in caplog.text


@pytest.mark.parametrize("released", [SECOND], indirect=True)
@pytest.mark.parametrize(("kind", "flags"), [("sweep", []), ("race", ["--race"])])
def test_a_sweep_opens_and_resumes(released, kind, flags, data, no_request, capfd, monkeypatch):
    monkeypatch.chdir(released)
    report = read(released / f"{kind}.json")
    del report["plugin_version"]
    assert_keeps(report, reported(capfd, released, kind))

    for samples in (released / kind / "b").glob("samples_*"):
        samples.unlink()  # so that the journal is needed
    options = ["--tasks", "zebralogic", "--limit", 40, "--apply_chat_template", *flags]
    options += ["--model", "local-chat-completions"]
    options += ["--model_args", f"base_url={ADDRESS},num_concurrent=4"]
    with in_process() as loads:
        printed(capfd, "sweep", "a", "b", "--output", kind, *options)
    assert "b" in loads
    assert_keeps(report["overall"], reported(capfd, released, kind)["overall"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_unchanged(name, tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(tmp_path)
    if "from trl" in EXAMPLES[name]:
        from tests.support.training import save_tiny_model

        request.getfixturevalue("data")  # to leave out the test problems
        save_tiny_model(tmp_path / SMOL)  # transformers prefers a folder to the Hub
        options = ["--levels", "1-2", "--count", 4, "--training", "trl", "--output", "rows/a.jsonl"]
        printed(capsys, "generate", "proofwriter", *options)
    (tmp_path / "example.py").write_text(EXAMPLES[name])
    runpy.run_path("example.py")


def test_the_second_manuals_benchmark_and_method_run_in_the_harness(tmp_path, monkeypatch):
    """Its examples only define them. The first manual's run in `custom/test_packages.py`."""
    points = ""
    for kind, name, cls in (("benchmark", "parity", "Parity"), ("method", "sure", "AreYouSure")):
        (source,) = (b for at, b in EXAMPLES.items() if at[:3] == "0.2" and f"class {cls}(" in b)
        (tmp_path / f"second_{name}.py").write_text(source)
        points += f"[lm_eval_logic.{kind}s]\nsecond_{name} = second_{name}:{cls}\n"
    (package := tmp_path / "second-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: second\nVersion: 1\n")
    (package / "entry_points.txt").write_text(points)
    (tmp_path / "task.yaml").write_text(
        f"include: {TASKS}/_base_yaml\ntask: second\n"
        "recipe: {benchmark: second_parity, method: second_sure}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)

    def script(request):
        return "Answer: A" if "Are you sure?" in request.args[0] else "Answer: B"

    done = run(script, "second", {"count": 3}, include_path=tmp_path)
    assert done.scores["acc"] == approx(2 / 3)
