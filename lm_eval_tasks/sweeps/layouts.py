"""How trainers and the Hub lay a checkpoint out, and the model arguments that load it."""

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.runs.jsonfiles import read_json, shaped
from lm_eval_tasks.weights import is_weights_file, model_files

PLACEHOLDER = "@checkpoint"
_TAKES_A_MODEL_NAME = re.compile("completions|chat|anthropic|litellm|gguf|ggml")
_HUB_REVISION = re.compile(r"([^@/]+/[^@/]+)@([^@]+)")
_ADAPTER_CONFIG, _TOKENIZER_CONFIG = "adapter_config.json", "tokenizer_config.json"
_SHARD = re.compile(r"(.+-)\d{5}(-of-(\d{5})\.\w+)")
_VLLM_RANKS = (16, 32, 64, 128, 256, 320, 512)  # it takes no others, and 16 by default
_LONGEST_HEADER = 10**8  # of a safetensors file, by its specification


class _Adapter(BaseModel):
    base_model_name_or_path: str | None = None
    revision: str | None = None
    r: int = 0
    rank_pattern: dict[str, int] = {}

    @classmethod
    def of(cls, folder: object) -> "_Adapter | None":
        path = Path(str(folder), _ADAPTER_CONFIG)
        return shaped(cls, read_json(path), str(path)) if path.is_file() else None


def is_hosted(model: str) -> bool:
    """Whether the back end is a server's client."""
    return bool(_TAKES_A_MODEL_NAME.search(model))


def is_vllm(model: str) -> bool:
    return model.startswith("vllm")


def hub_revision(checkpoint: str) -> tuple[str, str] | None:
    """The two parts of `org/model@revision`."""
    match = _HUB_REVISION.fullmatch(checkpoint)
    return (match[1], match[2]) if match and not Path(match[1]).exists() else None


def check_place(model: str, given: Mapping[str, Any], checkpoint: str) -> None:
    """Only an adapter may come with a model of the user's choice."""
    key = "model" if is_hosted(model) else "pretrained"
    is_adapter = key == "pretrained" and (_model_folder(checkpoint) / _ADAPTER_CONFIG).is_file()
    if key in given and not _placed(given, checkpoint) and not is_adapter:
        raise LogicError(
            f"--model_args sets {key}, which is where each checkpoint goes: leave it out, or show "
            f"their place, as in delta={PLACEHOLDER}"
        )


def model_arguments(model: str, given: Mapping[str, Any], checkpoint: str) -> dict[str, Any]:
    """The user's, with the checkpoint in its place."""
    check_place(model, given, checkpoint)
    if placed := _placed(given, checkpoint):
        arguments = {**given, **placed}
    elif is_hosted(model):
        arguments = {**given, "model": checkpoint}
    elif not Path(checkpoint).exists() and (named := hub_revision(checkpoint)):
        arguments = {**given, "pretrained": named[0], "revision": named[1]}
    else:
        arguments = _local(model, given, checkpoint)
    return _for_vllm(arguments) if is_vllm(model) else arguments


def unfinished(checkpoint: str) -> str | None:
    """What shows that a local checkpoint is not completely written, if anything does."""
    folder = _model_folder(checkpoint)
    files = model_files(folder) or []
    names = {file.name for file in files}
    if not any(map(is_weights_file, names)):
        return _unmerged(checkpoint) or "it has no weights"
    if folder.is_dir() and not any(name.endswith(".json") or ".gguf" in name for name in names):
        return "it has no config"
    try:
        for file in files:
            if not _is_whole(file):
                return f"{file.name} is cut off"
            if shard := _SHARD.fullmatch(file.name):  # the index is written last
                count = sum(name.startswith(shard[1]) and shard[2] in name for name in names)
                if count < int(shard[3]):
                    return f"it has {count} of {int(shard[3])} shards"
            if file.name.endswith(".index.json"):
                shards = set(read_json(file).get("weight_map", {}).values())
                if lacking := shards - names:
                    return f"it lacks {min(lacking)}"
    except (LogicError, OSError) as error:
        return str(error)
    return None


def written_files(checkpoint: str) -> list[Path]:
    return model_files(_model_folder(checkpoint)) or []


def _placed(given: Mapping[str, Any], checkpoint: str) -> dict[str, str]:
    return {
        key: value.replace(PLACEHOLDER, checkpoint)
        for key, value in given.items()
        if isinstance(value, str) and PLACEHOLDER in value
    }


def _local(model: str, given: Mapping[str, Any], checkpoint: str) -> dict[str, Any]:
    if how := _unmerged(checkpoint):
        raise LogicError(how)
    folder = _model_folder(checkpoint)
    name = checkpoint if folder == Path(checkpoint) else str(folder)
    is_whole_model = (folder / "config.json").is_file() and any(
        is_weights_file(file.name) and not file.name.startswith("adapter_")
        for file in written_files(checkpoint)
    )
    if (is_whole_model and "pretrained" not in given) or not (adapter := _Adapter.of(folder)):
        return {**given, "pretrained": name}
    if not (is_vllm(model) or model.startswith(("hf", "huggingface"))):
        raise LogicError(f"{name} is an adapter, which only the back ends vllm and hf load")
    base = {"pretrained": adapter.base_model_name_or_path}
    if "pretrained" not in given:
        if not adapter.base_model_name_or_path:
            raise LogicError(f"{name} names no base model: give it as pretrained in --model_args")
        base |= {"revision": adapter.revision} if adapter.revision else {}
    # Its trainer may have given it a chat template or tokens that the base lacks.
    own = {"tokenizer": name} if (folder / _TOKENIZER_CONFIG).is_file() else {}
    return {**base, **own, **given, "peft": name}


def _for_vllm(arguments: dict[str, Any]) -> dict[str, Any]:
    if "peft" in arguments:
        arguments["lora_local_path"] = arguments.pop("peft")
    if "lora_local_path" in arguments and (adapter := _Adapter.of(arguments["lora_local_path"])):
        rank = max([adapter.r, *adapter.rank_pattern.values()])
        if rank > _VLLM_RANKS[0]:
            arguments.setdefault("max_lora_rank", next((r for r in _VLLM_RANKS if r >= rank), rank))
    if arguments.get("revision") and not arguments.get("tokenizer"):  # or it takes that of main
        arguments.setdefault("tokenizer_revision", arguments["revision"])
    return arguments


def _actor(checkpoint: str) -> Path | None:
    """verl's folder for the policy, from `global_step_N`, `actor` or `huggingface`."""
    path = Path(checkpoint)
    candidates = (path / "actor", path, *([path.parent] if path.name == "huggingface" else []))
    return next((c for c in candidates if _is_sharded(c) or (c / "huggingface").is_dir()), None)


def _is_sharded(folder: Path) -> bool:
    return (folder / "dist_ckpt").is_dir() or any(folder.glob("model_world_size_*_rank_*.pt"))


def _model_folder(checkpoint: str) -> Path:
    if (Path(checkpoint) / "config.json").is_file() and _has_weights(Path(checkpoint)):
        return Path(checkpoint)
    if actor := _actor(checkpoint):
        inner = (actor / "huggingface", actor / "lora_adapter")
        return next(filter(_has_weights, inner), inner[0])
    return Path(checkpoint)


def _has_weights(folder: Path) -> bool:
    names = (file.name for file in model_files(folder) or ())
    return any(is_weights_file(name) and "_world_size_" not in name for name in names)


def _unmerged(checkpoint: str) -> str | None:
    actor = _actor(checkpoint)
    if not actor or not _is_sharded(actor) or _has_weights(_model_folder(checkpoint)):
        return None
    backend = "megatron" if (actor / "dist_ckpt").is_dir() else "fsdp"
    return (
        f"{actor} holds verl's shards. Merge them: python -m verl.model_merger merge --backend "
        f"{backend} --local_dir {actor} --target_dir {actor / 'huggingface'}"
    )


def _is_whole(file: Path) -> bool:
    """False only where the format says how long the file must be, and it is shorter."""
    if file.name in ("config.json", _ADAPTER_CONFIG, _TOKENIZER_CONFIG):
        read_json(file)
    if not is_weights_file(file.name):
        return True
    with file.open("rb") as content:
        start, size = content.read(9), file.stat().st_size
    if start.startswith(b"PK"):
        return zipfile.is_zipfile(file)
    if file.suffix == ".safetensors" and int.from_bytes(start[:8], "little") < _LONGEST_HEADER:
        return _safetensors_size(file, int.from_bytes(start[:8], "little")) <= size
    return size > 0


def _safetensors_size(file: Path, header: int) -> float:
    with file.open("rb") as content:
        ends = re.findall(rb'"data_offsets":\s*\[\s*\d+,\s*(\d+)', content.read(8 + header))
    return 8 + header + max(map(int, ends), default=0)
