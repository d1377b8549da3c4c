"""What reaches the commands from a run: endings, refusals, labels, and the files of release 0.1."""

import json
import re

import pytest
from pytest import approx

from tests.reports.pages import figures
from tests.runs.saving import KEY, printed, refusal, reported, save, save_served
from tests.support.runs import FEW, puzzle_with_id, right
from tests.support.servers import CutOff, Raw

TASK = "zebralogic_generated"


def outputs_of(capsys, scratch, *runs):
    paths = {kind: scratch / f"report.{kind}" for kind in ("html", "md", "csv", "json")}
    options = [f"--output={path}" for path in paths.values()]
    terminal = printed(capsys, "compare", *runs, *options)
    return {"terminal": terminal.out + terminal.err} | {k: p.read_text() for k, p in paths.items()}


def test_tokens_endings_thinking_and_refusals_reach_every_output(tmp_path, capsys):
    ids = [f"zebra-s0-2x2-{index}" for index in range(5)]
    message = {"content": "No idea.", "reasoning": "Ada must be on the left."}
    thought = {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"completion_tokens": 30},
    }
    replies = [thought, CutOff("one two three four"), "Hm.", "Hm.", Raw(400, {"error": "filtered"})]

    def script(payload):
        prompt = payload["messages"][-1]["content"]
        return replies[
            next(at for at, i in enumerate(ids) if puzzle_with_id(i)["puzzle"] in prompt)
        ]

    logic = {"sizes": ["2x2"], "count": 5, "max_refused": 0.5}
    done = save_served(tmp_path / "out", script, TASK, logic)
    again = printed(capsys, "rescore", tmp_path / "out", "--json")
    assert done.usage == {"output_tokens": 9, "truncated": 0.25}
    assert json.loads(again.out)[TASK] == approx(done.scores | done.usage | {"input_tokens": None})
    assert f"refused requests for {ids[4]}" in again.err

    written = outputs_of(capsys, tmp_path, tmp_path / "out")
    for text in written.values():
        assert f"refused requests for {ids[4]}; 1 got no reply" in " ".join(text.split())
        assert KEY not in text
    report = json.loads(written["json"])
    assert report["overall"]["output_tokens"] == {"mock": 9}
    assert report["tasks"][TASK]["outcomes"]["mock"]["refused"] == 1
    for shown in ("Ada must be on the left.", "(4 tokens, cut off at its token budget)"):
        assert shown in written["html"]


def test_a_model_id_tells_apart_models_of_one_name(tmp_path, capsys):
    for step in (1, 2):
        save(tmp_path / "out", "served", right, TASK, FEW | {"model_id": f"step{step}"})
    runs = reported(capsys, tmp_path, tmp_path / "out")["runs"]
    assert {label: run["step"] for label, run in runs.items()} == {
        "served@step1": 1,
        "served@step2": 2,
    }


def test_own_problems_are_labelled_and_never_equal_to_the_tasks(tmp_path, capsys):
    puzzles = [puzzle_with_id(f"zebra-s0-{size}-{at}") for size in FEW["sizes"] for at in (0, 1)]
    (file := tmp_path / "mine.json").write_text(json.dumps(puzzles))
    save(tmp_path / "own", "a", right, TASK, {"problems": str(file)})
    file.unlink()
    for text in outputs_of(capsys, tmp_path, tmp_path / "own").values():
        assert "own problems" in text
    assert f"{TASK} (own problems)" in printed(capsys, "rescore", tmp_path / "own").out
    assert "(own problems)" in printed(capsys, "rescore", tmp_path / "own", "--json").err
    save(tmp_path / "usual", "b", right, TASK, FEW)
    assert "not of the same task" in refusal(
        capsys, "compare", tmp_path / "own", tmp_path / "usual"
    )


def test_an_own_prompt_that_holds_another_is_still_another(tmp_path, capsys):
    for name, prompt in (("a", "Solve: {{ puzzle }}"), ("b", "Please. Solve: {{ puzzle }}")):
        save(tmp_path, name, right, TASK, FEW | {"prompt": prompt}, apply_chat_template=True)
    assert "differ in their prompts" in refusal(capsys, "compare", tmp_path)


@pytest.mark.usefixtures("data")
def test_released_runs_compare_with_a_new_one(released, tmp_path, capsys):
    tasks = json.loads((released / "scores.json").read_text())
    logic = {"samples": 2, "rounds": 1}
    save_served(tmp_path / "new", lambda _: "Answer: A", ",".join(tasks), logic, limit=4)
    written = outputs_of(capsys, tmp_path, released / "runs", tmp_path / "new")
    report = json.loads(written["json"])
    assert report["overall"]["scores"].keys() == {"a", "b", "mock"}
    assert report["overall"]["output_tokens"]["a"] is None
    for task in tasks:
        flags = report["tasks"][task]["flags"]
        (flag,) = (flag for flag in flags if not flag.startswith("a partial run"))
        now = (
            2
            if task.startswith("zebralogic") and not re.search("logiclm|generated|_mc", task)
            else 3
        )
        assert flag.startswith(f"the task version differs (1 in a and b, {now} in mock)")
        assert flag.endswith("run the older one again" if "logiclm" in task else "graded again")
    assert "Reply length (characters)" in figures(written["html"])["Reply length against depth"]
