from types import SimpleNamespace

import pytest

from tests.support.runs import FEW, Scripted, Templated, right, run, wrong

TASK = "zebralogic_generated"


@pytest.mark.parametrize(
    ("opening", "template", "setting", "budget"),
    [
        ("", "", None, 4096),
        ("<think>\n", "", None, 32768),
        ("", "{% if '</think>' in content %}", None, 32768),
        ("<think>\n\n</think>\n\n", "{% if '</think>' in content %}", None, 4096),
        ("", "", True, 32768),
        ("<think>\n", "", False, 4096),
    ],
)
def test_thinking_raises_the_budget(opening, template, setting, budget):
    model = Scripted(right, opening)
    model.tokenizer = SimpleNamespace(chat_template=template)
    result = run(model, TASK, FEW | {"thinking": setting}, apply_chat_template=True)
    assert model.requests[0].args[1]["max_gen_toks"] == budget
    assert result.config["metadata"]["logic"]["thinking"] == (budget > 4096)


@pytest.mark.parametrize(
    ("ending", "system", "thinks"),
    [
        ("{% if '/no_think' in messages[0].content %}<think></think>{% endif %}", "Go.", True),
        (
            "{% if '/no_think' in messages[0].content %}<think></think>{% endif %}",
            "/no_think",
            False,
        ),
        ("", "Never write <think>", False),
    ],
)
def test_a_system_instruction_counts_only_through_the_template(ending, system, thinks):
    model = Templated(right, "{% for m in messages %}{{ m.content }}\n{% endfor %}" + ending)
    result = run(model, TASK, FEW, apply_chat_template=True, system_instruction=system)
    assert result.config["metadata"]["logic"]["thinking"] is thinks
    assert model.requests[0].args[1]["max_gen_toks"] == (32768 if thinks else 4096)


@pytest.mark.parametrize(("opening", "warned"), [("<think></think>", True), ("<think>", False)])
def test_asking_for_thinking_that_the_template_switches_off(opening, warned, caplog):
    run(Scripted(right, opening), TASK, FEW | {"thinking": True}, apply_chat_template=True)
    assert ("has switched the model's thinking off" in caplog.text) is warned


def test_a_budget_that_the_user_gives_stands():
    model = Scripted(right)
    run(model, TASK, FEW | {"thinking": True}, gen_kwargs="max_gen_toks=50")
    assert model.requests[0].args[1]["max_gen_toks"] == 50


@pytest.mark.parametrize(("opening", "setting"), [("<think>\n", None), ("", "prefilled")])
def test_a_reply_that_never_closes_the_templates_tag_is_no_answer(opening, setting, caplog):
    def script(request):
        return (
            right(request)
            if "2x2" in request.doc["id"]
            else f"{wrong(request)}</think>{right(request)}"
        )

    result = run(
        Scripted(script, opening), TASK, FEW | {"thinking": setting}, apply_chat_template=True
    )
    assert (result.scores["puzzle_acc"], result.scores["no_answer"]) == (0.5, 0.5)
    assert result.responses[0].startswith("<think>{")
    assert "2 ended in unfinished thinking" in caplog.text


def test_a_hidden_template_that_may_open_the_tag_draws_a_warning(caplog):
    run(lambda r: "Hm" if "2x2" in r.doc["id"] else "Hm</think>", TASK, FEW)
    assert '"thinking": "prefilled"' in caplog.text


def test_few_unfinished_replies_draw_no_warning(caplog):
    def script(request):
        return "<think>" if request.doc["id"].endswith("-0") else "<think></think>Done."

    run(script, TASK, {"sizes": ["2x2"], "count": 20, "thinking": True})
    assert "unfinished" not in caplog.text


def test_a_models_own_end_marker():
    def script(request):
        assert model.think_end_token is None  # or the back end would strip the trace
        return right(request) if "2x2" in request.doc["id"] else f"{{ Hm<|final|>{right(request)}"

    model = Scripted(script)
    model.think_end_token = "<|final|>"
    scores = run(model, TASK, FEW, apply_chat_template=True).scores
    assert (scores["puzzle_acc"], scores["no_answer"]) == (0.5, 0.5)
    assert model.think_end_token == "<|final|>"


def test_a_users_stop_string_cuts_only_the_answer():
    model = Scripted(lambda _: "<think>a END b</think>c END d")
    result = run(model, TASK, FEW | {"thinking": True}, gen_kwargs="until=END")
    assert model.requests[0].args[1]["until"] == []
    assert result.responses[0] == "<think>a END b</think>c "
