"""Given the same replies, every back end gives the same scores."""

from collections import Counter
from contextlib import ExitStack, nullcontext
from functools import cache
from itertools import count

import pytest
from lm_eval.api.registry import get_model

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backends import faults
from lm_eval_tasks.harness.backends.vllm import Vllm
from tests.support.engines import REAL_VLLM, load_vllm, script_hf, script_vllm, unscripted
from tests.support.programs import loop_reply
from tests.support.runs import SMOL, grid_reply, puzzle_with_id, run
from tests.support.servers import CutOff, model_server

TASK = "zebralogic_generated"
LOGIC = {"sizes": ["2x2"], "count": 4, "samples": 4, "thinking": True}
IDS = [f"zebra-s0-2x2-{index}" for index in range(4)]
APIS = {
    "local-completions": ("completions", {"tokenizer_backend": "huggingface", "max_length": 4096}),
    "local-chat-completions": ("chat/completions", {}),
    "openai-chat-completions": ("chat/completions", {}),
    "anthropic-chat-completions": ("messages", {}),
}
BACK_ENDS = ["hf", "vllm", "vllm in batches", *APIS]
vllm = cache(load_vllm)


@cache
def hf():
    return get_model("hf")(pretrained=SMOL, device="cpu", batch_size=3)


@cache
def tokenizer():
    return hf().tokenizer


@pytest.fixture
def connect(monkeypatch):
    """Give a back end whose replies come from `script(prompt text)`."""
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, "unused")

    def prompt_of(payload):
        if "prompt" in payload:
            return tokenizer().decode(payload["prompt"][0])
        parts = [message["content"] for message in payload["messages"]]
        return "\n".join(part if isinstance(part, str) else part[0]["text"] for part in parts)

    def connect(name, script, **arguments):
        if name == "vllm in batches":  # as under data parallelism
            monkeypatch.setattr(Vllm, "fits", lambda _: False)
        if name not in APIS:
            return script_hf(hf(), script) if name == "hf" else script_vllm(vllm(), script)
        server = stack.enter_context(model_server(lambda payload: script(prompt_of(payload))))
        route, own = APIS[name]
        address = f"{server.url}/v1/{route}"
        model = SMOL if own else "mock"
        lm = get_model(name)(
            **{"model": model, "base_url": address, "num_concurrent": 4, **own, **arguments}
        )
        lm.payloads = server.payloads
        return lm

    with ExitStack() as stack:
        yield connect


def problem_in(prompt):
    (index,) = [n for n, name in enumerate(IDS) if puzzle_with_id(name)["puzzle"] in prompt]
    return index, puzzle_with_id(IDS[index])


def one_of_each(prompt):
    index, problem = problem_in(prompt)
    right, wrong = grid_reply(problem), grid_reply(problem, swap=True)
    return [right, wrong, f"<think>{wrong}\n\n------\n</think>{right}", f"<think>{right}"][index]


def scores(lm, task, *names, **options):
    found = run(lm, task, LOGIC, apply_chat_template=True, **options).scores
    return [found[name] for name in names]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_single_turn(connect, name):
    found = scores(connect(name, one_of_each), TASK, "puzzle_acc", "cell_acc", "no_answer")
    assert found == [2 / 4, 10 / 16, 1 / 4]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_best_of_n(connect, name):
    served = [count() for _ in IDS]

    def script(prompt):
        index, problem = problem_in(prompt)
        return grid_reply(problem, swap=next(served[index]) >= (0, 1, 3, 4)[index])

    found = scores(connect(name, script), f"{TASK}_bon", "pass_at_n", "majority_acc", "puzzle_acc")
    assert found == [3 / 4, 2 / 4, 8 / 16]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_solver_loop(connect, name):
    plans = [
        "broken good good",
        "good mirrored good",
        "mirrored mirrored good",
        "broken broken good",
    ]

    def script(prompt):
        index, _ = problem_in(prompt)
        plan = dict(zip(("first", "then", "judge"), plans[index].split(), strict=True))
        return "<think>Hm.</think>" + loop_reply(IDS[index], prompt, **plan)

    found = scores(
        connect(name, script), f"{TASK}_logiclm_pp", "puzzle_acc", "exec_rate", "exec_acc"
    )
    assert found == [3 / 4, 3 / 4, 2 / 3]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_no_content_is_no_answer_from_an_engine_and_a_fault_from_a_server(connect, name):
    with (
        pytest.raises(LogicError, match="no text and no tokens") if name in APIS else nullcontext()
    ):
        assert scores(connect(name, lambda _: None), TASK, "no_answer") == [1]


@pytest.mark.parametrize("name", BACK_ENDS)
def test_how_each_reply_ended_reaches_the_log_and_the_journal(connect, name, tmp_path, caplog):
    asked = []

    def script(prompt):
        index, _ = problem_in(prompt)
        asked.append(index)
        return CutOff("one two three") if index == 0 else "one" + " more" * index

    logic = LOGIC | {"thinking": False, "journal": str(tmp_path)}
    lm = connect(name, script)
    first = run(lm, TASK, logic, apply_chat_template=True)
    endings = [sample["doc"]["replies"][0] for sample in first.samples]
    assert [ending["finish"] for ending in endings] == ["length", "stop", "stop", "stop"]
    end_token = name == "hf"  # the other back ends' scripts leave it out
    assert [ending["tokens"] - end_token for ending in endings[1:]] == [2, 3, 4]
    tokens = sum(ending["tokens"] for ending in endings) / 4
    assert first.usage == {"output_tokens": tokens, "truncated": 1 / 4}
    assert "1 of 4 replies were truncated" in caplog.text
    asked.clear()
    assert run(lm, TASK, logic, apply_chat_template=True).samples == first.samples
    assert not asked


def test_hf_counts_a_reply_up_to_its_stop_string(connect):
    lm = connect("hf", lambda _: "one two END three four")
    result = run(lm, TASK, LOGIC | {"thinking": False}, gen_kwargs="until=END")
    assert (result.responses[0], result.usage["output_tokens"]) == ("one two ", 3)


def test_hf_keeps_the_special_tokens_that_mark_thinking():
    lm = get_model("hf")(pretrained=SMOL, device="cpu")
    lm.tokenizer.add_special_tokens({"additional_special_tokens": ["[THINK]", "[/THINK]"]})

    def script(prompt):
        index, problem = problem_in(prompt)
        draft = f"[THINK]{grid_reply(problem, swap=index > 0)}"
        return f"{draft}[/THINK]{grid_reply(problem)}" if index else CutOff(draft)

    assert scores(script_hf(lm, script), TASK, "puzzle_acc", "no_answer") == [3 / 4, 1 / 4]


@pytest.mark.skipif(REAL_VLLM, reason="only the stand-in ends its requests one by one")
def test_vllm_follows_up_before_the_other_replies_have_come(connect):
    order = []
    lm = connect("vllm", lambda prompt: order.append(prompt.count("<|im_start|>user")) or "{}")
    scores(lm, f"{TASK}_self_verify")
    assert sorted(order) == [1] * 4 + [2] * 4 != order


@pytest.mark.parametrize("name", ["vllm", "vllm in batches"])
def test_a_setting_that_vllm_lacks_is_named(connect, name):
    with pytest.raises(LogicError, match=r"--gen_kwargs: .*top_z"):
        scores(connect(name, one_of_each), TASK, gen_kwargs="top_z=1")


@pytest.mark.parametrize("name", APIS)
def test_429_and_500_are_retried_and_a_lasting_failure_stops_the_run(connect, name, monkeypatch):
    monkeypatch.setattr(faults, "FIRST_WAIT_SECONDS", 0.01)
    tries = Counter()

    def flaky(prompt):
        index, _ = problem_in(prompt)
        tries[index] += 1
        return (429, 500)[index % 2] if tries[index] == 1 else one_of_each(prompt)

    assert scores(connect(name, flaky), TASK, "puzzle_acc") == [2 / 4]
    with pytest.raises(LogicError, match="500"):
        scores(connect(name, lambda _: 500, max_retries=1), TASK)


@pytest.mark.parametrize("name", list(APIS)[:-1])
def test_api_samples_get_a_seed_each_which_follows_every_seed(connect, name):
    def seeds(run_seed=1234, **arguments):
        lm = connect(name, one_of_each, **arguments)
        scores(lm, f"{TASK}_bon", fewshot_random_seed=run_seed)
        assert {payload["temperature"] for payload in lm.payloads} == {1}
        return Counter(payload["seed"] for payload in lm.payloads)

    first = seeds()
    assert list(first.values()) == [1] * 16
    assert first == seeds()
    assert set(first).isdisjoint(seeds(seed=5))
    assert set(first).isdisjoint(seeds(run_seed=5))


def test_tokenized_completions_get_the_whole_prompt_in_the_default_context(connect, caplog):
    lm = connect("local-completions", one_of_each, max_length=2048)
    assert scores(lm, TASK, "puzzle_acc") == [2 / 4]
    assert all(len(p["prompt"][0]) + p["max_tokens"] <= 2047 for p in lm.payloads)
    assert "Raise max_length" in caplog.text


def test_a_forced_temperature_is_reported(connect, caplog):
    lm = connect("openai-chat-completions", one_of_each, model="Qwen2.5")
    result = run(lm, TASK, LOGIC, apply_chat_template=True)
    assert result.config["generation_kwargs"]["temperature"] == lm.payloads[0]["temperature"] == 1
    assert "forces temperature" in caplog.text


def test_vllm_samples_are_distinct_and_reproducible():
    unscripted(vllm())

    def samples():
        options = {"apply_chat_template": True, "limit": 1, "gen_kwargs": "max_gen_toks=32"}
        return run(vllm(), f"{TASK}_bon", LOGIC, **options).transcripts[0]["samples"]

    first = samples()
    assert len(set(first)) == 4
    assert samples() == first


def test_vllm_resumes_from_the_journal_and_names_its_context_setting(connect, tmp_path, caplog):
    logic = LOGIC | {"journal": str(tmp_path)}
    first = run(connect("vllm", one_of_each), TASK, logic)
    assert run(connect("vllm", lambda _: "other"), TASK, logic).responses == first.responses
    assert "Raise max_model_len" in caplog.text


@pytest.mark.parametrize(
    ("is_off", "switch", "warned"),
    [
        ("enable_thinking is defined and not enable_thinking", None, True),
        ("enable_thinking is defined and not enable_thinking", False, False),
        ("enable_thinking is false", None, False),
    ],
)
def test_vllm_overriding_a_templates_default_is_reported(
    connect, monkeypatch, caplog, is_off, switch, warned
):
    lm = connect("vllm", one_of_each)
    template = f"{{{{ messages[0].content }}}}{{% if {is_off} %}}<think></think>{{% endif %}}"
    monkeypatch.setattr(lm.tokenizer, "chat_template", template)
    monkeypatch.setattr(lm, "hf_chat_template", template)
    monkeypatch.setattr(lm, "enable_thinking", switch)
    result = run(lm, TASK, LOGIC | {"thinking": None}, apply_chat_template=True)
    assert result.config["metadata"]["logic"]["thinking"] is (is_off == "enable_thinking is false")
    assert ("does not keep this chat template's default" in caplog.text) is warned
