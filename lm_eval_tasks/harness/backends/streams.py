"""Ask for a reply as a stream of events, and put it together as the body of an unstreamed one."""

import io
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import requests
import urllib3
from sseclient import Event, SSEClient

DEADLINE_TIMEOUTS = 20
"""A reply may take so many times the time-out, which only limits a silence."""
_BROKEN = {"error": "the stream broke off"}
_THINKING = ("reasoning", "reasoning_content")


class DeadlineError(Exception):
    """A response was still open at its deadline."""


def post(url: str, payload: Mapping[str, Any], timeout: float, **options: Any) -> Any:
    """The response's body, whether the server streams it or not."""
    deadline = time.monotonic() + DEADLINE_TIMEOUTS * timeout
    with requests.post(url, json=payload, stream=True, timeout=timeout, **options) as response:
        pieces = _pieces(response, deadline)
        if response.ok and "event-stream" in response.headers.get("Content-Type", ""):
            return _whole(SSEClient(pieces).events())
        body = b"".join(pieces)
    response.raw = io.BytesIO(body)  # for its `json`, and for an error's words
    response.raise_for_status()
    return response.json()


def _pieces(response: requests.Response, deadline: float) -> Iterator[bytes]:
    """As they come: `iter_content` would wait for a whole block of a body that drips."""
    try:
        while piece := response.raw.read1(1 << 16, decode_content=True):
            if time.monotonic() > deadline:
                raise DeadlineError
            yield piece
    except urllib3.exceptions.HTTPError as error:
        raise requests.ConnectionError(error) from error


def _whole(events: Iterator[Event]) -> Any:
    reply: _OpenAi | _Anthropic | None = None
    for sent in events:
        if sent.data.strip() == "[DONE]":
            break
        if not sent.data.strip():
            continue
        try:
            event = json.loads(sent.data)
            if event.get("error") or "error" in (event.get("object"), sent.event):
                return event if event.get("error") else {"error": event}
            reply = reply or (_Anthropic() if event.get("type") == "message_start" else _OpenAi())
            reply.take(event)
        except (ValueError, AttributeError, LookupError, TypeError):
            return {"error": f"a stream with the event {sent.data}"}
        if event.get("type") == "message_stop":
            break
    else:
        return reply.body() if reply and reply.ended else _BROKEN
    with suppress(requests.ConnectionError, DeadlineError):  # the reply is whole, and paid for
        next(events, None)  # to the end, so that the server does not see a client that left
    return reply.body() if reply else _BROKEN


class _OpenAi:
    """Of its chat API, or of its completions API."""

    def __init__(self) -> None:
        self.ended = False
        self._parts: dict[str, list[Any]] = {key: [] for key in ("content", "refusal", *_THINKING)}
        self._choice: dict[str, Any] = {}
        self._usage: Any = None

    def take(self, event: Mapping[str, Any]) -> None:
        self._usage = event.get("usage") or self._usage
        for choice in (event.get("choices") or [])[:1]:
            delta = choice.get("delta") or {"content": choice.get("text")}
            for key, parts in self._parts.items():
                if part := delta.get(key):
                    parts += part if isinstance(part, list) else [part]
            self._choice |= {
                key: choice[key] for key in ("finish_reason", "error") if choice.get(key)
            }
            self.ended = bool(self._choice)

    def body(self) -> dict[str, Any]:
        message: dict[str, Any] = {
            key: parts if key == "content" else "".join(map(str, parts))
            for key, parts in self._parts.items()
        }
        return {"choices": [{"message": message, **self._choice}], "usage": self._usage}


class _Anthropic:
    def __init__(self) -> None:
        self.ended = False
        self._blocks: list[Mapping[str, Any]] = []
        self._usage: dict[str, Any] = {}
        self._reason = None

    def take(self, event: Mapping[str, Any]) -> None:
        delta = event.get("delta") or event.get("content_block") or {}
        usage = (event.get("message") or event).get("usage") or {}
        self._usage |= {key: count for key, count in usage.items() if count is not None}
        self._blocks += [{"type": k, k: delta[k]} for k in ("text", "thinking") if delta.get(k)]
        self._reason = delta.get("stop_reason") or self._reason
        self.ended = self._reason is not None

    def body(self) -> dict[str, Any]:
        return {"content": self._blocks, "stop_reason": self._reason, "usage": self._usage}
