"""The harness's classes for engines that need a GPU or an account, over stand-ins."""

from types import SimpleNamespace

import pytest
from lm_eval.api.model import LM
from lm_eval.models.sglang_causallms import SGLangLM
from lm_eval.models.trtllm_causallms import TRTLLM
from transformers import ByT5Tokenizer

from lm_eval_tasks.errors import LogicError
from tests.support.runs import FEW, Scripted, right, run

TASK = "zebralogic_generated"


def without_engine(cls, **attributes):
    """Its constructor would start the engine."""
    model = cls.__new__(cls)
    LM.__init__(model)
    shared = {"tokenizer": ByT5Tokenizer(), "batch_size": "auto", "add_bos_token": False}
    shared |= {"think_end_token": None, "_max_gen_toks": 256, "custom_prefix_token_id": None}
    vars(model).update(shared | attributes)
    return model


def test_sglang_gets_its_own_seed_name_and_its_whole_context():
    sent = []

    def generate(input_ids, sampling_params, **_):
        sent.extend(sampling_params)
        about = {"completion_tokens": 7, "finish_reason": {"type": "length"}}
        return [{"text": str(params), "meta_info": about} for params in sampling_params]

    manager = SimpleNamespace(model_config=SimpleNamespace(context_len=32768), max_req_len=32767)
    engine = SimpleNamespace(generate=generate, tokenizer_manager=manager)
    model = without_engine(SGLangLM, model=engine, _max_length=None)
    result = run(model, f"{TASK}_bon", FEW | {"samples": 2})
    assert {params["max_new_tokens"] for params in sent} == {4096}
    assert len({params["sampling_seed"] for params in sent}) == 8
    assert not any("seed" in params for params in sent)
    assert result.usage == {"output_tokens": 7, "truncated": 1}


@pytest.mark.parametrize(("longest", "budget"), [(512, 512), (50_000, 4096)])
def test_trtllm_is_not_taken_to_think_and_keeps_its_output_limit(monkeypatch, longest, budget):
    monkeypatch.setattr("lm_eval.models.trtllm_causallms.SamplingParams", dict, raising=False)
    sent = []

    def generate(inputs, sampling_params, **_):
        sent.extend(sampling_params)
        reply = SimpleNamespace(text="Hm.", token_ids=[1, 2, 3], finish_reason="stop")
        return [SimpleNamespace(outputs=[reply])] * len(inputs)

    limits = {"max_input_len": 4000, "max_output_len": longest, "truncation_side": "left"}
    engine = SimpleNamespace(generate=generate)
    model = without_engine(TRTLLM, llm=engine, enable_thinking=True, **limits)
    result = run(model, TASK, FEW)
    assert {params["max_tokens"] for params in sent} == {budget}
    assert result.usage == {"output_tokens": 3, "truncated": 0}


@pytest.mark.parametrize(
    ("name", "ignored"),
    [
        ("GGUFLM", ["max_gen_toks", "temperature"]),
        ("WatsonxLLM", ["max_gen_toks", "temperature", "until"]),
        ("NeMoLM", ["temperature"]),
    ],
)
def test_settings_that_a_class_ignores_are_not_recorded_and_rule_out_sampling(
    name, ignored, caplog
):
    model = type(name, (Scripted,), {})(right)
    config = run(model, TASK, FEW).config
    assert config["metadata"]["ignored_parameters"] == ignored
    assert not any(config["generation_kwargs"].get(key) is not None for key in ignored)
    assert f"{name} ignores the generation settings" in caplog.text
    with pytest.raises(LogicError, match="cannot draw samples"):
        run(model, f"{TASK}_bon", FEW)
