"""The harness's `hf` and `vllm` classes, with replies that a test writes."""

import importlib.metadata
import os
import sys
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from unittest import mock

import torch
from transformers import AutoTokenizer, ByT5Tokenizer, LlamaConfig, LlamaForCausalLM

from tests.support.runs import SMOL
from tests.support.servers import CutOff

REAL_VLLM = os.environ.get("LM_EVAL_LOGIC_REAL_VLLM") == "1"


def save_tiny_checkpoint(folder, seed=0, **more):
    """A real checkpoint with random weights and a token per byte."""
    torch.manual_seed(seed)
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        **more,
    }
    config = LlamaConfig(vocab_size=259, max_position_embeddings=6000, eos_token_id=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    ByT5Tokenizer(extra_ids=0).save_pretrained(folder)
    return str(folder)


def script_hf(lm, script):
    """Replace only the network's output: the harness still tokenizes, batches, decodes and cuts."""

    def generate(input_ids, **_):
        prompts = lm.tokenizer.batch_decode(input_ids, skip_special_tokens=True)
        texts = [script(prompt) or "" for prompt in prompts]
        replies = [lm.tokenizer.encode(text, add_special_tokens=False) for text in texts]
        width = max(map(len, replies)) + 1
        # A row that is cut off never ends, and so is as long as any.
        fill = [lm.tok_encode(" ")[0] if isinstance(t, CutOff) else lm.eot_token_id for t in texts]
        padded = [r + [end] * (width - len(r)) for r, end in zip(replies, fill, strict=True)]
        return torch.cat([input_ids, torch.tensor(padded)], dim=1)

    lm.model.generate = generate
    return lm


def script_vllm(lm, script):
    """Let the engine run each request briefly, then replace its output."""
    engine, prompts = lm.model.llm_engine, {}
    add_request, step = (
        partial(type(engine).add_request, engine),
        partial(type(engine).step, engine),
    )

    def scripted_add(name, prompt, params, **options):
        assert len(prompt["prompt_token_ids"]) + params.max_tokens <= lm.max_length
        params.max_tokens = 2
        prompts[name] = lm.tokenizer.decode(prompt["prompt_token_ids"])
        return add_request(name, prompt, params, **options)

    def scripted_step():
        outputs = step()
        for output in outputs:
            reply, text = output.outputs[0], script(prompts[output.request_id]) or ""
            reply.text, reply.token_ids = text, lm.tokenizer.encode(text)
            reply.finish_reason = "length" if isinstance(text, CutOff) else "stop"
        return outputs

    engine.add_request, engine.step = scripted_add, scripted_step
    return lm


def unscripted(lm):
    for name in ("add_request", "step"):
        vars(lm.model.llm_engine).pop(name, None)
    return lm


def load_vllm():
    """The harness's VLLM class over the real engine, or over a stand-in for vLLM 0.35.0."""
    if not REAL_VLLM and "vllm" not in sys.modules:
        _install_stand_in()
    from lm_eval.models.vllm_causallms import VLLM

    options = {"max_model_len": 4096, "think_end_token": "</think>", "enforce_eager": True}
    return VLLM(pretrained=SMOL, dtype="float32", **options)


@dataclass(kw_only=True)
class _SamplingParams:
    """Some of the real fields, defaults and checks. Like the real class, it takes no others."""

    temperature: float = 1.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    stop: list[str] = field(default_factory=list)
    max_tokens: int = 16
    skip_special_tokens: bool = True
    spaces_between_special_tokens: bool = True

    def __post_init__(self):
        if not (0 <= self.temperature <= 2 and self.max_tokens >= 1 and all(self.stop)):
            raise ValueError(self)


class _Engine:
    """Ends one request in each step, the newest first."""

    def __init__(self, max_model_len):
        self.model_config, self.running = SimpleNamespace(max_model_len=max_model_len), {}

    def add_request(self, request_id, prompt, params, lora_request=None):
        self.running[request_id] = params

    def step(self):
        name, params = self.running.popitem()
        text = f"seed {params.seed}" if params.temperature else "greedy"
        reply = SimpleNamespace(text=text, token_ids=[0, 0], finish_reason="length")
        return [SimpleNamespace(request_id=name, finished=True, outputs=[reply])]

    def abort_request(self, request_ids):
        for name in request_ids:
            del self.running[name]


class _LLM:
    def __init__(self, model, max_model_len, **_):
        self.llm_engine = _Engine(max_model_len)

    def generate(self, prompts, sampling_params=None, *, use_tqdm=True, lora_request=None):
        for at, (prompt, params) in enumerate(zip(prompts, sampling_params, strict=True)):
            self.llm_engine.add_request(at, prompt, params)
        outputs = [output for _ in prompts for output in self.llm_engine.step()]
        return sorted(outputs, key=lambda output: output.request_id)


def _install_stand_in():
    contents = {
        "vllm": {"LLM": _LLM, "SamplingParams": _SamplingParams, "TokensPrompt": dict},
        "vllm.lora.request": {"LoRARequest": None},
        "vllm.renderers.hf": {
            "resolve_chat_template": lambda tokenizer, chat_template, tools, *, model_config: (
                tokenizer.chat_template
            )
        },
        "vllm.tokenizers": {"get_tokenizer": lambda name, **_: AutoTokenizer.from_pretrained(name)},
    }
    for name, members in contents.items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update(members, __spec__=ModuleSpec(name, None))
    real = importlib.metadata.version
    with mock.patch("importlib.metadata.version", lambda n: "0.35.0" if n == "vllm" else real(n)):
        import lm_eval.models.vllm_causallms  # noqa: F401
