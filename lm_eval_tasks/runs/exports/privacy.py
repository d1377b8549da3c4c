"""Keep a machine's paths and addresses out of what is published. Keys never reach this far."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from lm_eval_tasks.runs.checkpoints import step_of
from lm_eval_tasks.secrets import without_login

FILL_IN = "FILL_IN"
"""Stands for a path or an address. Left out, a default might serve in its place."""
# A company's own gateway has an ordinary name, so only known addresses count as public.
_PUBLIC_HOSTS = (
    "api.anthropic.com", "api.deepseek.com", "api.fireworks.ai", "api.groq.com", "api.mistral.ai",
    "api.openai.com", "api.together.xyz", "api.x.ai", "generativelanguage.googleapis.com",
    "huggingface.co", "openrouter.ai", "router.huggingface.co",
)  # fmt: skip
_PATH = re.compile(r"[/~]|\.\.?(?:/|$)|[A-Za-z]:[/\\]|.*\\")
_ADDRESS = re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){3}|localhost|[\w.-]+(?=:\d{2,5}(?:/|$)))(?:[:/]|$)")
_NAMES_A_PLACE = re.compile(r"(?:.*_)?(?:path|dir|folder|url|uri|host|endpoint|base|proxy|address)")
_NAMES_A_REPOSITORY = (
    "pretrained",
    "tokenizer",
    "peft",
    "delta",
    "problems",
    "model",
    "chat_template",
)
_BETWEEN_PARTS = re.compile(r"@(?![\w-]+\.[\w.-]+/)")  # not that of /home/ada@example.org/
_IS_TEXT = ("prompt", "system_instruction", "until", "stop")


def is_private(value: str, key: str = "") -> bool:
    if "://" in value:
        return urlsplit(value).hostname not in _PUBLIC_HOSTS
    if _PATH.match(value) or _ADDRESS.match(value) or _NAMES_A_PLACE.fullmatch(key.lower()):
        return True
    # A relative path can look like a name on the Hub.
    is_deep = value.count("/") > 1 and key != "model"  # services' names can be
    unlike_a_name = is_deep or re.search(r"\.(?:gguf|jsonl?|[ct]sv|parquet|jinja)$", value)
    folder, _, name = value.rpartition("/")
    is_checkpoint = step_of(name) is not None and (folder or key != "model")
    exists = os.path.exists(value)  # noqa: PTH110  pathlib raises on a name that is too long
    return key in _NAMES_A_REPOSITORY and bool(unlike_a_name or is_checkpoint or exists)


def public(value: Any, key: str = "") -> Any:
    if key in _IS_TEXT or (key == "chat_template" and "{" in str(value)):
        return value
    if isinstance(value, Mapping):
        return {name: public(inner, str(name)) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [public(inner, key) for inner in value]
    return FILL_IN if isinstance(value, str) and value and is_private(value, key) else value


def left_out(content: Mapping[str, Any]) -> Iterator[str]:
    """The keys at which `public` has put FILL_IN."""
    for key, value in content.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{inner}" for inner in left_out(value))
        elif value == FILL_IN:
            yield key


def public_name(model: str) -> str:
    """Of a folder only its last part. A run's name has its revision or adapter after an "@"."""

    def shown(part: str) -> str:
        if "://" in part or _ADDRESS.match(part):
            return ""
        is_local = _PATH.match(part) or (is_private(part, "pretrained") and part.count("/"))
        return re.split(r"[/\\]", part.rstrip("/\\"))[-1] if is_local else part

    parts = _BETWEEN_PARTS.split(without_login(model))
    return "@".join(filter(None, map(shown, parts))) or "model"
