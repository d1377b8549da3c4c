"""Tell a server's passing faults from its lasting ones, and wait out the first kind."""

import json
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import requests

OUTAGE_SECONDS = 240.0
FIRST_REPLY_SECONDS = 30.0
"""A server that has never answered is more likely at another address."""
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 10.0

Kind = Literal["refused", "busy", "unreachable", "slow", "failing", "fatal"]
_KINDS: dict[int, Kind] = {
    **dict.fromkeys((400, 403, 413, 422, 451), "refused"),
    **dict.fromkeys((409, 425, 429), "busy"),
    **dict.fromkeys((408, 504, 524), "slow"),
}


@dataclass(frozen=True)
class Fault:
    kind: Kind
    message: str
    """The server's own words."""
    status: int | None = None
    parameter: str | None = None
    """The one that the server blames, where it has a field for that."""
    retry_after: float = 0.0

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.status else self.message

    @classmethod
    def of_error(cls, error: Exception) -> "Fault | None":
        """None if the error is not the server's or the network's."""
        response: Any = getattr(error, "response", None)
        if isinstance(error, requests.HTTPError):
            status, said = response.status_code, response.text or response.reason
            with suppress(ValueError):
                said = response.json()
        elif isinstance(status := getattr(error, "status_code", None), int):  # LiteLLM's
            said = str(error)
        elif isinstance(error, requests.RequestException):
            return cls(_kind_of(error), f"{type(error).__name__}: {_cause(error)}")
        else:
            return None
        kind = _KINDS.get(status, "failing" if status >= 500 else "fatal")
        wait = _retry_after(getattr(response, "headers", {}))
        return cls(kind, _message(said), status, _parameter(said), wait)

    @classmethod
    def of_body(cls, body: Any) -> "Fault":
        """A stream has status 200 before the server has looked at the request."""
        complaint = _complaint(body)
        code = complaint.get("code") if isinstance(complaint, Mapping) else None
        if type(code) is int and code in _KINDS:
            return cls(_KINDS[code], _message(body), code, _parameter(body))
        return cls("failing", f"a response without a reply: {_message(body)}", 200)


class Backoff:
    """How long one request is tried. `max_retries` below the harness's default means: not long."""

    def __init__(self, max_retries: int) -> None:
        self._max_retries, self._tries = max_retries, 0
        self._since: float | None = None

    def next_wait(self, fault: Fault, last_reply: float | None) -> float | None:
        """Seconds until the next try; None to give up. `last_reply` is that of any request."""
        now = time.monotonic()
        self._tries += 1
        self._since = self._since or now
        if fault.kind in ("busy", "unreachable"):  # neither is this prompt's doing
            self._since = max(self._since, last_reply or 0)
        limit = OUTAGE_SECONDS if last_reply or fault.kind == "busy" else FIRST_REPLY_SECONDS
        pause = min(FIRST_WAIT_SECONDS * 2 ** min(self._tries - 1, 16), LONGEST_WAIT_SECONDS)
        wait = max(fault.retry_after, pause * random.SystemRandom().uniform(0.75, 1.25))
        if fault.kind == "fatal" or fault.retry_after > 2 * OUTAGE_SECONDS:
            return None
        out_of_time = self._max_retries < 3 or now - self._since >= limit
        return None if out_of_time and self._tries >= self._max_retries else wait


def _kind_of(error: requests.RequestException) -> Kind:
    if isinstance(error, requests.JSONDecodeError):  # a gateway's page
        return "failing"
    if isinstance(error, ValueError) or "CERTIFICATE" in str(error):  # a bad address or header
        return "fatal"
    timed_out = isinstance(error, requests.ReadTimeout) or "Read timed out" in str(error)
    return "slow" if timed_out else "unreachable"


def _cause(error: BaseException) -> str:
    """The first error of the chain, which is also the shortest."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error)


def _complaint(body: Any) -> Any:
    """The innermost error object."""
    if isinstance(body, list) and body:
        return _complaint(body[0])
    if isinstance(body, Mapping):
        for key in ("error", "detail", "message"):
            if body.get(key) and isinstance(body[key], (Mapping, list)):
                return _complaint(body[key])
        with suppress(KeyError, TypeError, ValueError):  # OpenRouter wraps its provider's
            return _complaint(json.loads(body["metadata"]["raw"]))
    return body


def _message(body: Any) -> str:
    complaint = _complaint(body)
    if not isinstance(complaint, Mapping):
        return str(complaint)
    said = next(filter(None, map(complaint.get, ("message", "msg", "error", "detail"))), None)
    return str(said or json.dumps(complaint, default=str))


def _parameter(body: Any) -> str | None:
    complaint = _complaint(body)
    if not isinstance(complaint, Mapping):
        return None
    path = complaint.get("loc")  # pydantic's
    names = [name for name in path if name != "body"] if isinstance(path, list) else []
    named = complaint.get("param") or next(iter(names), None)
    return named if isinstance(named, str) else None


def _retry_after(headers: Mapping[str, str]) -> float:
    """It is a number of seconds or a date."""
    given = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    return 0.0
