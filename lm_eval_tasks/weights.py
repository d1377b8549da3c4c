"""Tell one model's weights from another's: by their files, or by their commit on the Hub."""

import hashlib
import re
import threading
from collections.abc import Mapping
from pathlib import Path

from lm_eval_tasks.digests import digest_of

_WEIGHTS = r"safetensors|bin|pth?|ckpt|distcp|gguf|onnx(\.data|_data)?|engine|nemo|npz"
_MODEL_FILE = re.compile(rf".*\.({_WEIGHTS}|json|model|txt|jinja|tiktoken|py)")
_WEIGHTS_FILE = re.compile(rf"(?!training_args).*\.({_WEIGHTS})")
_NOT_MODEL_FILE = re.compile(r"(optimizer|scheduler|rng_state|scaler|trainer_state|results_).*")
_REPOSITORY = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

Stats = Mapping[str, tuple[int, int, int]]
"""For each file, by its absolute path: its size, and when its content and its inode last changed.

A program can set the first time back, but not the second.
"""


def model_files(path: Path, pattern: str = "*") -> list[Path] | None:
    """The files that decide what a checkpoint replies. None if nothing is there."""
    try:
        files = sorted(path.glob(pattern)) if path.is_dir() else [path] if path.is_file() else []
    except OSError:  # an argument that cannot even be a path
        return None
    wanted = (file for file in files if file == path or _is_model_file(file.name))
    return [file for file in wanted if file.is_file()] if files else None


def is_weights_file(name: str) -> bool:
    return _is_model_file(name) and bool(_WEIGHTS_FILE.fullmatch(name))


def stats_of(files: list[Path] | None) -> dict[str, tuple[int, int, int]]:
    """Of those that are still there."""
    found = {}
    for file in files or ():
        try:
            stat = file.stat()
        except FileNotFoundError:
            continue
        path = file.parent.resolve() / file.name
        found[str(path)] = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return found


def changed_files(stats: Stats) -> list[str]:
    """Those that have been written since. One that was deleted has not."""
    now = stats_of(list(map(Path, stats)))
    return [path for path, stat in now.items() if stat != stats.get(path)]


class Hashes:
    """Digests of checkpoints' contents. Files that have not changed are read only once."""

    def __init__(self, known: Mapping[str, str] | None = None) -> None:
        self.known = dict(known or {})
        """By a digest of the files' stats."""
        self._locks: dict[str, threading.Lock] = {}

    def of(self, path: Path, pattern: str = "*") -> str | None:
        if (files := model_files(path, pattern)) is None:
            return None
        key = digest_of(stats_of(files))
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self.known:
                self.known[key] = _content_digest(files)
        return self.known[key]


def hub_commit(name: str, revision: str | None, token: str | None, *, ask: bool) -> str | None:
    """What a model's name stands for now, or with `ask` off, when it was last downloaded.

    None if it is not known as a model on the Hub.
    """
    if not _REPOSITORY.fullmatch(name) or Path(name).exists():
        return None
    from huggingface_hub import hf_hub_download

    for config in ("config.json", "adapter_config.json"):
        try:
            path = hf_hub_download(
                name, config, revision=revision, token=token, local_files_only=not ask
            )
        except (OSError, ValueError):  # the Hub's errors derive from these
            continue
        return Path(path).parent.name
    return None


def _is_model_file(name: str) -> bool:
    return bool(_MODEL_FILE.fullmatch(name)) and not _NOT_MODEL_FILE.fullmatch(name)


def _content_digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.name.encode())
        with file.open("rb") as content:
            while block := content.read(1 << 24):
                digest.update(block)
    return digest.hexdigest()
