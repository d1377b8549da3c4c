"""What makes one model's replies differ from another's."""

import logging
import re
from pathlib import Path

from lm_eval_tasks.digests import digest_of
from lm_eval_tasks.harness.backends.base import HarnessBackend
from lm_eval_tasks.secrets import for_digest
from lm_eval_tasks.weights import Hashes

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


def model_identity(
    backend: HarnessBackend, model_id: str | None, hashes: Hashes, weights: str | None = None
) -> str:
    """A digest of the back end, the weights and the arguments that affect output.

    With a `model_id`, it leaves out where the model is: its address, and the paths of its files.
    `weights` is a digest that stands for the weights in memory, and saves reading them.
    """
    model, unknown = backend.model, type(backend) is HarnessBackend
    shown = {name: getattr(model, name) for name in _ATTRIBUTES if hasattr(model, name)}
    facts = {**backend.model_args, **shown, **backend.facts(weights)}
    facts = for_digest({k: v for k, v in facts.items() if not _HARMLESS.fullmatch(k)})
    paths = {value for value in facts.values() if isinstance(value, str) and value}
    if unknown and not (paths or model_id):
        logger.warning(
            "This model has no name, so saved replies cannot be told from those of another model "
            "of its class. Give each model its own model_id."
        )
    # A transformers checkpoint is flat, and the folders in it are other checkpoints.
    pattern = "**/*" if unknown else "*"
    files = {path: hashes.of(Path(path, facts.get("subfolder") or ""), pattern) for path in paths}
    if not model_id:
        return digest_of(type(model).__qualname__, facts, files)
    placeless = {
        key: files.get(str(value)) or value
        for key, value in facts.items()
        if key != "base_url" and "://" not in str(value)
    }
    return digest_of(type(model).__qualname__, placeless, model_id)
