"""Read a published file from the user's data folder, or from the cache, downloading it once."""

import hashlib
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from lm_eval_tasks.data.sources import SOURCES, parquet_rows
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.textfiles import replacing

DATA_VARIABLE = "LM_EVAL_LOGIC_DATA"
CACHE_VARIABLE = "LM_EVAL_LOGIC_CACHE"
_ON_THE_HUB = re.compile(
    r"https://huggingface\.co/datasets/(?P<repo_id>.+)/resolve/(?P<revision>\w+)/(?P<filename>.+)"
)
_TIMEOUT = (4, 15)  # seconds to connect, and between two pieces of a download
_WAYS_OUT = (
    f"Run `lm-eval-logic data DIR` on a machine with a network and set {DATA_VARIABLE}=DIR, "
    "or use a task that needs no download, such as zebralogic_generated."
)


def read_text(name: str) -> str:
    return read_bytes(name).decode()


def read_rows(name: str) -> list[dict[str, Any]]:
    content = read_bytes(name)
    return parquet_rows(content) if name.endswith(".parquet") else list(json.loads(content))


def digest(name: str) -> str:
    return hashlib.sha256(read_bytes(name)).hexdigest()


def read_bytes(name: str) -> bytes:
    """The checked content of a file in `sources.json`."""
    if folder := os.environ.get(DATA_VARIABLE):
        return _from_folder(name, Path(folder).expanduser() / name)
    return _from_cache(name)


def fill(folder: Path, name: str) -> str:
    """Put a checked copy of a file into a data folder, and say what was done."""
    path, note = folder / name, ""
    if path.is_file():
        if not SOURCES[name].fault(name, old := path.read_bytes()):
            return f"checked {name}"
        kept = path.with_name(f"{path.name}.{hashlib.sha256(old).hexdigest()[:12]}.bak")
        _write(kept, old)
        note = f" (the file that was there differed, and is kept as {kept})"
    own = os.environ.get(DATA_VARIABLE)
    elsewhere = own and Path(own).expanduser().resolve() != folder.resolve()
    _write(path, read_bytes(name) if elsewhere else _from_cache(name))
    return f"written {name}{note}"


def _from_folder(name: str, path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise LogicError(
            f"{DATA_VARIABLE} is set, but {path} cannot be read ({error.strerror}). {_WAYS_OUT}"
        ) from None
    if fault := SOURCES[name].fault(name, content):
        raise LogicError(f"{path} is refused: {fault}. {_WAYS_OUT}")
    return content


def _from_cache(name: str) -> bytes:
    import pooch

    path = Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("lm-eval-logic")) / name
    dropped = ""
    if path.is_file():
        content = path.read_bytes()
        if not (fault := SOURCES[name].fault(name, content)):
            return content
        path.unlink(missing_ok=True)
        dropped = f"The cached {path} was removed: {fault}. "
    try:
        content = _download(name)
    except LogicError as error:
        raise LogicError(f"{dropped}{error}. {_WAYS_OUT}") from None
    _write(path, content)
    return content


def _download(name: str) -> bytes:
    source = SOURCES[name]
    hub = _ON_THE_HUB.fullmatch(source.url)
    if hub and (cached := _in_hub_cache(hub)) and not source.fault(name, cached):
        return cached
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise LogicError(f"{name} is not cached, and HF_HUB_OFFLINE forbids downloading it")
    try:
        content = _from_hub(hub) if hub else _from_web(source.url)
    except Exception as error:  # noqa: BLE001 (the Hub's HTTP library changes between releases)
        why = " ".join(str(error.__cause__ or error).split())
        raise LogicError(f"{name} could not be downloaded from {source.url}: {why}") from None
    if source.between:
        mark = source.between.encode()
        content = content.partition(mark)[2].rpartition(mark)[0]
    if fault := source.fault(name, content):
        raise LogicError(f"{name}, as downloaded from {source.url}, is refused: {fault}")
    return content


def _in_hub_cache(file: re.Match[str]) -> bytes | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(**file.groupdict(), repo_type="dataset")
    return Path(path).read_bytes() if isinstance(path, str) else None


def _from_hub(file: re.Match[str]) -> bytes:
    """Forced, as a copy that is in the Hub's cache has failed its check."""
    from huggingface_hub import hf_hub_download

    path = hf_hub_download(
        file["repo_id"],
        file["filename"],
        repo_type="dataset",
        revision=file["revision"],
        endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None,
        force_download=True,
    )
    return Path(path).read_bytes()


def _from_web(url: str) -> bytes:
    import pooch

    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "download")
        pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT)(url, str(target), None)
        return target.read_bytes()


def _write(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise LogicError(
            f"{path} cannot be written ({error.strerror}); {CACHE_VARIABLE} moves the cache"
        ) from None
