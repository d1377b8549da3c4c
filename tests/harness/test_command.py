"""What a user of the `lm_eval` command sees, and what is left when it is stopped."""

import json
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from tests.support.runs import ROOT, execute, run
from tests.support.servers import model_server

TASK = "zebralogic_generated_logiclm"
LM_EVAL = [sys.executable, "-m", "tests.support.lm_eval_quickly"]


def test_a_mistake_ends_in_one_line():
    arguments = ["--model", "dummy", "--tasks", TASK, "--metadata", "logic.cuont=1"]
    done = execute([*LM_EVAL, *arguments], cwd=ROOT, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith(
        f"lm-eval-logic: {TASK}: unknown setting 'cuont'"
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_loses_only_what_was_in_flight_and_leaves_no_worker(tmp_path, stop):
    logic = {"sizes": ["2x2"], "count": 6, "rounds": 1, "journal": str(tmp_path)}
    blocked, release = threading.Semaphore(0), threading.Event()

    def script(payload):
        if len(server.payloads) > 8 and not release.is_set():  # by now a solver has run
            blocked.release()
            release.wait()
        return f"No program for {len(payload['messages'][0]['content'])}."

    with model_server(script) as server:
        model_args = server.chat | {"num_concurrent": 1}
        command = [*LM_EVAL, "--model", "local-chat-completions", "--apply_chat_template"]
        command += ["--model_args", json.dumps(model_args), "--tasks", TASK]
        command += ["--metadata", json.dumps({"logic": logic})]
        with psutil.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert blocked.acquire(timeout=300)
                workers = process.children(recursive=True)
            finally:
                process.send_signal(stop)
            said = process.communicate(timeout=300)[1]  # it ends when the last worker does
        assert workers
        assert "Traceback" not in said
        if stop == signal.SIGINT:
            assert (process.returncode, said.splitlines()[-1]) == (
                130,
                "lm-eval-logic: interrupted",
            )

        release.set()
        del server.payloads[8]
        options = {"model_args": model_args, "apply_chat_template": True}
        resumed = run("local-chat-completions", TASK, logic, **options)
    assert len(server.payloads) == resumed.config["metadata"]["replies"]["total"]
