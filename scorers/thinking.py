"""Tell a model's thinking from its answer."""

import re

OPEN, CLOSE = "<think>", "</think>"
TAG = re.compile(r"[<\[](?P<slash>/?)(?:(?:seed:)?think(?:ing)?>|THINK\])")


def answer_text(reply: str) -> str:
    """What follows the last closing think tag; nothing if the thinking never closes."""
    tag = last_tag(reply)
    if tag is None:
        return reply
    return reply[tag.end() :] if tag["slash"] else ""


def is_unfinished(reply: str) -> bool:
    tag = last_tag(reply)
    return tag is not None and not tag["slash"]


def last_tag(text: str) -> re.Match[str] | None:
    last = None
    for last in TAG.finditer(text):  # noqa: B007
        pass
    return last
