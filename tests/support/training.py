"""A model small enough for real trainers to run in a test."""

from transformers import LlamaConfig, LlamaForCausalLM, set_seed

from tests.support.templates import TEMPLATES, tokenizer_for


def tiny_model(tokenizer):
    set_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    ends = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("eos", "pad")}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes, **ends)
    return LlamaForCausalLM(config)


def save_tiny_model(folder):
    tokenizer = tokenizer_for(TEMPLATES["qwen2_5"])
    tokenizer.save_pretrained(folder)
    tiny_model(tokenizer).save_pretrained(folder)
