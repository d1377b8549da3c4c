"""What a model's own chat template and response template say about its thinking."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from lm_eval_tasks.scorers.thinking import TAG, answer_text, last_tag, opens_thinking

Messages = list[dict[str, str]]
QUESTION, THOUGHT, ANSWER = "Whichever?", "Pondering", "Concluded"

THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking", "thought")
_SPEAKS_OF_THINKING = re.compile("think|reason|thought", re.IGNORECASE)
_EFFORT = re.compile(
    r"(?:reasoning|thinking)(?:[ _](?:effort|strength|level|mode))*\"?: ?\"?/?"
    r"(?:(?P<off>none|off|no_think|0(?:\.0+)?(?!\.?\d))|minimal|low|medium|x?high|max|[\d.]*\d)\b",
    re.IGNORECASE,
)
_CUTS_HISTORY_AT = re.compile(
    r"""split\(['"]((?!..?tool)[<\[][^\s'"]+[>\]])['"]\) ?(?:\[-1\]|\| ?last)"""
)
_OPEN_BLOCK = re.compile(
    r"([<\[])(\w*(?:reason|think|thought|scratch)\w*[>\]])\s*\Z", re.IGNORECASE
)
_LAST_MARK = re.compile(r"[<\[][^<\[]*\Z")


@dataclass(frozen=True)
class Format:
    """How one model writes its thinking."""

    opener: re.Pattern[str] | None
    """None if the thinking starts with the reply, or it is not known how it starts."""
    closer: re.Pattern[str] | None
    """All that comes between the thinking and the answer. None if the scorers know it."""

    @classmethod
    def of(cls, opener: str, closer: str) -> "Format":
        return cls(literal(opener), None if is_known_closer(closer) else literal(closer))


def literal(text: str) -> re.Pattern[str] | None:
    """A pattern for the text, whatever white space a model puts between its parts."""
    parts = re.findall(r"[<\[]?[^\s<\[\]>]+[>\]]?|\S", text)
    return re.compile(r"\s*".join(map(re.escape, parts))) if parts else None


def is_known_closer(text: str) -> bool:
    return bool(last_tag(text)) and answer_text(text + ANSWER).strip() == ANSWER


class Template:
    """Learns by rendering short conversations, since a template's source can say anything."""

    def __init__(
        self, render: Callable[[Messages], object] | None, system: str | None, tokenizer: Any | None
    ) -> None:
        self._tokenizer = tokenizer
        self.source = str(getattr(tokenizer, "chat_template", None) or "")
        # A system instruction can switch the template's thinking, but its own tags say nothing.
        self._system = TAG.sub("", system or "")
        self._messages = [{"role": "system", "content": self._system}] if system else []
        self._messages.append({"role": "user", "content": QUESTION})
        prompt = render(self._messages) if render else ""
        self.hidden = not isinstance(prompt, str)
        """The server applies the template."""
        self._prompt = prompt if isinstance(prompt, str) else ""
        self._ending = self._prompt.rpartition(QUESTION)[2].rstrip()

    @cached_property
    def formats(self) -> tuple[Format, ...]:
        return tuple(dict.fromkeys(self._formats()))

    @property
    def opens(self) -> bool:
        """The prompt ends inside the thinking."""
        if self._turn and self._ending and self._turn[0].rstrip() == self._ending:
            return True
        return opens_thinking(self._ending) or any(
            self._ends_prompt(known.opener) for known in self.formats
        )

    @property
    def state(self) -> bool | None:
        """Whether the prompt asks for thinking; None if it does not say."""
        if self.opens:
            return True
        tag = last_tag(self._ending)
        closed = tag and tag["closes"] and not answer_text(self._ending).strip()
        if closed or any(self._ends_prompt(known.closer) for known in self.formats):
            return False
        if self._prompt and "enable_thinking" in self.source:
            on, off = (self._apply(self._messages, enable_thinking=b) for b in (True, False))
            if on != off and self._prompt in (on, off):
                return self._prompt == on
        effort = _EFFORT.search(self._prompt.replace(self._system, ""))
        return not effort["off"] if effort else None

    @property
    def has_thinking(self) -> bool:
        """The template knows of thinking, which the model may or may not do."""
        return bool(self.formats or TAG.search(self.source))

    @property
    def suggests_thinking(self) -> bool:
        """The best guess where the prompt does not say. Too large a budget is the smaller harm."""
        if not self._prompt:
            return False
        # Qwen3's instruct models kept the template of its hybrid ones, less the switch. It still
        # puts the empty block that means "no thinking" before a plain answer.
        plain = self._answered({"content": ANSWER})
        if "<think>\n\n</think>" in plain and "enable_thinking" not in self.source:
            return False
        # Control tokens in the source are no sign: Command A plans tool calls between such tokens.
        tagged = any(not tag[0].startswith("<|") for tag in TAG.finditer(self.source))
        return bool(tagged or self.formats or TAG.search(self._prompt))

    @property
    def hides_its_format(self) -> bool:
        return bool(self._prompt and _SPEAKS_OF_THINKING.search(self.source)) and not (
            self.has_thinking or TAG.search(self._prompt)
        )

    @property
    def example(self) -> str | None:
        """A reply that thinks THOUGHT and answers ANSWER, as the template would have it."""
        if not self._turn:
            return None
        before, between, after = self._turn
        eos = getattr(self._tokenizer, "eos_token", None)
        after = after.partition(eos)[0] if eos else after
        return before.removeprefix(self._ending) + THOUGHT + between + ANSWER + after

    def _formats(self) -> Iterator[Format]:
        if own := _response_format(getattr(self._tokenizer, "response_template", None)):
            yield own
        if self._turn:
            before, between, _ = self._turn
            mark = _LAST_MARK.search(before)
            written = before.startswith(self._ending)
            opener = before.removeprefix(self._ending) if written else mark[0] if mark else ""
            yield Format.of(opener, between)
        for closer in _CUTS_HISTORY_AT.findall(self.source):
            yield Format.of(closer.replace("/", "", 1) if "/" in closer else "", closer)
        if block := _OPEN_BLOCK.search(self._ending):
            yield Format.of(block[0], f"{block[1]}/{block[2]}")

    @cached_property
    def _turn(self) -> tuple[str, str, str] | None:
        """What the template writes before a thought, between it and the answer, and after that."""
        if not (self._prompt and _SPEAKS_OF_THINKING.search(self.source)):
            return None
        turn = self._answered({"content": ANSWER, **dict.fromkeys(THOUGHT_KEYS, THOUGHT)})
        parts = re.fullmatch(f"(.*){THOUGHT}(.*){ANSWER}(.*)", turn, re.DOTALL)
        return (parts[1], parts[2], parts[3]) if parts else None

    def _answered(self, message: dict[str, str]) -> str:
        messages = [*self._messages, {"role": "assistant", **message}]
        rendered = self._apply(messages, add_generation_prompt=False, enable_thinking=True)
        return rendered.rpartition(QUESTION)[2]

    def _apply(self, messages: Messages, **options: bool) -> str:
        """Empty if the template refuses the conversation, or there is no tokenizer to apply it."""
        apply = getattr(self._tokenizer, "apply_chat_template", None)
        if not (self.source and apply):
            return ""
        options = {"tokenize": False, "add_generation_prompt": True} | options
        try:
            return str(apply(messages, **options))
        except (TemplateError, TypeError, ValueError):
            return ""

    def _ends_prompt(self, pattern: re.Pattern[str] | None) -> bool:
        found = pattern.finditer(self._ending + "\n") if pattern else ()
        return any(mark[0].strip() and mark.end() >= len(self._ending) for mark in found)


def _response_format(template: Mapping[str, Any] | None) -> Format | None:
    """The format in a `response_template` of transformers.

    Its marks are used, and not `parse_response`, which does not say whether the thinking ended.
    """
    fields = (template or {}).get("fields", {})
    thought = next((fields[key] for key in THOUGHT_KEYS if key in fields), None)
    if not thought:
        return None
    closer = _anchor(fields.get("content", {}), "open") or _anchor(thought, "close")
    # Known tags add nothing, and are no sign of thinking: TRL gives Qwen2.5 the template of Qwen3.
    if not closer or TAG.search(closer.pattern.replace("\\", "")):
        return None
    return Format(_anchor(thought, "open"), closer)


def _anchor(field: Mapping[str, Any], side: str) -> re.Pattern[str] | None:
    given = field.get(side) or []
    texts = [given] if isinstance(given, str) else given
    pattern = field.get(f"{side}_pattern") or "|".join(map(re.escape, texts))
    try:
        return re.compile(pattern, re.DOTALL) if pattern else None
    except re.error:  # transformers compiles with `regex`, which takes more than `re`
        return None
