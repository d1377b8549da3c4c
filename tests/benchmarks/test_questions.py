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
    assert result.scores == {"acc": pytest.approx(share), "no_answer": 0}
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
    assert result.scores == {"acc": sum(s["doc"]["answer"] == "C" for s in result.samples) / 30}
    assert len(model.calls) == 1
    assert model.prompts[0].endswith("The correct option is:")


def test_the_suite_tag(data):
    assert set(run(lambda _: "", "folio,logic_suite", limit=1).output["configs"]) == {
        "zebralogic",
        *SETS,
        *(
            f"mathgap_{family}"
            for family in ("comparison", "transfer", "partwhole", "nonlinear", "moved")
        ),
    }
