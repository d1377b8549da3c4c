"""One model's methods side by side, and its seeds averaged."""

import re
from statistics import fmean

from pytest import approx
from scipy import stats

from perf._runs import Model, write_runs
from tests.runs.saving import SMALL, edit_results, printed, refusal, reported, save, solver
from tests.support.programs import loop_reply
from tests.support.runs import FEW, right, wrong

TASK = "zebralogic_generated"


def test_methods_are_paired_with_the_plain_task_even_from_other_folders(tmp_path, capsys):
    def mends(request):
        again = "may or may not" in request.args[0]
        return (right if again or "2x2" in request.doc["id"] else wrong)(request)

    logic = {"sizes": ["2x2", "4x4"], "count": 6, "samples": 2}
    save(tmp_path / "out/plain", "m", mends, TASK, logic)
    save(tmp_path / "out/more", "m", mends, f"{TASK}_self_verify,{TASK}_bon", logic, limit=10)
    (table,) = reported(capsys, tmp_path, tmp_path / "out")["methods"]
    assert (table["run"], table["baseline"], table["problems"]) == ("m", TASK, 10)
    verified = table["tasks"][f"{TASK}_self_verify"]
    assert (verified["gain"]["value"], verified["others"]) == (0.5, {"first_turn_acc": 0.5})
    assert verified["gain"]["p"] == approx(stats.binomtest(5, 5).pvalue)
    assert table["tasks"][f"{TASK}_bon"]["others"] == {"pass_at_n": 0.5, "puzzle_acc": 0.5}
    text = printed(capsys, "compare", tmp_path / "out").out
    assert re.search(rf"{TASK}_self_verify +100.0 \[.*\] +\+50.0 \[.*\] +0.0625", text)
    assert re.search(r"method +all +small +medium\n", text)
    assert re.search(rf"{TASK}_bon: pass_at_n +50.0 +100.0 +0.0\n", text)


def test_a_solver_failure_counts_although_the_backup_was_right(tmp_path, capsys):
    def reply(request):
        if "Work out which values" in request.args[0]:
            return right(request)
        kind = "loose" if "3x3" in request.doc["id"] else "good"
        return loop_reply(request.doc["id"], request.args[0], first=kind, then=None)

    save(tmp_path / "out", "m", reply, f"{TASK}_logiclm", FEW | {"rounds": 0})
    task = reported(capsys, tmp_path, tmp_path / "out")["tasks"][f"{TASK}_logiclm"]
    assert task["outcomes"]["m"]["right"] == 4
    assert task["counts"] == {"solver_failure": {"m": {"no verdict: several solutions": 2}}}
    details = printed(capsys, "compare", tmp_path / "out", "--details").out
    assert re.search(r"no verdict: several solutions +2\n", details)


def test_seeds_in_one_folder_are_runs_of_their_own_until_averaged(tmp_path, capsys):
    out, sampled = tmp_path / "out", {"gen_kwargs": {"temperature": 1.0}}
    scores = [
        save(out, "m", solver(0.2 * seed, seed), TASK, SMALL, random_seed=seed, **sampled).scores
        for seed in (1, 2, 3)
    ]
    save(tmp_path / "out/greedy", "m", right, TASK, SMALL)
    apart = reported(capsys, tmp_path, out)
    assert len(apart["runs"]) == 4
    assert "--average-seeds" in apart["notes"][0]
    page = tmp_path / "report.html"
    task = reported(capsys, tmp_path, out, "--average-seeds", "--output", page)["tasks"][TASK]
    assert list(task["scores"]) == ["m (greedy)", "m (m)"]
    for metric in ("puzzle_acc", "cell_acc"):
        assert task["scores"]["m (m)"][metric]["value"] == approx(fmean(s[metric] for s in scores))
    assert (task["problems"], sum(task["outcomes"]["m (m)"].values())) == (20, 60)
    assert not any("graded again" in flag for flag in task["flags"])
    assert "Averaged over sampling seeds: m (m) (3)" in page.read_text()


def test_only_seeds_are_averaged(tmp_path, capsys):
    task, seeds = "mathgap_transfer", [Model("m", 0, seed=seed) for seed in (1, 2)]
    write_runs(tmp_path / "two models", [Model("a", 0), Model("b", 0, seed=1)], [task], 4)
    assert "no two runs" in refusal(capsys, "compare", tmp_path / "two models", "--average-seeds")

    write_runs(tmp_path / "budgets", seeds, [task], 4)
    budget = {"generation_kwargs": {"max_gen_toks": 9}}
    edit_results(tmp_path / "budgets/m-2", lambda results: results["configs"][task].update(budget))
    assert "no two runs" in refusal(capsys, "compare", tmp_path / "budgets", "--average-seeds")

    for model in seeds:
        write_runs(tmp_path / "problems", [model], [task], 4, seed=model.seed)
    assert "differ in their problems" in refusal(
        capsys, "compare", tmp_path / "problems", "--average-seeds"
    )
