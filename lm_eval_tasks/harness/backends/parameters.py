"""Drop or rename those of our own parameters that a server refuses by name."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from lm_eval_tasks.harness.backends.faults import Fault

Changes = Mapping[str, str | None]
"""For each refused parameter, the name that is sent instead; None if it is left out."""

_ESSENTIAL = {"messages", "prompt", "model", "system", "text", "input_ids", "sampling_params"}
_OTHER_BUDGET_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_STOPS = ("stop", "stop_sequences")
_UNKNOWN = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|unexpected|extra|deprecated|instead",
    re.IGNORECASE,
)
_TOO_LARGE = re.compile(r"large|greater|exceed|maximum|at most|range|context", re.IGNORECASE)
_SUGGESTION = re.compile(r"""\buse\s+\W?(\w+)\W?\s+instead""", re.IGNORECASE)


def changed(payload: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    renamed = ((changes.get(name, name), value) for name, value in payload.items())
    # The harness's Anthropic class sends [None] if the stop strings are all white space.
    return {name: value for name, value in renamed if name and value != [None]}


def next_change(
    fault: Fault, payload: Mapping[str, Any], changes: Changes, typed: Collection[str]
) -> Changes | None:
    """The changes with one more, that may make the server take the request; None if none may."""
    open_to_change = payload.keys() - _ESSENTIAL - changes.keys() - as_parameters(typed)
    blamed = [fault.parameter] if fault.parameter in payload else []
    words = blamed or [
        *re.findall(r"\w+", fault.message),
        *re.findall(r"\w+", fault.message.lower()),
    ]
    if not (name := next((word for word in words if word in open_to_change), None)):
        return None
    if name in _OTHER_BUDGET_NAME:
        # A server that finds the budget too large may ignore the other name, and then cuts
        # replies off at its own default.
        unknown = _UNKNOWN.search(fault.message) and not _TOO_LARGE.search(fault.message)
        return {**changes, name: _OTHER_BUDGET_NAME[name]} if unknown else None
    if name == "stream":
        return {**changes, "stream": None, "stream_options": None}
    suggested = _SUGGESTION.search(fault.message)
    return {**changes, name: suggested[1] if suggested and suggested[1] not in payload else None}


def is_plain(fault: Fault, name: str) -> bool:
    """Whether the server surely means the parameter, and has not just used the word."""
    quoted = re.search(rf"""['"`]{name}['"`]""", fault.message)
    return fault.parameter == name or bool(quoted and _UNKNOWN.search(fault.message))


def as_parameters(settings: Collection[str]) -> set[str]:
    return {*settings, *(_STOPS if "until" in settings else ())}


def as_settings(changes: Changes) -> Changes:
    """Under the names that --gen_kwargs has for them, less those that change no reply."""
    return {
        "until" if name in _STOPS and not new else name: new
        for name, new in changes.items()
        if not name.startswith("stream")
    }
