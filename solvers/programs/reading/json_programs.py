"""Write out a program that a model gave as JSON, with a key for each section."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from lm_eval_tasks.text.fences import FENCE

_STATEMENT_KEYS = {"formula", "fol", "logic", "expression", "equation", "constraint", "code"}
_GLOSS_KEYS = {"text", "description", "comment", "gloss", "meaning", "sentence", "label", "id"}
_ASIDE_KEYS = {"predicates", "constants", "explanation", "reasoning", "answer", "note", "notes"}


def unpack_json(
    text: str, heading: Callable[[str], str | None], order: Collection[str]
) -> tuple[str, list[int]]:
    """The text with such programs written out, and the number that each of its lines had.

    `heading` gives the one of `order` that a key stands for. The JSON is the whole text or a whole
    fenced block. With a key that we do not know it stays as it is, since the key may matter.
    """
    parts, numbers, number = [], [1], 1
    for part in re.split(f"({FENCE.pattern})", text, flags=FENCE.flags) if "{" in text else [text]:
        breaks = len(f"{part}.".splitlines()) - 1
        if lines := _program(part.strip(), heading, order):
            start = number + part.count("\n", 0, part.index("{"))
            parts.append("\n".join(["", *lines, ""]))
            numbers += [*[start] * len(lines), number + breaks]
        else:
            parts.append(part)
            numbers += range(number + 1, number + breaks + 1)
        number += breaks
    return "".join(parts), numbers


def _program(text: str, heading: Callable[[str], str | None], order: Collection[str]) -> list[str]:
    if not text.startswith("{"):
        return []
    sections: dict[str | None, list[str]] = {}
    try:
        for key, value in json.loads(text, object_pairs_hook=_fields).items():
            if key not in _ASIDE_KEYS:
                items = value if isinstance(value, list) else [value]
                title = " ".join(re.findall(r"[^\W_]+", key))  # which tells the language
                sections.setdefault(heading(key), []).extend([f"{title}:", *map(_statement, items)])
    except (ValueError, RecursionError):
        return []
    *stating, _ = order
    if sections.keys() - order or sections.keys().isdisjoint(stating):
        return []
    return [line for title in order for line in sections.get(title, [])]


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise ValueError("a repeated key would hide statements")
    return fields


def _statement(item: object) -> str:
    if isinstance(item, dict):
        (key,) = item.keys() - _GLOSS_KEYS
        if key in _STATEMENT_KEYS and isinstance(item[key], str):
            gloss = " ".join(str(value) for name, value in item.items() if name != key)
            item = f"{item[key]} ::: {gloss}" if gloss else item[key]
    # In JSON, LaTeX's `\neg` with one backslash is a line break and "eg".
    if not isinstance(item, str) or not item.isprintable():
        raise ValueError("not one line of text")
    return item
