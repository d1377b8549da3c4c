import pytest

from lm_eval_tasks.data import files
from lm_eval_tasks.solvers.zebra import read_puzzle
from tests.harness.test_driver import Limited
from tests.support.runs import FEW, Scripted, grid_reply, right, run, wrong

TASK = "zebralogic_generated"


def then(first, later):
    return lambda request: (later if "final answer" in request.args[0] else first)(request)


def test_best_of_128_samples_in_one_call_and_warns_when_all_are_the_same(caplog):
    model = Scripted(right)
    result = run(model, f"{TASK}_bon", FEW | {"samples": 128})
    assert [len(call) for call in model.calls] == [4 * 128]
    assert model.requests[0].args[1].items() >= {"do_sample": True, "temperature": 1.0}.items()
    assert result.scores["pass_at_128"] == result.scores["majority_acc"] == 1
    assert "all the samples came back the same" in caplog.text


def test_best_of_n_on_the_official_puzzles_defaults_to_32(data, caplog):
    model = Scripted(lambda _: str(next(numbers)))
    numbers = iter(range(100))
    assert len(run(model, "zebralogic_bon", limit=1).transcripts[0]["samples"]) == 32
    assert "came back the same" not in caplog.text


def test_self_verification_is_a_real_chat_without_earlier_thinking():
    model = Scripted(then(lambda r: f"<think>private</think>{wrong(r)}", right))
    result = run(model, f"{TASK}_self_verify", FEW | {"rounds": 2}, apply_chat_template=True)
    assert (result.scores["first_turn_acc"], result.scores["puzzle_acc"]) == (0, 1)
    first, second, third = (call[0] for call in model.calls)
    assert second.args[0].startswith(f"{first.args[0]}{wrong(first)}<|user|>")
    assert third.args[0].startswith(f"{second.args[0]}{right(first)}<|user|>")
    assert not result.config["metadata"]["assisted"]


@pytest.mark.parametrize(
    ("later", "accuracy"),
    [(wrong, 0), (lambda r: wrong(r).replace(",", ""), 0), (lambda _: "Yes, it holds.", 1)],
)
def test_only_a_new_grid_replaces_the_answer(later, accuracy):
    scores = run(then(right, later), f"{TASK}_self_verify", FEW).scores
    assert (scores["first_turn_acc"], scores["puzzle_acc"]) == (1, accuracy)


@pytest.mark.parametrize(
    ("method", "learns"),
    [("self_verify", False), ("checker_feedback", False), ("oracle_verify", True)],
)
def test_only_the_oracle_learns_from_the_gold(data, monkeypatch, method, learns):
    rows = files.read_rows("zebralogic/grid_mode.parquet")[:3]
    replies = {row["id"]: grid_reply(row, swap=row is rows[0]) for row in rows}
    monkeypatch.setattr(files, "read_rows", lambda _: rows)

    def prompts():
        model = Scripted(lambda request: replies[request.doc["id"]])
        run(model, f"zebralogic_{method}")
        return model.prompts

    before = prompts()
    for row in rows:
        row["solution"]["rows"].reverse()
    assert (prompts() != before) == learns


def test_the_oracle_says_right_or_wrong_and_is_labelled():
    first = lambda request: (right if "2x2" in request.doc["id"] else wrong)(request)  # noqa: E731
    result = run(then(first, right), f"{TASK}_oracle_verify", FEW)
    told = [transcript["turns"][1]["prompt"].split(".")[0] for transcript in result.transcripts]
    assert told == ["Your answer is right", "Your answer is wrong"] * 2
    assert result.output["results"][f"{TASK}_oracle_verify"]["alias"].endswith("(assisted)")


def test_the_checker_lists_the_broken_clues_and_stops_when_none_is():
    result = run(then(wrong, right), f"{TASK}_checker_feedback", FEW | {"rounds": 5})
    assert result.config["metadata"]["assisted"]
    for sample, transcript in zip(result.samples, result.transcripts, strict=True):
        _, second = transcript["turns"]
        puzzle, rows = read_puzzle(sample["doc"]["puzzle"]), sample["doc"]["solution"]["rows"]
        house = {value: at for at, row in enumerate(rows) for value in row[1:]}
        placement = [(house | {rows[0][1]: 1, rows[1][1]: 0})[value] for value in puzzle.values]
        listed = [line in second["prompt"] for line in puzzle.clue_lines]
        assert listed == [not clue.holds(placement) for clue in puzzle.clues]


def test_a_follow_up_that_does_not_fit_leaves_the_earlier_answer(caplog):
    model = Limited(lambda request: "word " * 900 + right(request), 1000)
    result = run(model, f"{TASK}_self_verify", FEW)
    assert (len(model.calls), result.scores["puzzle_acc"]) == (1, 1)
    assert result.config["metadata"]["replies"]["not_asked"] == 4
    assert "4 follow-up prompts did not fit" in caplog.text
