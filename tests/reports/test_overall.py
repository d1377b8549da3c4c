"""The overall score, its verdict and the first screen."""

import csv
import json
import re
from statistics import fmean

import pytest
from pytest import approx

from perf._runs import Model, write_runs
from tests.runs.saving import edit_results, printed, reported, rescored, save
from tests.support.runs import FEW, right, wrong

ZEBRA = "zebralogic_generated"
FAMILIES = ["mathgap_comparison", "mathgap_nonlinear"]
SUITE = ["zebralogic", "folio", "proofwriter", "ar_lsat", *FAMILIES, "mathgap_partwhole"]


def value(report, task, run):
    own = report["tasks"][task]
    return own["scores"][run][own["metric"]]["value"]


def test_each_benchmark_counts_once_and_each_of_its_problems_once(tmp_path, capsys):
    tasks = [ZEBRA, *FAMILIES, "mathgap_comparison_iid"]
    write_runs(
        tmp_path / "out", [Model("a", 0), Model("b", 1)], tasks, 99, count=3, sizes="2x2-2x3"
    )
    report = reported(capsys, tmp_path, tmp_path / "out")
    assert [report["tasks"][task]["problems"] for task in FAMILIES] == [15, 12]
    for run in "ab":
        zebra, plain, nonlinear, iid = (value(report, task, run) for task in tasks)
        mathgap = (15 * fmean([plain, iid]) + 12 * nonlinear) / 27
        assert report["overall"]["benchmarks"]["mathgap"]["scores"][run]["value"] == approx(mathgap)
        assert report["overall"]["scores"][run]["value"] == approx(fmean([zebra, mathgap]))


def test_published_and_generated_tasks_share_their_benchmarks_weight(data, tmp_path, capsys):
    tasks = ["folio", "folio_generated", ZEBRA]
    write_runs(tmp_path / "out", [Model("a", 0)], tasks, 12, count=2, sizes="2x2-2x3", levels=[3])
    report = reported(capsys, tmp_path, tmp_path / "out")
    published, generated, zebra = (value(report, task, "a") for task in tasks)
    folio = (12 * published + 2 * generated) / 14
    assert report["overall"]["scores"]["a"]["value"] == approx(fmean([folio, zebra]))


def test_assisted_and_missing_tasks_stay_out(tmp_path, capsys):
    save(tmp_path / "out", "a", right, f"{ZEBRA},{ZEBRA}_self_verify", FEW)
    save(tmp_path / "out", "a", wrong, f"{ZEBRA}_oracle_verify", FEW)
    save(tmp_path / "out", "b", wrong, f"{ZEBRA},{ZEBRA}_oracle_verify", FEW)
    overall = reported(capsys, tmp_path, tmp_path / "out")["overall"]
    assert overall["scores"]["a"]["value"] == 1
    assert overall["left_out"] == {
        f"{ZEBRA}_oracle_verify": "assisted",
        f"{ZEBRA}_self_verify": "not in every run",
    }
    assisted = [tmp_path / "out", "--tasks", f"{ZEBRA}_oracle_verify"]
    overall = reported(capsys, tmp_path, *assisted)["overall"]
    assert (overall["scores"], overall["contenders"], overall["winner"]) == ({}, [], None)
    assert "(assisted): It is too close to call" in printed(capsys, "compare", *assisted).out


@pytest.mark.usefixtures("data")
def test_eight_runs_fit_one_screen_however_long_their_names(tmp_path, capsys):
    name = "{}-of-an-experiment-with-a-long-name/checkpoint-{}".format
    models = [Model(name("ab"[at % 2], at), 9 * (at == 5), 100 + at) for at in range(8)]
    write_runs(tmp_path, models, SUITE, 10)
    for at, folder in enumerate(sorted(tmp_path.iterdir())):  # a flag for each run and task
        edit_results(
            folder, lambda r, at=at: r["results"].update({t: {"no_answer": 2 + at} for t in SUITE})
        )
    text = printed(capsys, "compare", tmp_path).out
    lines = text.splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 120
    assert lines[2].split() == (
        [
            "run",
            "overall",
            "ar_lsat",
            "folio",
            "mathgap",
            "proofwriter",
            "zebralogic",
            "tokens",
            "truncated",
        ]
    )
    assert f"Verdict: {name('b', 5)} is best" in text
    assert "! proofwriter: a shallow rule scores 65%" in text
    assert "! mathgap_partwhole: a shallow rule scores 100%" in text
    assert re.search(r"! and \d+ more flags", text)
    details = printed(capsys, "compare", tmp_path, "--details").out
    assert max(map(len, details.splitlines())) <= 120
    for shown in ("== folio: 10 problems", "acc_corrected", "acc_lenient", "against each rival"):
        assert shown in details
        assert shown not in text


def test_a_tie_says_what_would_settle_it(tmp_path, capsys):
    models = [Model("a", 0.3), Model("b", 0), Model("far behind", -9)]
    write_runs(tmp_path / "out", models, FAMILIES[:1], 60)
    overall = reported(capsys, tmp_path, tmp_path / "out")["overall"]
    assert (sorted(overall["contenders"]), overall["winner"]) == (["a", "b"], None)
    tie = overall["tie"]
    needed = 60 * (tie["detectable_lead"] / tie["gap"]) ** 2
    assert tie["more_problems"] == approx(needed - 60, rel=0.1)
    text = " ".join(printed(capsys, "compare", tmp_path / "out").out.split())
    assert f"{100 * tie['detectable_lead']:.1f} points" in text
    assert f"about {tie['more_problems']:,} more problems" in text


def test_fewer_tokens_can_decide_and_are_no_percentage(tmp_path, capsys):
    write_runs(tmp_path, [Model("wordy", 1, 2000), Model("terse", 0, 500)], FAMILIES, 20)
    text = printed(capsys, "compare", tmp_path, "--metric", "output_tokens").out
    assert re.search(r"^terse +(49\d|50\d) \[", text, re.MULTILINE)
    assert re.search(r"terse is best: 1,[45]\d\d units", text)


def test_levels_are_in_numeric_order_and_sizes_in_the_files(tmp_path, capsys):
    logic = {"levels": [10, 9, 2], "sizes": ["10x2", "2x3", "2x2"], "count": 2}
    write_runs(tmp_path / "out", [Model("m", 0)], [ZEBRA, "mathgap_transfer"], 6, **logic)
    sheet = tmp_path / "scores.csv"
    report = reported(capsys, tmp_path, tmp_path / "out", "--output", sheet)
    levels = report["tasks"][ZEBRA]["levels"]
    assert list(levels) == ["2x2", "2x3", "10x2"]
    by_size = [level["scores"]["m"]["value"] for level in levels.values()]
    assert fmean(by_size) == approx(value(report, ZEBRA, "m"))
    rows = csv.DictReader(sheet.read_text().splitlines())
    rows = [row for row in rows if (row["task"], row["kind"]) == (ZEBRA, "level")]
    assert [(row["name"], float(row["value"])) for row in rows] == list(
        zip(levels, by_size, strict=True)
    )
    for command in (["rescore"], ["compare", "--details"]):
        text = printed(capsys, *command, tmp_path / "out").out
        assert re.findall(r"acc_level_(\d+)", text) == ["2", "9", "10"]


@pytest.mark.parametrize("by_size", [True, False])
def test_a_users_group_keeps_its_weights(tmp_path, capsys, by_size):
    def reply(request):
        return right(request) if "zebra" in request.doc["id"] else "0"

    group = {
        "group": "mine",
        "task": [ZEBRA, f"{ZEBRA}_self_verify", "mathgap_transfer"],
        "aggregate_metric_list": [{"metric": "acc", "weight_by_size": by_size}],
    }
    (path := tmp_path / "mine.yaml").write_text(json.dumps(group))
    save(tmp_path / "out", "m", reply, "mine", FEW, include_path=path.parent)
    expected = 8 / 18 if by_size else 2 / 3
    assert rescored(capsys, tmp_path / "out")["mine"]["acc"] == approx(expected)
    report = reported(capsys, tmp_path, tmp_path / "out", "--tasks", "mine")
    assert (value(report, "mine", "m"), report["tasks"]["mine"]["problems"]) == approx(
        (expected, 18)
    )
    assert report["overall"]["scores"]["m"]["value"] == approx(0.5)
