"""Keep credentials out of everything that we write."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

HIDDEN = "***"
_SHORTEST_SECRET = 6  # hiding a dummy key such as "x" would garble a log
_SECRET_NAME = re.compile(
    r"(.*[_.-])?((api|access|auth|secret)?(key|token)|api_?keys|secrets?|passw(or)?d|pwd|passphrase"
    r"|auth|authorization|bearer|jwt|sig|signature|cookies?|headers?|credentials?|query)"
)
_VOCABULARY_TOKEN = re.compile(r".*(bos|eos|pad|unk|think_end|prefix)_token")
_URL_LOGIN = re.compile(r"(?<=://)([^/\s]*)@")
_URL_QUERY = re.compile(r"(://[^?\s]*)\?(\S*)")
# Services name their keys freely (code, sig), so all other parameters count as keys.
_PLAIN_PARAMETER = re.compile(r"((api[-_]?)?version|model|deployment|revision)=.*", re.IGNORECASE)
_WORD_OF_A_HEADER = re.compile(r"[^\s\"'{}\[\]:;,=]{8,}")


def is_secret(name: str) -> bool:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()
    return bool(_SECRET_NAME.fullmatch(words)) and not _VOCABULARY_TOKEN.fullmatch(words)


def without_secrets(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments less their keys, tokens and headers, at any depth, and less those in URLs."""
    return {key: _cleaned(value) for key, value in arguments.items() if not is_secret(str(key))}


def without_login(text: str) -> str:
    """A name or an address, less any login or key that it holds as a URL."""

    def plain(url: re.Match[str]) -> str:
        kept = "&".join(filter(_PLAIN_PARAMETER.fullmatch, url[2].split("&")))
        return f"{url[1]}?{kept}" if kept else url[1]

    return _URL_QUERY.sub(plain, _URL_LOGIN.sub("", text))


def secrets_in(value: object) -> Iterator[str]:
    """Every secret string in nested arguments: keys, header values, logins and query values."""
    return (text for text in _secrets(value, secret=False) if len(text) >= _SHORTEST_SECRET)


def redact(text: str, secrets: Iterable[str]) -> str:
    """The text less the secrets, also where a URL, JSON or `repr` has escaped them."""
    longest_first = sorted(set(secrets) - {""}, key=lambda secret: (-len(secret), secret))
    pattern = "|".join("".join(map(_spellings, secret)) for secret in longest_first)
    return re.sub(pattern, HIDDEN, text) if pattern else text


def for_digest(value: Any) -> Any:
    """Arguments as they enter the digests in journals and sweep folders. Not fit to be shown.

    These rules must not change, or what users have stored would no longer be found.
    """

    def left_out(name: str) -> bool:
        secret = r"api_?key|key|token|secret|password|auth|authorization|headers?|credentials?"
        return bool(re.fullmatch(rf"(.*[_-])?({secret})", name, re.IGNORECASE)) and not (
            re.fullmatch(r".*(bos|eos|pad|think_end|prefix)_token", name)
        )

    if isinstance(value, Mapping):
        return {key: for_digest(inner) for key, inner in value.items() if not left_out(str(key))}
    if isinstance(value, list):
        return list(map(for_digest, value))
    if not isinstance(value, str) or "://" not in value:
        return value
    url = re.sub(r"(?<=://)[^/@\s]*@", "", value)
    return re.sub(r"(?<=[?&])([\w-]+)=[^&\s]*", lambda p: "" if left_out(p[1]) else p[0], url)


def _cleaned(value: Any) -> Any:
    if isinstance(value, Mapping):
        return without_secrets(value)
    if isinstance(value, list | tuple):
        return list(map(_cleaned, value))
    return without_login(value) if isinstance(value, str) else value


def _secrets(value: object, *, secret: bool) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _secrets(inner, secret=secret or is_secret(str(key)))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _secrets(inner, secret=secret)
    elif isinstance(value, str | int):
        yield from _secrets_of_url(text := str(value))
        if secret:  # a server quotes the key of "Bearer KEY" alone
            yield from (text, *_WORD_OF_A_HEADER.findall(text))


def _secrets_of_url(text: str) -> Iterator[str]:
    for login in map(unquote, _URL_LOGIN.findall(text)):
        yield from (login, login.partition(":")[2], b64encode(login.encode()).decode())
    for _, query in _URL_QUERY.findall(text):
        for parameter in query.split("&"):
            if not _PLAIN_PARAMETER.fullmatch(parameter):
                yield unquote(parameter.split("=", 1)[-1])


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    percent = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    plain = "[ +]" if character in " +" else re.escape(character)
    return rf"(?:\\?{plain}|(?i:{percent}|\\u{ord(character):04x}))"
