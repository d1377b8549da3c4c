import csv
import json

import pytest
from markdown_it import MarkdownIt
from pytest import approx
from scipy import stats

from lm_eval_tasks.data import files
from tests.runs.saving import (
    KEY,
    SMALL,
    compared,
    edit_first_sample,
    edit_results,
    printed,
    refusal,
    reported,
    save,
    solver,
)
from tests.support.programs import loop_reply
from tests.support.runs import FEW, Scripted, right, wrong

TASK = "zebralogic_generated"


def test_a_clear_winner_among_runs_in_one_folder(tmp_path, capsys):
    for step, model in ((1000, right), (200, wrong), (500, solver(0.3))):
        save(tmp_path / "out", f"run/checkpoint-{step}", model)
    task = compared(capsys, tmp_path, tmp_path / "out")[TASK]
    assert list(task["scores"]) == ["checkpoint-200", "checkpoint-500", "checkpoint-1000"]
    assert (task["winner"], task["flags"]) == ("checkpoint-1000", [])
    wilson = stats.binomtest(20, 20).proportion_ci(method="wilson")
    assert task["scores"]["checkpoint-1000"]["puzzle_acc"]["low"] == approx(wilson.low)
    widest = task["differences"][1]
    assert (widest["versus"], widest["value"]) == ("checkpoint-200", 1)
    assert widest["p_corrected"] == approx(3 * stats.binomtest(20, 20).pvalue)


def test_a_small_gap_is_too_close_to_call(tmp_path, capsys):
    save(tmp_path, "a", solver(0.6, seed=1))
    save(tmp_path, "b", solver(0.5, seed=2))
    assert "Verdict: It is too close to call between" in printed(capsys, "compare", tmp_path).out


def test_problems_are_paired_by_id_and_tasks_share_the_risk(tmp_path, capsys):
    def half(request):
        return (right if "2x2" in request.doc["id"] else wrong)(request)

    tasks = f"{TASK},{TASK}_self_verify"
    save(tmp_path / "out", "a", half, tasks)
    save(tmp_path / "out", "b", right, tasks, SMALL | {"sizes": ["3x3", "2x2"]})
    (pair,) = compared(capsys, tmp_path, tmp_path / "out")[TASK]["differences"]
    assert (pair["p"], pair["p_corrected"]) == approx((2**-9, 2**-8))


def test_a_lower_score_can_be_the_better_one(tmp_path, capsys):
    save(tmp_path / "out", "mute", lambda _: "")
    save(tmp_path / "out", "talker", wrong)
    assert (
        compared(capsys, tmp_path, tmp_path / "out", "--metric", "no_answer")[TASK]["winner"]
        == "talker"
    )
    assert "no task has the metric f1" in refusal(
        capsys, "compare", tmp_path / "out", "--metric", "f1"
    )


@pytest.mark.usefixtures("data")
def test_a_lead_that_comes_from_three_stories_is_not_real(tmp_path, capsys):
    rows = {row["id"]: row for row in files.read_rows("ar_lsat/dev.json")}
    known = list(dict.fromkeys(row["context"] for row in rows.values()))[:3]

    def reply(request):
        row = rows[request.doc["id"]]
        return f"Answer: {row['answer']}" if row["context"] in known else "Hm."

    save(tmp_path / "out", "a", reply, "ar_lsat", {})
    save(tmp_path / "out", "b", lambda _: "Hm.", "ar_lsat", {})
    task = compared(capsys, tmp_path, tmp_path / "out")["ar_lsat"]
    assert task["outcomes"]["a"]["right"] > 12
    assert (task["clusters"], task["winner"]) == (40, None)


def test_failures_are_counted_by_kind(tmp_path, capsys):
    replies = iter(["", "Hm.", "Hm.", "<think>Hm", "<think>", "<think>"])
    save(tmp_path / "a", "a", lambda request: next(replies, wrong(request)))
    kinds = iter(["broken", "loose", "clashing", "mirrored"])

    def loop(request):
        return loop_reply(request.doc["id"], request.args[0], first=next(kinds), then=None)

    save(tmp_path / "a", "a", loop, f"{TASK}_logiclm", FEW | {"rounds": 0, "backup": "none"})
    tasks = compared(capsys, tmp_path, tmp_path / "a")
    counts = {"right": 0, "wrong": 14, "unreadable": 2, "unfinished thinking": 3, "empty": 1}
    assert tasks[TASK]["outcomes"]["a"] == counts
    assert {kind for kind, n in tasks[f"{TASK}_logiclm"]["outcomes"]["a"].items() if n} == {
        "wrong",
        "no verdict: undeclared name",
        "no verdict: several solutions",
        "no verdict: no solution",
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"logic": FEW | {"seed": 1}}, "differ in their problems"),
        ({"limit": 3}, "a has 4 and b 3, and only a has zebra-s0-3x3-1"),
        ({"system_instruction": "Be right."}, "system instruction"),
        ({"apply_chat_template": True}, "--apply_chat_template"),
        ({"task": f"{TASK}_self_verify"}, "no task in common"),
    ],
)
def test_runs_of_another_test_are_refused(tmp_path, capsys, options, cause):
    save(tmp_path, "a", right, logic=FEW)
    save(tmp_path, "b", right, **{"logic": FEW} | options)
    assert cause in refusal(capsys, "compare", tmp_path)


@pytest.mark.parametrize(
    ("logic", "shots", "cause"),
    [({"distractors": 1}, 12, "the setting distractors"), ({}, 6, "number of examples")],
)
def test_the_same_ids_do_not_hide_a_difference(tmp_path, capsys, logic, shots, cause):
    task = "mathgap_transfer_iid"
    save(tmp_path, "a", lambda _: "7", task, {"count": 1})
    save(tmp_path, "b", lambda _: "7", task, {"count": 1} | logic, num_fewshot=shots)
    assert cause in refusal(capsys, "compare", tmp_path)


@pytest.mark.parametrize("templated", [False, True])
def test_another_prompt_or_version_is_refused(tmp_path, capsys, templated):
    def reword(sample):
        request = sample["arguments"]["gen_args_0"]
        request["arg_0"] = request["arg_0"].replace("Work out", "Guess")

    for name in "ab":
        save(tmp_path / name, name, right, logic=FEW, apply_chat_template=templated)
    edit_first_sample(tmp_path / "b", reword)
    assert "differ in their prompts: zebra-s0-2x2-0" in refusal(capsys, "compare", tmp_path)
    edit_results(tmp_path / "b", lambda r: r["configs"][TASK]["metadata"].update(version=99))
    assert "task version (3 in a, 99 in b)" in refusal(capsys, "compare", tmp_path)


def test_budget_decoding_and_templates_are_flagged(tmp_path, capsys):
    decoding = {"max_gen_toks": 99, "temperature": 0.7}
    save(tmp_path / "greedy", "m", right, apply_chat_template=True)
    save(
        tmp_path / "hot", "m", Scripted(right, "\n"), apply_chat_template=True, gen_kwargs=decoding
    )
    text = printed(capsys, "compare", tmp_path).out
    assert "! the token budget (max_gen_toks) differs: 4096 in m (greedy), 99 in m (hot)" in text
    assert "! the setting temperature differs: 0.0 in m (greedy), 0.7 in m (hot)" in text
    assert "! the chat templates differ" in text


def test_a_group_is_compared_as_a_whole(tmp_path, capsys):
    scores = save(tmp_path / "out", "a", lambda _: "12", "mathgap", {"count": 4}).scores
    save(tmp_path / "out", "b", lambda _: "", "mathgap", {"count": 4})
    group = compared(capsys, tmp_path, tmp_path / "out")["mathgap"]
    assert group["problems"] == 96
    assert {name: e["value"] for name, e in group["scores"]["a"].items()} == approx(scores)


def test_names_stay_text_and_secrets_stay_out(tmp_path, capsys):
    names = ["=cmd()|[x](y)<script>alert(1)<\\script>\x1b[2J", "@SUM(1);=2 $x^$ *b*"]
    for name in names:
        save(
            tmp_path / "out",
            name,
            lambda _: "<script>alert(2)</script>\x1b[2J",
            f"{TASK}_oracle_verify",
            FEW,
            gen_kwargs={"api_key": KEY + name, "extra_headers": {"X": KEY + name}},
        )
    outputs = {kind: tmp_path / f"report.{kind}" for kind in ("html", "md", "csv", "json")}
    options = [f"--output={path}" for path in outputs.values()]
    written = {"terminal": printed(capsys, "compare", tmp_path / "out", *options).out}
    written |= {kind: path.read_text() for kind, path in outputs.items()}
    for text in written.values():
        assert "assisted" in text
        assert KEY not in text
        assert "\x1b" not in text
    assert "<script" not in written["html"]
    assert "&lt;script&gt;alert(2)" in written["html"]
    rendered = MarkdownIt().enable("table").render(written["md"])
    assert not any(tag in rendered for tag in ("<script", "<a ", "<em"))
    assert "=cmd()|[x](y)&lt;script&gt;" in rendered
    for delimiter in ",;":
        rows = csv.reader(written["csv"].splitlines(), delimiter=delimiter)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]
    assert names[1] in json.loads(written["json"])["runs"]


def test_tasks_that_choose_their_problems_are_not_paired(tmp_path, capsys):
    for name, reply in (("a", "0"), ("b", "1")):
        save(tmp_path / "out", name, lambda _, r=reply: r, "mathgap_frontier", {"count": 24})
    report = reported(capsys, tmp_path, tmp_path / "out", "--output", tmp_path / "report.html")
    assert (report["overall"]["scores"], report["overall"]["winner"]) == ({}, None)


def test_labels_and_outputs_are_checked(tmp_path, capsys):
    save(tmp_path, "a", right, logic=FEW)
    assert "mine" in printed(capsys, "compare", f"mine={tmp_path}").out
    assert "named twice" in refusal(capsys, "compare", tmp_path, tmp_path)
    assert "must end in" in refusal(capsys, "compare", tmp_path, "--output", tmp_path / "a.pdf")
    assert "does not exist" in refusal(capsys, "compare", tmp_path / "absent")
