"""Keep credentials out of everything that we write."""

import re
from collections.abc import Mapping
from typing import Any

_SECRET_KEY = re.compile(
    r"(.*[_-])?(api_?key|key|token|secret|password|auth|authorization|headers?|credentials?)",
    re.IGNORECASE,
)
_VOCABULARY_TOKEN = re.compile(r".*(bos|eos|pad|think_end|prefix)_token")
_URL_LOGIN = re.compile(r"(?<=://)[^/@\s]*@")
_URL_QUERY = re.compile(r"(?<=[?&])([\w-]+)=[^&\s]*")


def is_secret(key: str) -> bool:
    return bool(_SECRET_KEY.fullmatch(key)) and not _VOCABULARY_TOKEN.fullmatch(key)


def without_secrets(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments less their keys, tokens and headers, at any depth, and less logins in URLs."""
    return {key: _cleaned(value) for key, value in arguments.items() if not is_secret(str(key))}


def without_login(text: str) -> str:
    """A name or an address, less any login or key that it holds as a URL."""
    if "://" not in text:
        return text
    text = _URL_LOGIN.sub("", text)
    return _URL_QUERY.sub(lambda pair: "" if is_secret(pair[1]) else pair[0], text)


def _cleaned(value: Any) -> Any:
    if isinstance(value, Mapping):
        return without_secrets(value)
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return without_login(value) if isinstance(value, str) else value
