import pytest

from lm_eval_tasks.data.files import read_rows, read_text
from lm_eval_tasks.errors import LogicError
from tests.support.runs import Scripted, run

SETS = {"folio": 204, "proofwriter": 600, "ar_lsat": 231}


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(
    ("suffix", "style", "budget"), [("", "cot", 1024), ("_direct", "direct", 16)]
)
def test_the_published_problems_prompts_and_budgets(data, name, suffix, style, budget):
    model = Scripted(lambda _: " B\n------\nContext:\nMore.\n\nThe correct option is: A")
    result = run(model, name + suffix)
    items = read_rows(f"{name}/dev.json")
    assert len(items) == len(result.samples) == SETS[name]
    share = sum(item["answer"] == "B" for item in items) / len(items)
    corrected = {"acc_corrected": pytest.approx(share)} if name == "ar_lsat" else {}
    assert result.scores == {"acc": pytest.approx(share), "no_answer": 0, **corrected}
    for item, request in zip(items, model.requests, strict=True):
        assert request.args[0] == (
            read_text(f"{name}/prompt_{style}.txt")
            .replace("[[CONTEXT]]", item["context"].strip())
            .replace("[[QUESTION]]", item["question"].strip())
            .replace("[[OPTIONS]]", "\n".join(option.strip() for option in item["options"]))
        )
        assert request.args[1]["max_gen_toks"] == budget


@pytest.mark.parametrize(
    ("logic", "chat", "stops"),
    [({}, False, ["------"]), ({}, True, []), ({"thinking": True}, False, [])],
)
def test_the_stop_string_goes_only_where_it_cannot_cut_thinking(data, logic, chat, stops):
    model = Scripted(lambda _: "")
    run(model, "folio", logic, limit=1, apply_chat_template=chat)
    assert model.requests[0].args[1]["until"] == stops


def test_the_test_split(data):
    result = run(lambda _: "A", "ar_lsat", {"split": "test"})
    assert [sample["doc"] for sample in result.samples] == read_rows("ar_lsat/test.json")
    with pytest.raises(LogicError, match="folio has only a dev split"):
        run(lambda _: "A", "folio", {"split": "test"})


@pytest.mark.parametrize("name", SETS)
def test_loglikelihood_takes_the_likeliest_letter(data, name):
    scores = {" A": float("nan"), " B": -2.0, " C": -1.0}
    model = Scripted(lambda request: (scores.get(request.args[1], float("-inf")), False))
    result = run(model, f"{name}_loglikelihood", limit=30)
    assert result.scores["acc"] == sum(s["doc"]["answer"] == "C" for s in result.samples) / 30
    assert result.scores.keys() - {"acc_corrected"} == {"acc"}
    assert len(model.calls) == 1
    assert model.prompts[0].endswith("The correct option is:")


@pytest.mark.parametrize(
    "suffix",
    [
        "", "_direct", "_loglikelihood", "_bon", "_self_verify", "_oracle_verify", "_logiclm",
        "_logiclm_pp",
    ],
)  # fmt: skip
def test_every_ar_lsat_task_is_also_scored_by_the_errata(data, suffix):
    """Always answering A is right by one corrected label and one sound one, and not by a third."""
    ids = [item["id"] for item in read_rows("ar_lsat/test.json")]
    sound = next(i["id"] for i in read_rows("ar_lsat/test.json") if i["answer"] == "A")
    faulty = ["201612_3-G_3_12", "201612_3-G_1_4", "201612_3-G_2_8", "201510_3-G_3_19"]
    chosen = [ids.index(name) for name in (sound, *(f"ar_lsat_{name}" for name in faulty))]
    weighs, task = suffix == "_loglikelihood", f"ar_lsat{suffix}"
    script = (lambda r: (float(r.args[1] == " A"), False)) if weighs else (lambda _: "Answer: A")
    logic = {"split": "test"} | ({"samples": 2} if suffix == "_bon" else {})
    scores = run(script, task, logic, samples={task: sorted(chosen)}).scores
    assert (scores["acc"], scores["acc_corrected"]) == (3 / 5, 2 / 4)


def test_the_suite_tag(data):
    assert set(run(lambda _: "", "folio,logic_suite", limit=1).output["configs"]) == {
        "zebralogic",
        *SETS,
        *(
            f"mathgap_{family}"
            for family in ("comparison", "transfer", "partwhole", "nonlinear", "moved")
        ),
    }
