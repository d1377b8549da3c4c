import pytest
from lm_eval.tasks import TaskManager
from lm_eval.utils import make_table

from tests.support.runs import ROOT, right, run

TASKS = {
    "zebralogic_generated": 200,
    "mathgap_mixed": 200,
    "folio_generated": 210,
    "proofwriter_generated": 210,
    "ar_lsat_generated": 200,
}


@pytest.fixture(autouse=True)
def no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("LM_EVAL_LOGIC_DATA", str(tmp_path))


def test_it_has_about_200_problems_of_each_benchmark_and_leaves_the_plain_task_alone():
    manager = TaskManager(include_defaults=False)
    tasks = manager.load("logic_fresh")["tasks"]
    assert {name: len(task.benchmark.problems()) for name, task in tasks.items()} == TASKS
    manual = (ROOT / "docs/benchmarks/fresh.md").read_text(encoding="utf-8")
    for name, task in tasks.items():
        assert f"| {', '.join(map(str, task.benchmark.levels))} | {TASKS[name]} |" in manual
    (alone,) = manager.load("zebralogic_generated")["tasks"].values()
    assert len(alone.benchmark.problems()) == 1000


def test_the_overall_score_weighs_the_five_benchmarks_equally():
    def solves_only_puzzles(request):
        return right(request) if request.doc["id"].startswith("zebra") else "I cannot tell."

    result = run(solves_only_puzzles, "logic_fresh", {"count": 1, "sizes": "2x2-2x3", "seed": 7})
    assert result.scores == {"acc": pytest.approx(1 / 5)}
    assert "logic_fresh" in make_table(result.output, "groups")
    samples = result.output["samples"]
    assert samples.keys() == TASKS.keys()
    assert all("-s7-" in sample["doc"]["id"] for task in TASKS for sample in samples[task])
