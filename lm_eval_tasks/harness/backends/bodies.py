"""Read a server's whole response: OpenAI's two shapes, Anthropic's and SGLang's."""

from collections.abc import Mapping
from typing import Any

from lm_eval_tasks.engine.backend import Completion
from lm_eval_tasks.scorers.replies import Finish

_FINISHES: dict[Finish, set[str]] = {
    "stop": {"stop", "eos", "eos_token", "end_turn", "stop_sequence"},
    "length": {"length", "max_tokens", "model_length", "model_context_window_exceeded"},
    "refused": {"content_filter", "refusal", "safety", "prohibited_content", "recitation"},
}
_TOOL_CALL = {"tool_calls", "tool_use", "function_call"}
_BROKEN_OFF = {"error", "abort", "insufficient_system_resource"}


class NoReplyError(Exception):
    """A response of status 200 that holds no reply of the model."""


def read_body(body: Any) -> Completion:
    if isinstance(body, list) and len(body) == 1:
        body = body[0]
    try:
        if not body.get("error"):
            if body.get("choices"):
                return _from_choice(body["choices"][0], body.get("usage") or {})
            if isinstance(body.get("content"), list):
                tokens = _count(body.get("usage") or {}, "output_tokens")
                return _reply(body["content"], tokens, body.get("stop_reason"))
            if isinstance(body.get("text"), str):
                return _unless_broken_off(from_sglang(body))
    except (AttributeError, KeyError, TypeError):  # not a response of any model server
        pass
    raise NoReplyError


def prompt_tokens(body: Any) -> int | None:
    """With those that the server had cached, which Anthropic counts apart."""
    body = body[0] if isinstance(body, list) and body else body
    usage = (body.get("usage") or body.get("meta_info")) if isinstance(body, Mapping) else None
    if not isinstance(usage, Mapping):
        return None
    if (count := _count(usage, "prompt_tokens")) is not None:
        return count
    parts = [
        _count(usage, f"{kind}input_tokens") for kind in ("", "cache_read_", "cache_creation_")
    ]
    return None if parts[0] is None else sum(filter(None, parts))


def _finish_of(reason: object) -> Finish:
    word = str(reason).lower().partition(":")[0]
    return next((finish for finish, words in _FINISHES.items() if word in words), "unknown")


def from_sglang(output: Mapping[str, Any]) -> Completion:
    about = output.get("meta_info") or {}
    reason = (about.get("finish_reason") or {}).get("type")
    return from_engine(output.get("text", ""), _count(about, "completion_tokens"), reason)


def from_engine(text: str, tokens: int | None, reason: object) -> Completion:
    """What an engine broke off is not the model's reply."""
    if reason in _BROKEN_OFF:
        return Completion("", finish="refused", refusal=f"the finish reason is {reason}")
    return Completion(text, tokens, _finish_of(reason))


def _unless_broken_off(reply: Completion) -> Completion:
    if reply.finish == "refused":
        raise NoReplyError
    return reply


def _from_choice(choice: Mapping[str, Any], usage: Mapping[str, Any]) -> Completion:
    reason = choice.get("finish_reason")
    message = choice.get("message") or {}
    empty = not (message or "text" in choice) and _finish_of(reason) in ("stop", "unknown")
    if choice.get("error") or reason in _BROKEN_OFF or empty:
        raise NoReplyError
    tokens = _count(usage, "completion_tokens")
    total, prompt = _count(usage, "total_tokens"), _count(usage, "prompt_tokens")
    if total and prompt:  # some services count thinking only in the total
        tokens = max(tokens or 0, total - prompt)
    content = message.get("content") if message else choice.get("text")
    if message.get("refusal") and not content:
        return Completion("", finish="refused", refusal=str(message["refusal"]))
    apart = (message.get(key) for key in ("reasoning", "reasoning_content"))
    return _reply(content, tokens, reason, next((t for t in apart if t and isinstance(t, str)), ""))


def _reply(content: Any, tokens: int | None, reason: object, reasoning: str = "") -> Completion:
    if (finish := _finish_of(reason)) == "refused":
        return Completion("", finish=finish, refusal=f"the finish reason is {reason}")
    if reason in _TOOL_CALL:
        said = (
            "the model called a tool, and the logic tasks run none: switch the server's tools off"
        )
        return Completion("", finish="refused", refusal=said)
    if isinstance(content, list):
        thoughts = (part.get("thinking") for part in content if isinstance(part, Mapping))
        reasoning += "".join(map(_text, thoughts))
    return Completion(_text(content), tokens, finish, reasoning or None)


def _text(content: Any) -> str:
    """Of a string, or of a list of chunks."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, Mapping):
        return _text(content.get("text")) if content.get("type", "text") == "text" else ""
    return "".join(map(_text, content))


def _count(usage: Mapping[str, Any], key: str) -> int | None:
    count = usage.get(key)
    return count if type(count) is int and count >= 0 else None
