"""Read a published file from the user's data folder, or from the cache, downloading it once."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from lm_eval_tasks.data.sources import SOURCES, parquet_rows
from lm_eval_tasks.errors import LogicError

DATA_VARIABLE = "LM_EVAL_LOGIC_DATA"
CACHE_VARIABLE = "LM_EVAL_LOGIC_CACHE"
_HUB = "https://huggingface.co"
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


def fill(folder: Path, name: str) -> bool:
    """Put a checked copy of a file into a data folder. False if one was there already."""
    path = folder / name
    if path.is_file() and not SOURCES[name].fault(name, path.read_bytes()):
        return False
    own = os.environ.get(DATA_VARIABLE)
    elsewhere = own and Path(own).expanduser().resolve() != folder.resolve()
    _write(path, read_bytes(name) if elsewhere else _from_cache(name))
    return True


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
    import pooch
    import requests

    source = SOURCES[name]
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise LogicError(f"{name} is not cached, and HF_HUB_OFFLINE forbids downloading it")
    url = source.url.replace(_HUB, os.environ.get("HF_ENDPOINT", _HUB).rstrip("/"))
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "download")
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT)(url, str(target), None)
        except requests.RequestException as error:
            raise LogicError(f"{name} could not be downloaded from {url}: {error}") from None
        content = target.read_bytes()
    if source.between:
        mark = source.between.encode()
        content = content.partition(mark)[2].rpartition(mark)[0]
    if fault := source.fault(name, content):
        raise LogicError(f"{name}, as downloaded from {url}, is refused: {fault}")
    return content


def _write(path: Path, content: bytes) -> None:
    """Rename into place, so that no rank ever sees half a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise LogicError(
            f"{path} cannot be written ({error.strerror}); {CACHE_VARIABLE} moves the cache"
        ) from None
