import csv
import json
import math

import numpy as np
import pyarrow.parquet
import pytest
from scipy.stats import binom

from lm_eval_tasks.stats import gate
from perf import gate as simulated
from perf._runs import Model, write_runs
from tests.runs.saving import compared, edit_results, only, printed, refusal, save, solver
from tests.support.runs import FEW
from tests.support.servers import model_server

TASK = "mathgap_transfer"


def gaps(lost, gained, size):
    values = np.repeat([-1, 1, 0], [lost, gained, size - lost - gained]) / size
    return [gate.Gaps.of(values, np.full(size, 1 / size))]


@pytest.mark.parametrize(("lost", "gained", "size"), [(49, 37, 1000), (0, 3, 50), (5, 1, 20)])
def test_on_one_benchmark_the_bounds_are_tangos(lost, gained, size):
    def z(delta):
        b = -lost - gained + (2 * size - gained + lost) * delta
        q = (math.sqrt(b * b + 8 * size * lost * delta * (1 - delta)) - b) / (4 * size)
        return (gained - lost - size * delta) / math.sqrt(size * (2 * q + delta * (1 - delta)))

    _, low, high = gate.bounds(gaps(lost, gained, size))
    assert z(low) == pytest.approx(1.645, abs=1e-3)
    assert z(high) <= -1.644


def test_equal_runs_need_299_problems_and_a_total_loss_has_bounds():
    assert gate.lower_bound(gaps(0, 0, 298)) < -0.01 < gate.lower_bound(gaps(0, 0, 299))
    assert 100 * gate.growth(gaps(0, 0, 100), 0.01) == pytest.approx(298.07, abs=0.1)
    assert gate.bounds(gaps(20, 0, 20))[:2] == (-1, -1)
    assert gate.bounds(gaps(0, 1, 1)).low < 0


@pytest.mark.parametrize("name", simulated.AT_THE_MARGIN)
def test_a_candidate_at_the_margin_seldom_passes(name):
    """`python -m perf.gate` has the trials that tell 5% from 6%."""
    assert simulated.pass_rate(simulated.AT_THE_MARGIN[name], 1000, 200) <= 8


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    models = [Model("old", 0), Model("worse", -1.5), Model("near", 0.1)]
    write_runs(folder, models, [TASK, "proofwriter_generated"], 400, count=200, levels=[1, 2])
    return {model.name: folder / f"{model.name}-0" for model in models}


def verdict(capsys, *arguments, status):
    return json.loads(printed(capsys, "gate", *arguments, "--json", status=status).out)


def test_the_status_says_pass_fail_or_undecided(runs, capsys):
    assert "PASS" in printed(capsys, "gate", runs["old"], runs["old"]).out
    assert "PASS" in printed(capsys, "gate", runs["worse"], runs["old"], "--each").out
    failed = verdict(capsys, runs["old"], runs["worse"], "--each", status=1)
    assert failed["difference"]["low"] < failed["difference"]["value"] < -0.1
    assert [own["verdict"] for own in failed["benchmarks"].values()] == ["fail", "fail"]
    assert verdict(capsys, runs["old"], runs["worse"], "--margin=40", status=0)["margin"] == 0.4


def test_when_undecided_it_names_the_setting_that_would_decide(runs, capsys):
    arguments = runs["old"], runs["near"], "--tasks", TASK
    found = verdict(capsys, *arguments, status=3)
    count = found["settings"][TASK]["count"]
    assert found["more_problems"] == pytest.approx(2 * count - 400, rel=0.1)
    assert f"logic.tasks.{TASK}.count={count}" in printed(capsys, "gate", *arguments, status=3).out


def test_refused_prompts_that_could_change_the_verdict_leave_it_undecided(tmp_path, capsys):
    write_runs(tmp_path, [Model("a", 0)], [TASK], 400, count=400, levels=[1])
    path = only(tmp_path, "samples_*")
    lines = list(map(json.loads, path.read_text().splitlines()))
    for line in lines[:10]:
        line["resps"], line["doc"]["replies"] = [[""]], [{"tokens": None, "finish": "refused"}]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    found = verdict(capsys, tmp_path, tmp_path, status=3)
    assert "the server refused could change" in found["reason"]
    assert verdict(capsys, tmp_path, tmp_path, "--margin=10", status=0)["verdict"] == "pass"


def test_runs_of_other_problems_or_tasks_are_bad_input(runs, tmp_path, capsys):
    write_runs(tmp_path, [Model("b", 9)], [TASK], 400, count=200, levels=[1, 2], seed=1)
    assert "only one of the runs has" in refusal(capsys, "gate", runs["old"], tmp_path)
    assert "differ in their problems" in refusal(
        capsys, "gate", runs["old"], tmp_path, "--tasks", TASK
    )
    assert "--margin" in refusal(capsys, "gate", runs["old"], runs["old"], "--margin=nan")


def test_changes_and_the_table_of_problems_agree(tmp_path, capsys):
    for name, share in (("old", 0.6), ("new", 0.5), ("third", 0.1)):
        save(tmp_path / name, name, solver(share, name))
    folders = [tmp_path / name for name in ("old", "new", "third")]
    for suffix in ("jsonl", "csv", "parquet"):
        printed(capsys, "compare", *folders, "--problems", tmp_path / f"rows.{suffix}")
    rows = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist() == rows
    with (tmp_path / "rows.csv").open(newline="") as file:
        assert [row["reply"] for row in csv.DictReader(file)] == [row["reply"] for row in rows]
    old, new, third = (
        {row["id"] for row in rows if (row["run"], row["outcome"]) == (path.name, "right")}
        for path in folders
    )
    (task,) = compared(capsys, tmp_path, *folders).values()
    counts = {"fixed": len(new - old), "regressed": len(old - new)}
    assert task["changes"] == {"new": counts | {"baseline": "old"}}
    (task,) = compared(capsys, tmp_path, *folders, "--baseline", "third").values()
    assert {k: own["regressed"] for k, own in task["changes"].items()} == {
        "old": len(third - old),
        "new": len(third - new),
    }
    assert "no run has the label" in refusal(capsys, "compare", *folders, "--baseline", "x")


def test_a_reply_stays_text_in_a_spreadsheet(tmp_path, capsys):
    save(tmp_path / "run", "m", lambda _: "=1+1\nnext", logic=FEW)
    printed(capsys, "compare", tmp_path / "run", "--problems", tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(newline="") as file:
        assert {row["reply"] for row in csv.DictReader(file)} == {"'=1+1\nnext"}


def test_a_candidate_that_got_the_baselines_replies_from_the_journal_does_not_pass(
    tmp_path, capsys
):
    with model_server(lambda _: "It is 7.") as server:
        for name, more in {"old": {}, "new": {}, "named": {"model_id": "new"}}.items():
            logic = {"levels": [1], "count": 10, "journal": str(tmp_path / "journal"), **more}
            chat = "local-chat-completions"
            save(tmp_path / name, None, chat, TASK, logic, server.chat, apply_chat_template=True)
    found = verdict(capsys, tmp_path / "old", tmp_path / "new", "--margin=50", status=3)
    assert "give each its own model_id" in found["reason"]
    verdict(capsys, tmp_path / "old", tmp_path / "named", "--margin=50", status=0)


def test_a_baseline_whose_prompts_were_cut_is_no_baseline(tmp_path, capsys):
    write_runs(tmp_path, [Model("old", 0), Model("new", 3)], [TASK], 60)
    runs = tmp_path / "old-0", tmp_path / "new-0"
    verdict(capsys, *runs, status=0)
    edit_results(
        runs[0], lambda r: r["configs"][TASK]["metadata"].update(replies={"prompt_cut": 9})
    )
    assert "cut 9 prompts short" in verdict(capsys, *runs, status=3)["reason"]


@pytest.mark.parametrize(("small", "margin"), [(134, 0.01), (67, 0.02), (25, 0.05)])
def test_losses_that_all_fall_on_a_small_benchmark_pass_at_most_5_percent(small, margin):
    def passes(lost):
        halved = (own._replace(values=own.values / 2, reach=own.reach / 2) for own in lost)
        return gate.lower_bound(list(halved)) > -margin

    passing = [k for k in range(9) if passes(gaps(k, 0, small) + gaps(0, 0, 1000))]
    assert binom.pmf(passing, small, 2 * margin).sum() <= 0.05
