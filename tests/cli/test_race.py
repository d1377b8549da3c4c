import json
import re
import shutil
import subprocess
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from lm_eval_tasks.harness.race_problems import rules_for
from lm_eval_tasks.harness.selection import Selection
from lm_eval_tasks.reports.formats.page import as_html
from lm_eval_tasks.reports.sections.race import compare_with_races
from lm_eval_tasks.runs.finding import find_runs
from lm_eval_tasks.sweeps.slots import Slot
from tests.runs.saving import printed, refusal
from tests.runs.sweeping import (
    asked,
    by_skill,
    checkpoint_server,
    in_process,
    prompt_of,
    write_checkpoint,
    write_questions,
)
from tests.support.runs import BIN, execute

GROUP = """
group: mine
task:
  - task: folio_direct
    logic: {problems: stories.jsonl}
  - task: proofwriter_direct
    logic: {problems: rules.jsonl}
"""
TWINS = "zebralogic_twins"
FIELD = ["run/step-5", "run/step-60", "run/step-88", "run/step-90"]


@pytest.fixture(autouse=True)
def loads(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(GROUP)
    write_questions(Path("stories.jsonl"), {1: 40, 2: 40, 3: 2})
    write_questions(Path("rules.jsonl"), {4: 19, 5: 19})
    with in_process() as loads:
        yield loads


@pytest.fixture
def server():
    with checkpoint_server(lambda payload: server.script(payload)) as server:
        server.script = by_skill
        yield server


@pytest.fixture
def race(server, capfd):
    def race(*arguments, status=0, output="out", tasks="mine.yaml"):
        options = ["--race", "--tasks", tasks, "--output", output, *server.options]
        return printed(capfd, "sweep", *arguments, *options, status=status)

    return race


def report(capfd, *arguments):
    printed(capfd, "compare", *arguments, "--output", "report.json")
    return json.loads(Path("report.json").read_text())


def test_a_race_drops_the_worse_and_compare_says_so(race, server, loads, capfd):
    shown = race(*FIELD).out
    assert set(asked(server).values()) == {1}, "nothing is asked twice"
    first = [prompt for model, prompt in asked(server) if model == "run/step-5"]
    assert {re.search(r"of level (\d)", prompt)[1] for prompt in first} == set("12345")

    found = report(capfd, "out", "--output", "report.csv")
    record, runs = found["race"], found["race"]["runs"]
    assert record["stages"][-1] == 120
    assert loads == [FIELD[3], FIELD[0], FIELD[2], FIELD[1]], "the latest first, and each once"
    assert record["left"] == ["step-88", "step-90"]
    assert runs["step-5"]["dropped_after"] == (size := record["stages"][0])
    assert size <= len(first) < 120, "some were in flight at the look"
    assert runs["step-60"]["dropped_by"] in record["left"]
    assert record["answered"] <= len(server.payloads) < record["full_sweep"] == 480
    assert "race_outcome,step-5" in Path("report.csv").read_text()

    # Only those that answered everything are ranked, and by the score that the race used.
    assert list(found["overall"]["scores"]) == ["step-90", "step-88"]
    for label, score in found["overall"]["scores"].items():
        assert score["value"] == pytest.approx(runs[label]["scores"][-1])
    assert shown == printed(capfd, "compare", "out").out
    assert f"dropped after {size}" in shown
    assert f"{record['saved']:.0%} saved" in shown
    page = as_html(compare_with_races(find_runs(["out"])))
    assert f"dropped after {size}" in page
    assert "The race against training step" in page

    shared = report(capfd, "out", "--intersect")
    assert len(shared["overall"]["scores"]) == 4
    assert sum(shared["tasks"][task]["problems"] for task in record["tasks"]) == size
    pair = ("out/run__step-5", "out/run__step-90")
    assert "differ in their problems" in refusal(capfd, "compare", *pair)

    loads.clear()
    assert race(*FIELD).out == shown
    assert not loads

    # A plain sweep finishes the dropped ones, and then all can be ranked.
    printed(capfd, "sweep", *FIELD, "--tasks", "mine.yaml", "--output", "out", *server.options)
    assert loads == FIELD[:2]
    assert set(asked(server).values()) == {1}
    assert len(report(capfd, "out")["overall"]["scores"]) == 4


def test_the_only_one_left_is_the_winner_and_a_latecomer_joins(race, server, loads, capfd):
    for checkpoint in FIELD[:2]:
        write_checkpoint(checkpoint)
    race(*FIELD[:2])
    assert report(capfd, "out")["overall"]["winner"] == "step-60"

    shutil.rmtree(FIELD[0])  # as trainers do
    race("run/step-90")
    assert loads == [FIELD[1], FIELD[0], FIELD[3]]
    assert set(asked(server).values()) == {1}
    joined = report(capfd, "out")
    assert len(joined["race"]["runs"]) == 3
    assert joined["overall"]["winner"] == "step-90"

    assert "name run/step-5, run/step-60 too" in race("run/step-90", "--seed", 1, status=2).err


def test_an_interrupted_race_can_be_read_and_resumed(race, server, capfd, monkeypatch):
    field = [*FIELD[2:], "--limit", 30]
    race(*field, output="unbroken")
    needed, whole = len(server.payloads), report(capfd, "unbroken")
    server.payloads.clear()

    def interrupting(*arguments, execute=Slot.execute):
        status = execute(*arguments)
        if len(server.payloads) > needed / 2:
            raise KeyboardInterrupt
        return status

    with monkeypatch.context() as patch:
        patch.setattr(Slot, "execute", interrupting)
        assert "interrupted" in race(*field, status=130).err
    assert "The race is unfinished" in printed(capfd, "compare", "out").out
    race(*field)
    assert report(capfd, "out") == whole
    assert len(server.payloads) == needed


def test_entrants_that_had_not_started_stay_in_an_interrupted_race(race, capfd, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Slot, "execute", Mock(side_effect=KeyboardInterrupt))
        race(*FIELD[1:], "--limit", 16, status=130)
    race(FIELD[0], "--limit", 16)
    assert len(report(capfd, "out")["race"]["runs"]) == 4


@pytest.mark.parametrize("checkpoint", ["run/step-5", "run/step-6"], ids=["dropped", "new"])
def test_a_plain_sweep_into_a_race_is_ranked_with_its_winner(race, server, capfd, checkpoint):
    race("run/step-5", "run/step-7", "run/step-90")
    printed(capfd, "sweep", checkpoint, "--tasks", "mine.yaml", "-o", "out", *server.options)
    found = report(capfd, "out")
    assert [*found["overall"]["scores"]] == ["step-90", Path(checkpoint).name]
    assert found["overall"]["problems"] == found["race"]["stages"][-1]


def test_a_failed_checkpoint_is_not_called_worse_and_gets_another_try(race, server, capfd):
    server.script = lambda payload: 400 if payload["model"] == FIELD[3] else by_skill(payload)
    done = race(FIELD[0], *FIELD[2:], status=1)
    assert "1 of 3 checkpoints failed" in done.err
    assert "failed in stage 1" in done.out
    assert report(capfd, "out")["race"]["runs"]["run__step-90"]["dropped_after"] is None

    # One refusal is 6% of a task's first stage, but a full run would bear it.
    refused = next(prompt for _, prompt in asked(server) if "stories" in prompt)
    server.script = lambda payload: 400 if prompt_of(payload) == refused else by_skill(payload)
    race(FIELD[0], *FIELD[2:])
    assert not any(run["failed"] for run in report(capfd, "out")["race"]["runs"].values())


@pytest.mark.parametrize(
    ("choice", "places"),
    [
        (["--limit", "20"], range(20)),
        (["--limit=0.5"], range(41)),
        (["--samples", json.dumps({"folio_direct": [*range(10, 40)]})], range(10, 40)),
    ],
)
def test_a_race_keeps_to_the_problems_that_a_sweep_would_run(race, server, choice, places):
    own = ["--metadata", "logic.problems=stories.jsonl"]
    race("run/step-89", "run/step-90", *choice, *own, tasks="folio_direct")
    stories = Path("stories.jsonl").read_text().splitlines()
    prompts = "".join(prompt for _, prompt in asked(server))
    ran = [at for at, line in enumerate(stories) if json.loads(line)["context"] in prompts]
    assert ran == list(places)


def test_generated_tasks_of_a_group_share_a_benchmark_and_assisted_ones_ride_along(race, capfd):
    tasks = "mathgap_transfer,mathgap_comparison,mathgap_transfer_oracle_verify"
    settings = ["--metadata", "logic.count=20,logic.levels=2-3,logic.rounds=1"]
    race("run/step-1", *settings, tasks=tasks)
    found = report(capfd, "out")
    assert found["race"]["tasks"] == tasks.split(",")[:2]
    assert [len(task["levels"]) for task in found["tasks"].values()] == [2, 2, 2]


def test_the_first_stage_has_every_size_of_the_published_puzzles_and_their_twins():
    (task,) = Selection([TWINS], None, {}).load().values()
    first = rules_for({task: range(0, 1000, 10)}).stages[0][TWINS]
    assert len({task.problem(place)["size"] for place in first}) == 25
    assert len(first) <= 50


def test_follow_ups_go_first_so_that_a_conversation_is_dropped_early(race, server, capfd):
    own = ["--metadata", "logic.problems=stories.jsonl,logic.rounds=1"]
    server.script = lambda payload: by_skill(payload | {"messages": payload["messages"][:1]})
    race(FIELD[0], FIELD[3], *own, tasks="folio_self_verify")
    assert report(capfd, "out")["race"]["runs"]["step-5"]["dropped_after"] < 30
    assert sum(payload["model"] == FIELD[0] for payload in server.payloads) < 82


def test_a_race_on_several_slots_in_real_processes_survives_a_kill(server, tmp_path):
    def command(output):
        options = ["--race", "--jobs", "2", "-t", "mine.yaml", "-o", output, *server.options]
        return [BIN / "lm-eval-logic", "sweep", FIELD[0], FIELD[3], *options]

    reached, killed = threading.Event(), threading.Event()

    def script(payload):
        if len(server.payloads) > 20:
            reached.set()
            killed.wait(120)
        return by_skill(payload)

    server.script = script
    with subprocess.Popen(command("out")) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    assert "step-90 is best" in execute(command("out")).stdout
    assert sum(count - 1 for count in asked(server).values()) <= 2 * 4, "those in flight"
    assert "Selected Tasks" in Path("out/run__step-5/lm_eval.log").read_text()


def test_what_cannot_be_raced_is_refused_before_anything_runs(race, loads):
    Path("mixed.yaml").write_text("group: mixed\ntask: [mathgap_transfer, gsm8k]")
    for tasks, cause in (("mixed.yaml", "gsm8k is not a task of"), ("foilo", "foilo is not a")):
        assert cause in race("a", "b", tasks=tasks, status=2).err
    twice = ["--samples", '{"mathgap_transfer": [1, 1]}']
    assert "different numbers" in race("a", *twice, tasks="mathgap_transfer", status=2).err
    huge = ["--metadata", "logic.count=1000000000"]
    assert "too many to hold" in race("a", *huge, tasks="mathgap_transfer", status=2).err
    assert "chooses its problems" in race("a", "b", tasks="mathgap_frontier", status=2).err
    assert not loads
    assert not Path("out").exists()
