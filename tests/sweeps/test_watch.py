import shutil
import threading
import time
from pathlib import Path

import pytest

from lm_eval_tasks.sweeps import watch
from lm_eval_tasks.sweeps.scheduler import Scheduler
from tests.runs.saving import printed, refusal, reported
from tests.runs.sweeping import (
    by_skill,
    checkpoint_server,
    in_process,
    wandb_history,
    write_checkpoint,
    write_questions,
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(watch, "QUIET_SECONDS", 0)
    monkeypatch.setattr("lm_eval_tasks.cli.sweep.POLL_SECONDS", 0.02)
    write_questions(Path("stories.jsonl"), {1: 80})


@pytest.fixture
def server():
    with checkpoint_server(lambda payload: server.script(payload)) as server:
        server.script = by_skill
        server.options += ["-t", "folio_direct", "-o", "out"]
        server.options += ["--metadata", "logic.problems=stories.jsonl"]
        yield server


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


@pytest.mark.parametrize("flags", [[], ["--race"]])
def test_a_training_is_followed_while_it_saves_and_deletes(server, capfd, monkeypatch, flags):
    over, held, seen = threading.Event(), threading.Event(), []
    monkeypatch.setattr(watch.Watcher, "is_idle", property(lambda _: over.is_set()))
    server.script = lambda p: (p["model"] != "run/step-60" or held.wait(120)) and by_skill(p)

    def train():
        try:
            write_checkpoint("run/step-50")
            until(Path("out/report.html").exists)
            shutil.rmtree("run/step-50")
            Path("run/step-99").mkdir()
            Path("run/step-99/config.json").write_text("{}")  # and then the trainer dies
            write_checkpoint("run/step-60")
            until(lambda: "run/step-60" in loads)
            write_checkpoint("run/step-70")
            until(lambda: "run/step-70" in seen)
            shutil.rmtree("run/step-70")  # before its turn
            write_checkpoint("run/step-90")
            until(lambda: "run/step-90" in seen)
        finally:
            held.set()
            over.set()

    def admit(scheduler, found, admit=Scheduler.admit):
        admit(scheduler, found)
        seen.extend(found)

    monkeypatch.setattr(Scheduler, "admit", admit)
    with in_process() as loads:
        (trainer := threading.Thread(target=train)).start()
        shown = printed(capfd, "sweep", "run/step-*", "--watch", *flags, *server.options)
        trainer.join()
    assert loads == ["run/step-50", "run/step-60", "run/step-90"]
    assert "run__step-70 skipped, as it was deleted" in shown.err
    assert "run/step-99 was not taken: it has no weights" in shown.err
    assert reported(capfd, Path(), "out")["overall"]["winner"] == "step-90"


def test_a_watch_that_sees_nothing_says_so(server, capfd):
    assert "no checkpoint was saved" in refusal(
        capfd, "sweep", "run/step-*", "--watch", "--idle", 0, *server.options
    )


def test_a_checkpoint_is_taken_once_it_is_quiet_and_again_if_it_changes(monkeypatch):
    watcher = watch.Watcher(["run/step-*", "org/base"], None)
    write_checkpoint("run/step-1")
    Path("run/step-1/tokenizer.json").unlink()
    monkeypatch.setattr(watch, "QUIET_WITHOUT_TOKENIZER", 10**6)
    assert watcher.poll() == ["org/base"]
    write_checkpoint("run/step-1")
    assert (watcher.poll(), watcher.poll()) == (["run/step-1"], [])
    write_checkpoint("run/step-1", "other weights")
    assert watcher.poll() == ["run/step-1"]


def test_each_tracker_gets_one_run_with_a_curve_in_whatever_order(server, capfd, monkeypatch):
    import mlflow
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", Path("mlruns").absolute().as_uri())
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    tracked = ["--report-to", "wandb,tensorboard,mlflow", *server.options]
    with in_process():
        printed(capfd, "sweep", "run/step-90", "run/step-50", *tracked)
        printed(capfd, "sweep", "run/step-10", *tracked)
    scores = reported(capfd, Path(), "out")["overall"]["scores"]
    curve = [(step, pytest.approx(scores[f"step-{step}"]["value"])) for step in (10, 50, 90)]

    events = EventAccumulator("out/tensorboard").Reload()
    assert [(event.step, event.value) for event in events.Scalars("logic/overall")] == curve
    names = {"overall", "folio_own_problems", "output_tokens", "truncated"}
    assert set(events.Tags()["scalars"]) == {f"logic/{name}" for name in names}

    client = mlflow.MlflowClient()
    (run,) = client.search_runs([client.get_experiment_by_name("lm-eval-logic").experiment_id])
    history = client.get_metric_history(run.info.run_id, "logic/overall")
    assert sorted((metric.step, metric.value) for metric in history) == curve

    files = list(Path("out/wandb").glob("offline-run-*/*.wandb"))
    assert len({file.name for file in files}) == 1
    rows = [row for file in files for row in wandb_history(file)]
    assert sorted((row["step"], row["logic/overall"]) for row in rows) == curve


@pytest.mark.parametrize(
    ("checkpoints", "curves"),
    [
        (["base-9", "run/step-50"], {"logic/overall": [0, 50]}),
        (["run/step-50", "run/final-90"], {"logic/overall": [50]}),
        (["o/stage1-step-80", "o/stage2-step-70"], {"logic/overall": [80, 150]}),
        (["a/step-50", "b/step-50"], {"logic/a/step/overall": [50], "logic/b/step/overall": [50]}),
    ],
)
def test_a_points_place_does_not_depend_on_what_finishes_first(server, capfd, checkpoints, curves):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    tracked = ["--race", "--limit", 4, "--report-to", "tensorboard", *server.options]
    with in_process():
        printed(capfd, "sweep", *checkpoints, *tracked)
    events = EventAccumulator("out/tensorboard").Reload()
    tags = [tag for tag in events.Tags()["scalars"] if tag.endswith("overall")]
    assert {tag: [event.step for event in events.Scalars(tag)] for tag in tags} == curves
