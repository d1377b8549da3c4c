"""A stored result is reused only for the same weights, and only if the server did no harm."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from lm_eval_tasks import weights
from lm_eval_tasks.cli.main import main
from lm_eval_tasks.sweeps.passed_on import PassedOn
from lm_eval_tasks.sweeps.sweep import Sweep
from tests.runs.saving import printed, reported
from tests.runs.sweeping import (
    asked,
    by_weights,
    checkpoint_server,
    in_process,
    prompt_of,
    write_checkpoint,
    write_questions,
)
from tests.support.runs import execute, run
from tests.support.servers import Handler, serving

A, B, C = (f"run/step-{step}" for step in (1, 2, 3))


@pytest.fixture(autouse=True)
def loads(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    write_questions(Path("stories.jsonl"), {1: 100})
    for checkpoint, skill in ((A, "5"), (B, "90"), (C, "90")):
        write_checkpoint(checkpoint, skill)
    with in_process() as loads:
        yield loads


@pytest.fixture
def server():
    with checkpoint_server(lambda payload: server.script(payload)) as server:
        server.script = by_weights
        server.options += ["-t", "folio_direct", "-o", "out"]
        server.options += ["--metadata", "logic.problems=stories.jsonl"]
        yield server


@pytest.fixture
def sweep(server, capfd):
    def sweep(*arguments, status=0):
        shown = printed(capfd, "sweep", *arguments, *server.options, status=status)
        return shown.out + shown.err

    return sweep


@pytest.fixture
def report(capfd, tmp_path):
    return lambda: reported(capfd, tmp_path, "out")


def test_the_report_covers_all_that_the_folder_holds(sweep):
    sweep(A, B)
    assert "3 runs" in sweep(C)
    shown = sweep(C, "--limit", 5)
    assert "1 run" in shown
    assert "Left out: run__step-" in shown


def test_a_trial_with_another_budget_is_no_rival(sweep):
    sweep(A, "--gen_kwargs", "max_gen_toks=2")
    shown = " ".join(sweep(B).split())
    assert "1 run" in shown and "with another max_gen_toks" in shown


@pytest.mark.parametrize("flags", [[], ["--race"]])
def test_weights_that_are_overwritten_in_use_give_no_row_of_two_models(
    sweep, server, report, flags
):
    def overwriting(payload):
        if len(server.payloads) == 30:
            before = Path(C, "pytorch_model.bin").stat()
            write_checkpoint(C, "10")
            os.utime(Path(C, "pytorch_model.bin"), ns=(before.st_atime_ns, before.st_mtime_ns))
        return by_weights(payload)

    server.script = overwriting
    assert "starts again" in sweep(C, *flags)
    assert report()["overall"]["scores"]["step-3"]["value"] < 0.2

    write_checkpoint(C, "90")
    sweep(B, C, *flags)
    scores = report()["overall"]["scores"]
    assert scores["step-2"] == scores["step-3"]


@pytest.mark.parametrize("flags", [[], ["--race"]])
def test_refused_prompts_are_asked_again_and_nothing_else(sweep, server, report, loads, flags):
    server.script = lambda p: (
        400 if p["model"] == C and "Story 7 " in prompt_of(p) else by_weights(p)
    )
    sweep(B, C, *flags)
    assert sorted(loads) == [B, C]
    server.script, before = by_weights, len(server.payloads)
    sweep(B, C, *flags)
    assert len(server.payloads) == before + 1
    assert report()["tasks"]["folio_direct"]["outcomes"]["step-3"].get("refused", 0) == 0
    sweep(B, C, *flags)
    assert len(loads) == 3


@pytest.mark.parametrize("flags", [[], ["--race"]])
def test_a_checkpoint_is_one_by_whichever_path(sweep, report, loads, flags):
    Path("latest").symlink_to(B)
    sweep(A, B, Path(B).absolute(), *flags)
    sweep(Path(B).absolute(), "latest", *flags)
    assert sorted(loads) == [A, B]
    assert list(report()["runs"]) == ["step-1", "step-2"]


@pytest.mark.parametrize("flags", [[], ["--race"]])
@pytest.mark.parametrize("whole", [True, False])
def test_a_checkpoint_whose_weights_were_deleted_keeps_its_result(
    sweep, report, loads, flags, whole
):
    sweep(A, B, *flags)
    shutil.rmtree(A) if whole else Path(A, "pytorch_model.bin").unlink()
    assert "its weights are deleted" in sweep(A, B, C, *flags)
    assert sorted(loads) == [A, B, C]
    found = report()
    assert found["race"]["runs"]["step-1"]["dropped_by"] if flags else "step-1" in found["runs"]


def test_a_second_race_waits_for_the_folder_and_then_joins(server, report):
    statuses = []
    races = [
        threading.Thread(
            target=lambda c=c: statuses.append(main(["sweep", c, "--race", *server.options]))
        )
        for c in (A, B, C)
    ]
    for race in races:
        race.start()
    for race in races:
        race.join()
    assert statuses == [0, 0, 0]
    assert len(report()["race"]["runs"]) == 3
    assert set(asked(server).values()) == {1}


def test_unchanged_weights_are_hashed_once(sweep, monkeypatch):
    hashed, digest = [], weights._content_digest
    monkeypatch.setattr(
        weights, "_content_digest", lambda f: hashed.append(f[0].parent) or digest(f)
    )
    sweep(A, B)
    sweep(A, B, C, "--race")
    assert sorted(str(folder) for folder in hashed if folder != Path()) == [A, B, C]


def test_a_run_of_lm_eval_finds_the_replies_of_a_sweep(sweep, server):
    sweep(B)
    arguments = {"model": B, "base_url": server.chat["base_url"], "num_concurrent": 4}
    logic = {"problems": "stories.jsonl", "journal": "out/journal"}
    run(
        "local-chat-completions",
        "folio_direct",
        logic,
        model_args=arguments,
        apply_chat_template=True,
    )
    assert len(server.payloads) == 100


def test_an_adapter_counts_though_its_base_has_a_subfolder():
    def fingerprint():
        options = PassedOn(["folio"], {}, [])
        given = {"pretrained": "run", "subfolder": "step-1", "peft": "@checkpoint"}
        return Sweep(Path("out"), "hf", given, options, []).fingerprint(B).digest

    seen = {fingerprint()}
    for folder in (A, B):
        write_checkpoint(folder, "new")
        seen.add(fingerprint())
    assert len(seen) == 3


def test_a_model_that_is_pushed_again_has_another_fingerprint(monkeypatch, tmp_path):
    class Hub(Handler):
        def do_GET(self):
            body = b"{}"
            if self.path.endswith("/refs"):
                refs = [{"name": n, "ref": n, "targetCommit": commit} for n in branches]
                body = json.dumps({"branches": refs, "converts": [], "tags": []}).encode()
            headers = {"X-Repo-Commit": commit, "ETag": '"config"'}
            self.send(200, body * (self.command == "GET"), length=len(body), headers=headers)

        do_HEAD = do_GET

    program = (
        "from lm_eval_tasks.sweeps.checkpoints import expand; from lm_eval_tasks.weights import *; "
        "print(*(hub_commit('org/m', None, None, ask=ask) for ask in (True, False)), "
        "*expand(['org/m@stage*']))"
    )
    branches = ["stage2-step20", "main", "stage1-step900"]
    with serving(Hub) as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        for commit in ("a" * 40, "b" * 40):
            shown = execute([sys.executable, "-c", program], env=env).stdout.split()
            assert shown == [commit, commit, "org/m@stage1-step900", "org/m@stage2-step20"]

    sweep, seen = Sweep(Path("out"), "vllm", {}, PassedOn(["folio"], {}, []), []), set()
    for commit in "aab":
        monkeypatch.setattr("lm_eval_tasks.sweeps.sweep.hub_commit", lambda *_, c=commit, **__: c)
        seen.add(sweep.fingerprint("org/m").digest)
    assert len(seen) == 2
