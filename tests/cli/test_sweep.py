import json
import shlex
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from lm_eval_tasks.runs.checkpoints import expand
from tests.runs.saving import KEY, only, printed, refusal, rescored
from tests.support.runs import ROOT
from tests.support.servers import model_server

TASK = "mathgap_transfer"
QUICKLY = shlex.join([sys.executable, str(ROOT / "tests/runs/launcher.py")])
FAILING = shlex.join([sys.executable, "-c", "import json, sys; sys.exit(json.dumps(sys.argv[1:]))"])


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in (1000, 200, 30):
        (folder := Path(f"run/checkpoint-{step}")).mkdir(parents=True)
        (folder / "config.json").write_text("{}")
    Path("run/checkpoint-30.log").touch()


def test_checkpoints_come_in_step_order():
    ordered = [f"run/checkpoint-{step}" for step in (30, 200, 1000)]
    assert expand(["run/checkpoint-*"]) == ordered
    assert expand(["org/base", *sorted(ordered), "run/checkpoint-30/"]) == ["org/base", *ordered]


def test_a_sweep_carries_on_skips_and_resumes(capfd):
    with model_server(lambda sent: 400 if sent["model"].endswith("-200") else "It is 7.") as server:
        arguments = f"base_url={server.chat['base_url']},api_key={KEY},max_retries=1"
        options = ["--tasks", TASK, "--output", "out", "--model", "local-chat-completions"]
        options += ["--model_args", arguments, "--apply_chat_template", "--limit", 3]
        quickly = [*options, "--launcher", QUICKLY]
        failing = [*options, "--launcher", shlex.join([sys.executable, "-c", "exit(3)"])]

        first = printed(capfd, "sweep", "run/checkpoint-*", *quickly, status=1)
        assert "[2/3] run__checkpoint-200 failed" in first.err
        assert "between checkpoint-30 and checkpoint-1000" in first.out
        assert "Score against training step" in Path("out/report.html").read_text()
        assert KEY not in first.out + first.err
        for path in Path("out").rglob("*"):
            assert path.is_dir() or KEY.encode() not in path.read_bytes()

        good = ["run/checkpoint-30", "run/checkpoint-1000"]
        assert printed(capfd, "sweep", *good, *failing).err.count("skipped") == 2

        # Other options or other weights are not finished, and a failure costs no earlier result.
        assert "2 of 2" in printed(capfd, "sweep", *good, *failing, "--seed", 1, status=1).err
        Path("run/checkpoint-1000/config.json").write_text("[]")
        assert "1 of 2" in printed(capfd, "sweep", *good, *failing, status=1).err
        assert rescored(capfd, "out/run__checkpoint-1000")[TASK]["no_answer"] == 0

        asked = len(server.payloads)
        only("out/run__checkpoint-30", "samples_*").write_text("{")
        printed(capfd, "sweep", good[0], *quickly)
        assert len(server.payloads) == asked, "the journal has every reply"
        assert "checkpoint-30" in printed(capfd, "compare", "out").out


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("data_parallel_size=4", {"data_parallel_size": 4, "pretrained": "run/checkpoint-30"}),
        ("pretrained=base,peft=@checkpoint", {"pretrained": "base", "peft": "run/checkpoint-30"}),
    ],
)
def test_settings_reach_vllm(capfd, given, expected):
    options = ["--tasks", TASK, "--output", "out", "--launcher", FAILING, "--model_args", given]
    lines = printed(capfd, "sweep", "run/checkpoint-30", *options, "-b", "auto", status=1).err
    command = json.loads(next(line for line in lines.splitlines() if line.startswith("[")))
    value_of = dict(pairwise(command))
    assert (value_of["--model"], value_of["-b"]) == ("vllm", "auto")
    assert json.loads(value_of["--model_args"]) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run/step-*"], "no checkpoint matches run/step-*"),
        (["m", "--model_args", "pretrained=x"], "--model_args sets pretrained"),
        (["m", "--metadata", '{"logic": {"cuont": 1}}'], "unknown setting 'cuont'"),
        (["m", "--config", "c.yaml"], "--config"),
        (["a/b", "a__b"], "would share the folder"),
        (["run"], "was not made by a sweep"),
    ],
)
def test_mistakes_are_found_before_anything_runs(capfd, arguments, cause):
    assert cause in refusal(capfd, "sweep", *arguments, "--tasks", TASK, "--output", ".")


def test_broken_json_is_a_usage_error_that_quotes_no_key(capfd):
    with pytest.raises(SystemExit):
        printed(capfd, "sweep", "m", "-t", TASK, "-o", "out", "-a", f"{{api_key: {KEY}}}")
    message = capfd.readouterr().err
    assert "--model_args takes key=value pairs" in message
    assert KEY not in message
