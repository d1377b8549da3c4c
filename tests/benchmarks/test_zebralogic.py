import pytest

from lm_eval_tasks.errors import LogicError
from tests.support.runs import FEW, Scripted, right, run, wrong


@pytest.mark.parametrize(
    ("model", "solved", "cells", "lenient"),
    [("qwen2-72b", 46, 1319, 46), ("o1-mini", 246, 3671, 274)],
)
def test_recorded_replies_get_the_leaderboards_verdicts(
    data, recorded, model, solved, cells, lenient
):
    replies = {row["id"]: row for row in recorded(f"zebralogic/{model}.jsonl")}
    result = run(lambda r: replies.get(r.doc["id"], {}).get("reply", ""), "zebralogic")
    graded = {sample["doc"]["id"]: sample for sample in result.samples}
    for identifier, row in replies.items():
        sample = graded[identifier]
        assert sample["puzzle_acc"] == row["solved"]
        assert sample["no_answer"] == (not row["parsed"])
        assert sample["cell_acc"] == (row["correct_cells"], row["total_cells"])
    # The puzzles with no recorded reply stay in every denominator.
    assert result.scores["puzzle_acc"] == pytest.approx(solved / 1000)
    assert result.scores["cell_acc"] == cells / 16000
    assert sum(sample["puzzle_acc_lenient"] for sample in result.samples) >= lenient


def test_prompts_are_the_leaderboards_byte_for_byte(data, recorded):
    model = Scripted(lambda _: "")
    run(model, "zebralogic")
    prompts = {request.doc["id"]: request.args[0] for request in model.requests}
    entries = recorded("zebralogic/submission_example.json")
    assert [[prompts[e["id"]]] for e in entries] == [e["chat_history"] for e in entries]
    assert {request.args[1]["max_gen_toks"] for request in model.requests} == {4096}


def test_sizes_select_among_the_official_puzzles(data):
    result = run(lambda _: "", "zebralogic", {"sizes": ["4x5"]})
    assert [sample["doc"]["size"] for sample in result.samples] == ["4*5"] * 40
    assert (result.scores["puzzle_acc_large"], result.scores["puzzle_acc_small"]) == (0, None)
    with pytest.raises(LogicError, match="zebralogic_generated has 7x7"):
        run(right, "zebralogic", {"sizes": ["7x7"]})


def test_multiple_choice(data, caplog):
    result = run(lambda _: "Hmm.\nAnswer: B", "zebralogic_mc")
    docs = [sample["doc"] for sample in result.samples]
    assert len(docs) == 3259
    expected = sum(doc["choices"][1] == doc["answer"] for doc in docs) / 3259
    assert result.scores == {"acc": pytest.approx(expected), "no_answer": 0}
    assert "zebralogic_mc: it cannot rank models" in caplog.text


def test_generated_puzzles_need_no_data(monkeypatch, tmp_path):
    monkeypatch.setenv("LM_EVAL_LOGIC_DATA", str(tmp_path))
    script = lambda r: right(r) if "2x2" in r.doc["id"] else wrong(r)  # noqa: E731
    scores = run(script, "zebralogic_generated", FEW).scores
    assert (scores["puzzle_acc"], scores["cell_acc"]) == (0.5, (4 + 7) / (4 + 9))


def test_the_default_is_the_official_shape_and_any_prefix_is_balanced():
    result = run(right, "zebralogic_generated", limit=25)
    sizes = [sample["doc"]["size"] for sample in result.samples]
    assert len(set(sizes)) == 25
    assert {size[0] for size in sizes[:5]} == {size[2] for size in sizes[:5]} == set("23456")
    assert result.output["n-samples"]["zebralogic_generated"]["original"] == 1000


def test_puzzles_depend_on_our_seed_alone():
    def puzzles(logic, **options):
        return [
            s["doc"]["puzzle"] for s in run(right, "zebralogic_generated", logic, **options).samples
        ]

    plain = puzzles(FEW)
    assert puzzles(FEW, model_args={"seed": 5}, random_seed=9) == plain
    assert puzzles(FEW | {"count": 3})[:4] == plain
    assert puzzles(FEW | {"sizes": ["3x3"]}) == plain[1::2]
    assert set(puzzles(FEW | {"seed": 5})).isdisjoint(plain)
