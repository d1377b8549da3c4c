"""The harness's `hf` and `vllm` classes, with replies that a test writes."""

import importlib.metadata
import os
import sys
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from unittest import mock

import torch
from transformers import AutoTokenizer, ByT5Tokenizer, LlamaConfig, LlamaForCausalLM

from tests.support.runs import SMOL

REAL_VLLM = os.environ.get("LM_EVAL_LOGIC_REAL_VLLM") == "1"


def save_tiny_checkpoint(folder, seed=0):
    """A real checkpoint with random weights and a token per byte."""
    torch.manual_seed(seed)
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config = LlamaConfig(vocab_size=259, max_position_embeddings=6000, eos_token_id=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    ByT5Tokenizer(extra_ids=0).save_pretrained(folder)
    return str(folder)


def script_hf(lm, script):
    """Replace only the network's output: the harness still tokenizes, batches, decodes and cuts."""

    def generate(input_ids, **_):
        prompts = lm.tokenizer.batch_decode(input_ids, skip_special_tokens=True)
        replies = [lm.tokenizer.encode(script(p) or "", add_special_tokens=False) for p in prompts]
        width = max(map(len, replies)) + 1
        padded = [reply + [lm.eot_token_id] * (width - len(reply)) for reply in replies]
        return torch.cat([input_ids, torch.tensor(padded)], dim=1)

    lm.model.generate = generate
    return lm


def script_vllm(lm, script):
    """Let the engine run each request briefly, then replace the text of its output."""
    generate = type(lm.model).generate.__get__(lm.model)

    def scripted(prompts, sampling_params, **options):
        for prompt, params in zip(prompts, sampling_params, strict=True):
            assert len(prompt["prompt_token_ids"]) + params.max_tokens <= lm.max_length
            params.max_tokens = 2
        outputs = generate(prompts, sampling_params=sampling_params, **options)
        for prompt, output in zip(prompts, outputs, strict=True):
            output.outputs[0].text = script(lm.tokenizer.decode(prompt["prompt_token_ids"])) or ""
        return outputs

    lm.model.generate = scripted
    return lm


def load_vllm():
    """The harness's VLLM class over the real engine, or over a stand-in for vLLM 0.35.0."""
    if not REAL_VLLM and "lm_eval.models.vllm_causallms" not in sys.modules:
        _install_stand_in()
    from lm_eval.models.vllm_causallms import VLLM

    return VLLM(pretrained=SMOL, max_model_len=4096, think_end_token="</think>")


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


class _LLM:
    def __init__(self, model, max_model_len, **_):
        self.llm_engine = SimpleNamespace(model_config=SimpleNamespace(max_model_len=max_model_len))

    def generate(self, prompts, sampling_params=None, *, use_tqdm=True, lora_request=None):
        texts = [
            f"seed {params.seed}" if params.temperature else "greedy" for params in sampling_params
        ]
        return [SimpleNamespace(outputs=[SimpleNamespace(text=text)]) for text in texts]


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
