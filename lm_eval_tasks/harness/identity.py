"""What makes one model's replies differ from another's."""

import hashlib
import logging
import re
from pathlib import Path

from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.harness.backends.base import HarnessBackend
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


def model_identity(backend: HarnessBackend, model_id: str | None) -> str:
    """A digest of the back end, the weights and the arguments that affect output.

    With a `model_id`, it leaves out where the model is: its address, and the paths of its files.
    """
    model, unknown = backend.model, type(backend) is HarnessBackend
    shown = {name: getattr(model, name) for name in _ATTRIBUTES if hasattr(model, name)}
    facts = {**backend.model_args, **shown, **backend.facts()}
    facts = for_digest({k: v for k, v in facts.items() if not _HARMLESS.fullmatch(k)})
    paths = {value for value in facts.values() if isinstance(value, str) and value}
    if unknown and not (paths or model_id):
        logger.warning(
            "This model has no name, so saved replies cannot be told from those of another model "
            "of its class. Give each model its own model_id."
        )
    # A transformers checkpoint is flat, and the folders in it are other checkpoints.
    pattern = "**/*" if unknown else "*"
    files = {
        path: files_digest(Path(path, facts.get("subfolder") or ""), pattern) for path in paths
    }
    if not model_id:
        return digest_of(type(model).__qualname__, facts, files)
    placeless = {
        key: files.get(str(value)) or value
        for key, value in facts.items()
        if key != "base_url" and "://" not in str(value)
    }
    return digest_of(type(model).__qualname__, placeless, model_id)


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
