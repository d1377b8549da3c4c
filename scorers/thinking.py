"""Tell a model's thinking from its answer."""

import re

OPEN, CLOSE = "<think>", "</think>"
# The last two of each kind are gpt-oss's channels, with and without their special tokens.
_OPENERS = (
    "<think>", "<thinking>", "<seed:think>", r"\[THINK\]",
    r"<\|channel\|>analysis<\|message\|>", r"\Aanalysis(?=[A-Z])",
)  # fmt: skip
_CLOSERS = (
    "</think>", "</thinking>", "</seed:think>", r"\[/THINK\]",
    r"<\|channel\|>final<\|message\|>", "assistantfinal",
)  # fmt: skip
TAG = re.compile(f"{'|'.join(_OPENERS)}|(?P<closes>{'|'.join(_CLOSERS)})")


def answer_text(reply: str) -> str:
    """What follows the last closing think tag; nothing if the thinking never closes."""
    tag = last_tag(reply)
    if tag is None:
        return reply
    return reply[tag.end() :] if tag["closes"] else ""


def is_unfinished(reply: str) -> bool:
    tag = last_tag(reply)
    return tag is not None and not tag["closes"]


def last_tag(text: str) -> re.Match[str] | None:
    last = None
    for last in TAG.finditer(text):  # noqa: B007
        pass
    return last


def opens_thinking(prompt_text: str) -> bool:
    """Whether a rendered prompt ends inside an open think block."""
    tag = last_tag(prompt_text)
    return tag is not None and not tag["closes"] and not prompt_text[tag.end() :].strip()
