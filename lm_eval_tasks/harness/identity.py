"""What makes one model's replies differ from another's."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lm_eval_tasks.harness.backend import Backend
from lm_eval_tasks.secrets import for_digest

logger = logging.getLogger(__name__)

# Arguments that change how fast replies come, or where they are computed.
_HARMLESS = re.compile(
    r"(max_)?batch_size|num_concurrent|max_retries|timeout|device(_map)?|parallelize|"
    r"gpu_memory_utilization|(data|tensor|pipeline)_parallel_size|max_num_seqs|"
    r"max_num_batched_tokens|swap_space|cpu_offload_gb|max_(cpu_)?memory(_per_gpu)?|offload_folder|"
    r"distributed_executor_backend|(cache|download)_dir|verify_certificate|ca_cert_path"
)
_ATTRIBUTES = (
    "base_url", "revision", "peft", "delta", "add_bos_token", "think_end_token",
    "mixed_precision_dtype",
)  # fmt: skip
_MODEL_FILE = re.compile(
    r".*\.(safetensors|bin|pth?|ckpt|distcp|gguf|onnx(\.data|_data)?|engine|nemo|npz|"
    r"json|model|txt|jinja|tiktoken|py)"
)
_NOT_MODEL_FILE = re.compile(r"(optimizer|scheduler|rng_state|scaler|trainer_state|results_).*")


def model_identity(backend: Backend, model_args: Mapping[str, Any]) -> str:
    """A digest of the back end, the weights and the arguments that affect output."""
    facts = {**model_args, **_shown_by(backend)}
    facts = for_digest({k: v for k, v in facts.items() if not _HARMLESS.fullmatch(k)})
    paths = {value for value in facts.values() if isinstance(value, str) and value}
    if not paths and backend.kind == "other":
        logger.warning(
            "This model has no name, so saved replies cannot be told from those of another model "
            "of its class. Give each model its own journal or cache."
        )
    # A transformers checkpoint is flat, and the folders in it are other checkpoints.
    pattern = "**/*" if backend.kind == "other" else "*"
    files = {
        path: files_digest(Path(path, facts.get("subfolder") or ""), pattern) for path in paths
    }
    identity = [type(backend.model).__qualname__, facts, files]
    return hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()


def _shown_by(backend: Backend) -> dict[str, Any]:
    """What the model object tells of itself: there are no --model_args in the Python API."""
    model = backend.model
    facts = {name: getattr(model, name) for name in _ATTRIBUTES if hasattr(model, name)}
    if backend.kind == "hf":
        facts["name"] = model.model.name_or_path
        facts["commit"] = getattr(model.model.config, "_commit_hash", None)
        facts["weights"] = _weights_digest(model.model)
        facts["defaults"] = str(getattr(model.model, "generation_config", None))
        return facts
    if backend.kind == "vllm":
        facts["lora"] = getattr(model.lora_request, "lora_path", None)
        facts["commit"] = getattr(model._config, "_commit_hash", None)
    for name in ("pretrained", "model", "model_name"):
        if isinstance(value := vars(model).get(name), str):
            facts[name] = value
    engine_args = vars(model).get("model_args")  # of vLLM, SGLang and the like
    return facts | (engine_args if isinstance(engine_args, dict) else {})


def _weights_digest(module: Any) -> str:
    """Of the weights in memory, which a training loop changes without touching any file."""
    import torch

    digest = hashlib.sha256()
    for name, tensor in module.named_parameters():
        digest.update(f"{name} {tensor.dtype}".encode())
        if type(tensor.data) is torch.Tensor and not tensor.is_meta:
            digest.update(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy())
    return digest.hexdigest()


def files_digest(path: Path, pattern: str = "*") -> str | None:
    """Of a checkpoint's content: sizes and dates can stay the same when the weights change."""
    try:
        files = sorted(path.glob(pattern)) if path.is_dir() else [path] if path.is_file() else []
    except OSError:  # an argument that cannot even be a path
        return None
    digest = hashlib.sha256()
    for file in files:
        wanted = _MODEL_FILE.fullmatch(file.name) and not _NOT_MODEL_FILE.fullmatch(file.name)
        if file.is_file() and (wanted or file == path):
            digest.update(file.name.encode())
            with file.open("rb") as content:
                while block := content.read(1 << 24):
                    digest.update(block)
    return digest.hexdigest() if files else None
