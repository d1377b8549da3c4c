import pytest

from lm_eval_tasks.data import files
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings
from tests.support.programs import looper, program, step_of
from tests.support.runs import FEW, Scripted, run

LM, PP = "zebralogic_generated_logiclm", "zebralogic_generated_logiclm_pp"


def steps(result):
    (only,) = {tuple(turn["step"] for turn in t["turns"]) for t in result.transcripts}
    return " ".join(only)


@pytest.mark.parametrize(
    ("name", "model", "right"),
    [
        ("folio", "gpt-4", 144),
        ("folio", "gpt-3.5-turbo", 110),
        ("proofwriter", "gpt-4", 598),
        ("proofwriter", "gpt-3.5-turbo", 458),
        ("ar_lsat", "gpt-4", 72),
        ("ar_lsat", "gpt-3.5-turbo", 9),
    ],
)
def test_recorded_programs(data, recorded, name, model, right):
    replies = {row["id"]: row["reply"] for row in recorded(f"programs/{name}_{model}.jsonl")}
    logic = {"rounds": 0, "backup": "none"}
    result = run(lambda request: replies.get(request.doc["id"], ""), f"{name}_logiclm", logic)
    scores = result.scores
    assert set(scores) - {"acc_corrected"} == {"acc", "solver_acc", "exec_rate", "exec_acc"}
    assert round(scores["acc"] * len(result.samples)) == right
    assert (
        scores["acc"]
        == scores["solver_acc"]
        == pytest.approx(scores["exec_rate"] * scores["exec_acc"])
    )
    assert scores["exec_acc"] >= 0.9 or (name, model) != ("ar_lsat", "gpt-4")


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize(
    ("first", "feedback"),
    [("broken", "Undeclared name"), ("loose", "Several solutions"), ("clashing", "No solution")],
)
def test_a_faulty_program_is_repaired_from_the_solvers_message(chat, first, feedback):
    model = Scripted(looper(first=first, then="good"))
    result = run(model, LM, FEW, apply_chat_template=chat)
    assert steps(result) == "formulate refine"
    assert (result.scores["puzzle_acc"], result.scores["exec_rate"]) == (1, 1)
    assert all(feedback in request.args[0] for request in model.calls[1])


def test_the_log_gives_every_prompt_and_the_accuracy_per_round():
    model = Scripted(looper(first="mirrored", then="good"))
    result = run(model, PP, FEW)
    logged = [turn["prompt"] for transcript in result.transcripts for turn in transcript["turns"]]
    assert sorted(logged) == sorted(model.prompts)
    method = build_method(result.config["metadata"]["recipe"], Settings())
    assert method.by_round(result.samples[0]["doc"], result.responses[0]) == [
        False,
        True,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("logic", "expected", "accuracy"),
    [
        ({}, "formulate refine refine refine backup", 1),
        ({"rounds": 1, "backup": "none"}, "formulate refine", 0),
        ({"rounds": 0}, "formulate backup", 1),
    ],
)
def test_rounds_and_backup(logic, expected, accuracy):
    result = run(looper(first="broken", then="broken"), LM, FEW | logic)
    assert steps(result) == expected
    assert [result.scores[m] for m in ("puzzle_acc", "exec_rate", "exec_acc")] == [
        accuracy,
        0,
        None,
    ]


def test_a_wrong_verdict_gets_no_backup():
    result = run(looper(first="mirrored", then="good"), LM, FEW)
    assert (steps(result), result.scores["puzzle_acc"], result.scores["exec_acc"]) == (
        "formulate",
        0,
        0,
    )


@pytest.mark.parametrize("task", ["ar_lsat_logiclm", "zebralogic_logiclm"])
def test_the_random_backup_is_seeded(data, task):
    def guesses(seed, limit):
        result = run(
            lambda _: "", task, {"rounds": 0, "backup": "random", "seed": seed}, limit=limit
        )
        assert result.scores.get("no_answer", 0) == 0
        return [transcript["turns"][-1]["reply"] for transcript in result.transcripts]

    assert guesses(1, 40)[:20] == guesses(1, 20) != guesses(2, 20)


@pytest.mark.parametrize("chat", [False, True])
@pytest.mark.parametrize("judge", ["good", "unreadable"])
def test_a_rejected_refinement_is_dropped_and_shown_in_the_next_prompt(chat, judge):
    model = Scripted(looper(first="good", then="mirrored", judge=judge))
    result = run(model, PP, FEW, apply_chat_template=chat)
    assert steps(result) == "formulate" + " refine judge" * 3
    assert result.scores["puzzle_acc"] == 1
    first, second, third = (call[0] for call in model.calls[1::2])
    rejected = program(first.doc["id"], "mirrored")
    assert [request.args[0].count(rejected) for request in (first, second, third)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("kinds", "logic", "expected", "accuracy"),
    [
        (("good", "good", "good"), {}, "formulate refine", 1),
        (("good", "broken", "broken"), {}, "formulate refine refine refine", 1),
        (("good", "broken", "broken"), {"backtrack": False}, "formulate refine refine refine", 1),
        (("good", "mirrored", "good"), {"backtrack": False}, "formulate refine refine", 0),
        (("good", "mirrored", "tie"), {}, "formulate refine judge refine", 0),
        (("mirrored", "good", "good"), {}, "formulate refine judge refine", 1),
        (("mirrored", "good", "good"), {"refine": "failed"}, "formulate", 0),
        (("broken", "good", "good"), {"refine": "failed"}, "formulate refine judge", 1),
        (("broken", "broken", "good"), {"backup": "none"}, "formulate refine refine refine", 0),
    ],
)
def test_when_a_revision_is_kept_and_when_the_loop_stops(kinds, logic, expected, accuracy):
    result = run(looper(first=kinds[0], then=kinds[1], judge=kinds[2]), PP, FEW | logic)
    assert (steps(result), result.scores["puzzle_acc"]) == (expected, accuracy)


def test_200_problems_take_seven_calls_and_the_judges_order_is_even(tmp_path):
    logic, cache = {"sizes": ["2x2"], "count": 200}, str(tmp_path / "cache")
    model = Scripted(looper(first="broken", then="good", judge="broken"))
    result = run(model, PP, logic, use_cache=cache)
    assert len(model.calls) == 7  # of eight turns: three judges have two orders, so one is cached
    assert steps(result) == "formulate" + " refine judge" * 3 + " backup"
    places = [turn["new_is"] for t in result.transcripts for turn in t["turns"] if "new_is" in turn]
    assert places.count("A") / len(places) == pytest.approx(0.5, abs=0.07)
    again = Scripted(None)
    assert run(again, PP, logic, use_cache=cache).responses == result.responses
    assert not again.calls


@pytest.mark.parametrize("method", ["logiclm", "logiclm_pp"])
@pytest.mark.parametrize("name", ["folio", "proofwriter", "ar_lsat", "zebralogic"])
def test_changing_the_gold_changes_no_prompt(data, recorded, monkeypatch, name, method):
    programs = ["# Constraints\n1 == 1", "# Constraints\n1 == 2"]
    if name != "zebralogic":
        programs = [row["reply"] for row in recorded(f"programs/{name}_gpt-3.5-turbo.jsonl")]

    def prompts():
        model = Scripted(lambda request: programs[len(request.args[0]) % len(programs)])
        targets = [sample["target"] for sample in run(model, f"{name}_{method}", limit=4).samples]
        return targets, model.prompts

    def with_other_gold(file, read=files.read_rows):
        rows = read(file)
        for row in rows:
            row.get("solution", {"rows": []})["rows"].reverse()
            row["answer"] = "B" if row.get("answer") == "A" else "A"
        return rows

    targets, before = prompts()
    monkeypatch.setattr(files, "read_rows", with_other_gold)
    other_targets, after = prompts()
    assert targets != other_targets
    assert before == after


def test_the_published_prompts_drive_the_loop_and_model_text_fills_no_slot(data):
    model = Scripted(lambda _: "Premises:\nP([[ERROR MESSAGE]]")
    run(model, "ar_lsat_logiclm", {"rounds": 1}, limit=1)
    for prompt, name in zip(model.prompts, ("program", "refine", "cot"), strict=True):
        assert prompt.startswith(files.read_text(f"ar_lsat/prompt_{name}.txt").partition("[[")[0])
    assert "\nChoices:\n(A) Fred" in model.prompts[0]
    assert "P([[ERROR MESSAGE]]\n>>> Error Message:\n" in model.prompts[1]


def test_thinking_is_not_the_program():
    def script(request):
        identifier, thinks = request.doc["id"], step_of(request.args[0]) == "formulate"
        draft = f"<think>{program(identifier, 'mirrored')}"
        return draft if thinks else f"{draft}</think>{program(identifier, 'good')}"

    result = run(script, LM, FEW | {"thinking": True})
    assert (steps(result), result.scores["puzzle_acc"]) == ("formulate refine", 1)
