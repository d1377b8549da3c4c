import json
import os
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lm_eval_tasks.sweeps import sweep
from lm_eval_tasks.sweeps.checkpoints import expand
from lm_eval_tasks.tasks import TASKS
from tests.runs.saving import KEY, only, printed, refusal, rescored
from tests.runs.sweeping import (
    checkpoint_server,
    files_with,
    in_process,
    write_questions,
)
from tests.support.servers import Raw, model_server

TASK = "mathgap_transfer"
NAMED = ["--metadata", "logic.model_id=mine"]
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
        failing = [*options, "--launcher", shlex.join([sys.executable, "-c", "exit(3)"])]

        with in_process(page=True):
            first = printed(capfd, "sweep", "run/checkpoint-*", *options, status=1)
        assert "[2/3] run__checkpoint-200 failed" in first.err
        assert "between checkpoint-30 and checkpoint-1000" in first.out
        assert "against training step" in Path("out/report.html").read_text()
        assert not files_with(KEY, "out")

        good = ["run/checkpoint-30", "run/checkpoint-1000"]
        assert printed(capfd, "sweep", *good, *failing).err.count("skipped") == 2

        # Other options or other weights are not finished, and a failure costs no earlier result.
        assert "2 of 2" in printed(capfd, "sweep", *good, *failing, "--seed", 1, status=1).err
        Path("run/checkpoint-1000/config.json").write_text("[]")
        assert "1 of 2" in printed(capfd, "sweep", *good, *failing, status=1).err
        assert rescored(capfd, "out/run__checkpoint-1000")[TASK]["no_answer"] == 0

        asked = len(server.payloads)
        only("out/run__checkpoint-30", "samples_*").write_text("{")
        with in_process() as loads:
            printed(capfd, "sweep", good[0], *options)
        assert loads == good[:1]
        assert len(server.payloads) == asked, "the journal has every reply"
        assert "checkpoint-30" in printed(capfd, "compare", "out").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run/step-*"], "no checkpoint matches run/step-*"),
        (["m", "--model_args", "pretrained=x"], "--model_args sets pretrained"),
        (["m", "--metadata", '{"logic": {"cuont": 1}}'], "unknown setting 'cuont'"),
        (["m", "--config", "c.yaml"], "--config"),
        (["m", "--metadata", "logic.tasks.folio.cuont=1"], "unknown setting 'cuont'"),
        (["m", "--limit", "few"], "--limit"),
        (["http://a/", "http://b/", "-a", "base_url=@checkpoint", *NAMED], "share their replies"),
        (["a/b", "a__b"], "would share the folder"),
        (["run/checkpoint-30", "--devices", "0,0"], "names a GPU twice"),
        (["m", "--devices", "0+1,2"], "the same number"),
        (["m", "--devices", "cuda:0"], "takes GPU numbers"),
        (["m", "--jobs", "0"], "--jobs takes"),
        (["m", "--idle", "5"], "--idle takes"),
        (["m", "--report-to", "comet"], "--report-to takes"),
        (["notes"], "was not made by a sweep"),
    ],
)
def test_mistakes_are_found_before_anything_runs(capfd, arguments, cause):
    Path("notes").mkdir()
    Path("notes/mine.txt").touch()
    assert cause in refusal(capfd, "sweep", *arguments, "--tasks", TASK, "--output", ".")


def test_broken_json_is_a_usage_error_that_quotes_no_key(capfd):
    with pytest.raises(SystemExit):
        printed(capfd, "sweep", "m", "-t", TASK, "-o", "out", "-a", f"{{api_key: {KEY}}}")
    message = capfd.readouterr().err
    assert "--model_args takes key=value pairs" in message
    assert KEY not in message


def ids_in(folder):
    lines = only(folder, "samples_*").read_text().splitlines()
    return [json.loads(line)["doc"]["id"] for line in lines]


@pytest.mark.parametrize("naming", [["own/two.yaml"], ["own"], ["two", "--include_path", "own"]])
def test_a_task_file_gets_its_own_puzzles_and_is_run_again_once_edited(capfd, naming):
    def write(size):
        settings = {"logic": {"sizes": [size], "seed": 5, "count": 2}}
        base = str(Path(TASKS, "zebralogic/zebralogic_generated.yaml"))
        Path("own").mkdir(exist_ok=True)
        task = {"include": base, "task": "two", "metadata": settings}
        Path("own/two.yaml").write_text(json.dumps(task))

    def puzzles(*more):
        printed(capfd, "sweep", "m", "-o", "out", "--tasks", *naming, *server.options, *more)
        return [identifier.partition("-")[2] for identifier in ids_in("out/m")]

    with checkpoint_server(lambda _: "No idea.") as server, in_process() as loads:
        write("2x3")
        assert puzzles() == puzzles() == ["s5-2x3-0", "s5-2x3-1"]
        assert len(loads) == 1
        write("3x2")
        assert puzzles() == ["s5-3x2-0", "s5-3x2-1"]
        assert puzzles("--metadata", "logic.seed=7,logic.count=1") == ["s7-3x2-0"]


def test_edited_problems_are_run_again(capfd, data):
    options = ["m", "-t", "folio", "-o", "out", "--metadata", "logic.problems=mine.jsonl"]
    with checkpoint_server(lambda _: "A") as server, in_process():
        for count in (1, 2):
            write_questions(Path("mine.jsonl"), {1: count})
            printed(capfd, "sweep", *options, *server.options)
            assert len(ids_in("out/m")) == count


def test_a_folder_of_release_0_1_is_skipped_opens_and_resumes(capfd, data, released, monkeypatch):
    (released / "journal").rename("journal")
    Path("out").mkdir()
    (released / "runs/a/a").rename("out/a")
    stamp = "03d69e10a50a6599dc6b1051f58905ccfaccf4d590fa7aacfc8fa252c08e2285"  # as it wrote it
    Path("out/a/finished.sha256").write_text(f"{stamp}\n")
    options = ["--tasks", "folio,mathgap_comparison,zebralogic_bon", "--output", "out"]
    options += ["--metadata", '{"logic": {"samples": 2, "rounds": 1, "journal": "journal"}}']
    monkeypatch.setattr(sweep, "__version__", "0.1.0")
    with model_server(lambda _: 400, port=47811) as server, in_process() as loads:
        options += ["--model", "local-chat-completions", "--apply_chat_template", "--limit", 4]
        options += ["--model_args", f"base_url={server.chat['base_url']},num_concurrent=4"]
        printed(capfd, "sweep", "a", "b", *options)
    assert loads == ["b"]
    assert not server.payloads, "the journal has the replies of b"
    assert "2 runs" in printed(capfd, "compare", "out").out


KEYS = {name: f"{name}-k3y+Zq8/x" for name in ("api_key", "code", "sig", "accessToken", "header")}


@pytest.mark.parametrize("fails", [False, True])
def test_no_key_reaches_any_output(capfd, fails):
    """The checkpoint is an address, and the server quotes every key when it fails."""
    with model_server(lambda _: Raw(401, {"error": str(KEYS)}) if fails else "7") as server:
        query = "&".join(f"{name}={key}" for name, key in KEYS.items() if name != "header")
        options = ["-t", TASK, "-o", "out", "--limit", 2, "--apply_chat_template", "--show_config"]
        options += ["--model", "local-chat-completions", "-a", "base_url=@checkpoint,model=m"]
        options += ["--gen_kwargs", json.dumps({"extra_headers": {"X-Mine": KEYS["header"]}})]
        address = f"{server.chat['base_url']}?{query}"
        shown = printed(capfd, "sweep", address, *options, status=fails)
    assert server.payloads
    assert "k3y" not in shown.out + shown.err
    assert not files_with("k3y", "out")


def test_a_connection_error_and_an_unknown_option_show_no_key(capfd):
    """As for the harness's own tasks, whose requests fail with the HTTP library's words."""
    child = (
        "import json, sys, requests; print(sys.argv); "
        "requests.post(json.loads(sys.argv[sys.argv.index('--model_args') + 1])['base_url'])"
    )
    with model_server(lambda _: 200) as server:
        address = f"{server.url}/v1?code={KEYS['code']}&sig={KEYS['sig']}"
    options = ["-t", TASK, "-o", "out", "-a", f"base_url={address}", "--api_key", KEYS["api_key"]]
    launcher = shlex.join([sys.executable, "-c", child])
    shown = printed(capfd, "sweep", "m", *options, "--launcher", launcher, status=1).err
    assert "ConnectionError" in shown
    assert "k3y" not in shown


def test_what_a_killed_run_wrote_loses_its_keys_at_the_next_start(capfd):
    (draft := Path("out/other/.work/new")).mkdir(parents=True)
    whole = {"config": {"gen_kwargs": {"headers": KEY}}, "configs": {}}
    (draft / "results_1.json").write_text(json.dumps(whole))
    (draft / "results_2.json").write_text(json.dumps(whole)[:-5])
    printed(capfd, "sweep", "m", "-t", TASK, "-o", "out", "--launcher", FAILING, status=1)
    assert (draft / "results_1.json").exists()
    assert not files_with(KEY, "out")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, None])
def test_no_worker_outlives_a_sweep(ending):
    """The launcher starts a worker, which holds a pipe open for as long as it lives."""
    os.mkfifo("alive")
    script = f"(echo up; exec sleep 100) > alive & {'wait' if ending else 'sleep 0.2'}"
    options = ["-t", TASK, "-o", "out", "--launcher", shlex.join(["sh", "-c", script])]
    start = (  # a shell starts its background jobs with SIGINT ignored
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from lm_eval_tasks.cli.main import main; exit(main())"
    )
    command = [sys.executable, "-c", start, "sweep", "m", *options]
    with subprocess.Popen(command) as process, Path("alive").open("rb", buffering=0) as alive:
        assert alive.read(3) == b"up\n"
        if ending:
            process.send_signal(ending)
        assert select.select([alive], [], [], 60)[0]
        assert alive.read() == b""
    assert process.returncode == {signal.SIGKILL: -9, signal.SIGINT: 130, None: 1}[ending]
