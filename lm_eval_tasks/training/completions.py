"""Turn a trainer's completion into the reply that an evaluation would have logged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from lm_eval_tasks.engine.thinking import Thinking
from lm_eval_tasks.engine.thinking.templates import THOUGHT_KEYS
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.replies import Finish, Reply
from lm_eval_tasks.scorers.thinking import last_tag, opens_thinking

Message = Mapping[str, Any]
Chat = str | Message | Sequence[Message]
"""A prompt or a completion, plain or conversational."""


class Reader:
    """Reads one batch. `trainer` is TRL's, if it is known."""

    def __init__(self, trainer: Any = None, *, prefilled: bool = False) -> None:
        self._trainer, self._prefilled = trainer, prefilled
        self._processor: Any = getattr(trainer, "processing_class", None)
        self._tokenizer: Any = getattr(self._processor, "tokenizer", self._processor)
        self._detected: dict[tuple[bool, str | None], Thinking] = {}

    def reply(
        self, completion: Chat, prompt: Chat | None = None, ids: Sequence[int] | None = None
    ) -> Reply:
        turns = _messages(completion)
        last = next((turn for turn in reversed(turns) if _is_the_models(turn)), {})
        thinking = self._thinking(prompt)
        # After a tool call the ids hold the tool's output too.
        ids = [] if ids is None or self._tokenizer is None or len(turns) > 1 else list(ids)
        finish = self._finish(ids)
        if ids and self._may_have_lost_marks(ids[:-1] if finish == "stop" else ids):
            text, reasoning = thinking.decode(ids), None
        else:
            text = _text(last)
            thoughts = [last[key] for key in THOUGHT_KEYS if isinstance(last.get(key), str)]
            reasoning = "".join(thoughts)
            if thoughts:  # a parser has taken the thinking out, even if it was empty
                thinking = replace(thinking, prefilled=False)
        return thinking.mark(Reply(text, finish=finish), reasoning, marker_shows=True)

    def _finish(self, ids: list[int]) -> Finish:
        if not (ids and (ends := getattr(self._trainer, "eos_token_ids", None))):
            return "unknown"
        return "stop" if ids[-1] in (*ends, self._tokenizer.pad_token_id) else "length"

    def _may_have_lost_marks(self, ids: list[int]) -> bool:
        """TRL drops special tokens, and a response parser drops the marks that it knows.

        Decoding again takes several times as long as grading, so it is done only then.
        """
        return self._parses or not self._special_ids.isdisjoint(ids)

    @cached_property
    def _parses(self) -> bool:
        parsers = ("response_template", "response_schema")
        return any(getattr(self._tokenizer, name, None) for name in parsers)

    @cached_property
    def _special_ids(self) -> set[int]:
        added = getattr(self._tokenizer, "added_tokens_decoder", {})
        return {*self._tokenizer.all_special_ids, *(at for at in added if added[at].special)}

    def _thinking(self, prompt: Chat | None) -> Thinking:
        turns = _messages(prompt or "")
        system = _text(turns[0]) if turns[0].get("role") == "system" else None
        key = (not isinstance(prompt, str), system)
        if key not in self._detected:
            self._detected[key] = self._detect(*key)
        if self._prefilled or (_is_the_models(turns[-1]) and opens_thinking(_text(turns[-1]))):
            return replace(self._detected[key], on=True, prefilled=True)
        return self._detected[key]

    def _detect(self, templated: bool, system: str | None) -> Thinking:
        if self._tokenizer is None:
            return Thinking()
        arguments = getattr(self._trainer, "chat_template_kwargs", {})
        render = partial(
            self._processor.apply_chat_template,
            **{**arguments, "tokenize": False, "add_generation_prompt": True},
        )
        return Thinking.detect(
            None,
            render=render if templated else None,
            system=system,
            tokenizer=self._tokenizer,
            switch=arguments.get("enable_thinking"),
            end_marker=None,
        )


def closes_unopened_thinking(text: str) -> bool:
    """The sign of a chat template that opens the thinking itself."""
    tag = last_tag(text)
    return bool(tag and tag["closes"] and not last_tag(text[: tag.start()]))


def _messages(chat: Chat) -> Sequence[Message]:
    if isinstance(chat, str):
        return [{"content": chat}]
    turns = [chat] if isinstance(chat, Mapping) else chat
    if not (isinstance(turns, Sequence) and all(isinstance(turn, Mapping) for turn in turns)):
        raise LogicError(f"a prompt or completion is text or a list of messages, not {chat!r:.60}")
    return turns


def _is_the_models(message: Message) -> bool:
    return bool(message.get("role", "assistant") == "assistant")


def _text(message: Message) -> str:
    """For a multimodal model the content is a list of parts."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content)
