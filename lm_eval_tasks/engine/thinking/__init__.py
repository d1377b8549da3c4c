"""Find out whether a model thinks, and mark its replies so that they can be graded on their own."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lm_eval_tasks.engine.thinking.templates import ANSWER, Messages, Template, is_known_closer
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import (
    CLOSE,
    OPEN,
    all_tags,
    answer_span,
    answer_text,
    is_unfinished,
    last_tag,
)

MIN_BUDGET = 32768


@dataclass(frozen=True)
class Thinking:
    on: bool = False
    prefilled: bool = False
    """Replies start inside the thinking, with no opening tag of their own."""
    may_think: bool = False
    """The task's stop strings could fire inside thinking, and are not sent."""
    openers: tuple[re.Pattern[str], ...] = ()
    closers: tuple[re.Pattern[str], ...] = ()
    """This model's own marks, from its templates and from `think_end_token`."""
    expects_marker: bool = False
    """No tag can tell whether a reply thinks, so `think_end_token` is the user's word on it."""
    starts_unseen: bool = False
    """A reply can be thinking with no sign of it: the opener is unknown, or servers drop it."""
    switched_off: bool = False
    """Thinking was asked for, but the prompt tells the model not to."""
    unreadable: bool = False
    tokenizer: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def detect(
        cls,
        setting: bool | str | None,
        *,
        render: Callable[[Messages], object] | None,
        system: str | None,
        tokenizer: Any | None,
        switch: bool | None,
        end_marker: str | None,
    ) -> "Thinking":
        """`render` applies the chat template, and `switch` is the user's `enable_thinking`."""
        template = Template(render, system, tokenizer)
        state = template.state
        signs = (setting, state, switch, bool(end_marker) or template.suggests_thinking)
        on = bool(next(sign for sign in signs if sign is not None))
        closers = [known.closer for known in template.formats if known.closer]
        own_marker = bool(end_marker) and not is_known_closer(end_marker or "")
        if end_marker and own_marker:
            closers.append(re.compile(re.escape(end_marker)))
        thinking = cls(
            on=on,
            prefilled=on and (template.opens or setting == "prefilled"),
            may_think=on or template.has_thinking,
            openers=tuple(known.opener for known in template.formats if known.opener),
            closers=tuple(closers),
            expects_marker=on and bool(own_marker or (end_marker and template.hidden)),
            switched_off=bool(setting or (switch and setting is None)) and state is False,
            tokenizer=tokenizer,
        )
        if not on:
            return thinking
        added = getattr(tokenizer, "added_tokens_decoder", {}).values()
        droppable = any(token.special and thinking._marks(token.content) for token in added)
        return replace(
            thinking,
            starts_unseen=droppable or bool(closers and not thinking._opens_visibly()),
            unreadable=not end_marker and not thinking._can_read(template),
        )

    def raise_budget(self, budget: int) -> int:
        return max(MIN_BUDGET, 2 * budget) if self.on else budget

    def warnings(self) -> Iterator[str]:
        if self.switched_off:
            yield (
                "thinking is set, but the chat template has switched the model's thinking off. "
                "Give enable_thinking=True with think_end_token in --model_args, or the template's "
                "own switch, such as reasoning_effort, in chat_template_args."
            )
        if self.unreadable:
            yield (
                "The chat template's thinking format is not understood, so thinking or its marks "
                "may be graded as part of the answer. Check the logged replies, and give the text "
                "that ends the thinking as think_end_token in --model_args."
            )

    def decode(self, token_ids: list[int]) -> str:
        """Decode without special tokens, unless that would hide where the thinking ends."""
        decode = self.tokenizer.decode
        array = np.array(token_ids, dtype=int)  # in a list, transformers checks each id's type
        plain: str = decode(array, skip_special_tokens=True)
        ids, padding = list(token_ids), (self.tokenizer.eos_token_id, self.tokenizer.pad_token_id)
        while ids and ids[-1] in padding:
            ids.pop()
        whole: str = decode(array[: len(ids)], skip_special_tokens=False)
        if self._marks(whole) == self._marks(plain) or (
            not self.on and answer_text(whole) == plain
        ):
            return plain
        if not self.shows_marker(whole):
            return whole
        skipped = self._own_end(whole) or 0
        start, end = (skipped + at for at in answer_span(whole[skipped:]))
        answer = whole[start:end]
        if answer in plain:  # so it holds no special token
            return whole
        for token in sorted(set(ids)):
            if not decode([token], skip_special_tokens=True):
                answer = answer.replace(decode([token], skip_special_tokens=False), "")
        return whole[:start] + answer + whole[end:]

    def shows_marker(self, text: str) -> bool:
        """Whether the reply ends its thinking, with `think_end_token` or with any closing tag."""
        tag = last_tag(text)
        return bool(tag and tag["closes"]) or self._own_end(text) is not None

    def in_doubt(self, reply: Reply, reasoning: str | None = None) -> bool:
        """Whether `mark` depends on `marker_shows`."""
        if not self.expects_marker or reply.cut_off is not None:
            return False
        return self._marked(reply, reasoning, True) != self._marked(reply, reasoning, False)

    def mark(self, reply: Reply, reasoning: str | None = None, *, marker_shows: bool) -> Reply:
        """The reply, with the tags that a scorer needs to tell its thinking from its answer.

        `reasoning` is thinking that the server returned apart. `marker_shows` says whether any
        reply of the run ends its thinking.
        """
        return Reply(self._marked(reply, reasoning, marker_shows), reply.tokens, reply.finish)

    def _marked(self, reply: Reply, reasoning: str | None, marker_shows: bool) -> str:
        text = reply.text
        if (end := self._own_end(text)) is not None:
            return _finished((reasoning or "") + text[:end], text[end:])
        if reasoning:
            if text.strip() or reply.cut_off is False:
                return _finished(reasoning, text)
            return _unfinished(reasoning + text)
        if not text or last_tag(text):
            return text
        if reply.cut_off is None:
            presumed = self.expects_marker and marker_shows
        else:
            presumed = reply.cut_off and (self.expects_marker or self.starts_unseen)
        return OPEN + text if presumed or self.prefilled or self._opened(text) else text

    def _own_end(self, text: str) -> int | None:
        """Where this model's own marks end the thinking, if that is later than the tags do."""
        if not self.closers:
            return None
        tag = last_tag(text)
        # Inkling's <|end_message|> ends the thinking, and the answer too.
        stop = answer_span(text)[1] if tag and tag["closes"] else len(text)
        ends = (
            found.end() for c in self.closers for found in c.finditer(text, 0, stop) if found[0]
        )
        end = max(ends, default=0)
        return end if end > (tag.end() if tag else 0) else None

    def _opened(self, text: str) -> bool:
        found = (opener.match(start) for opener in self.openers for start in (text, text.lstrip()))
        return any(mark and mark[0].strip() for mark in found)

    def _opens_visibly(self) -> bool:
        """A response template's opener may be a mere look-ahead for the closer."""
        return any("(?=" not in opener.pattern for opener in self.openers)

    def _marks(self, text: str) -> list[str]:
        searches = (all_tags(text), *(closer.finditer(text) for closer in self.closers))
        marks = [found[0] for search in searches for found in search if found[0]]
        return [*marks, OPEN] if self._opened(text) else marks

    def _can_read(self, template: Template) -> bool:
        if template.example is None:
            return not template.hides_its_format
        reply = self.mark(Reply(template.example, finish="stop"), marker_shows=True)
        return answer_text(reply).strip() == ANSWER


def _finished(thought: str, answer: str) -> str:
    head = OPEN + thought + CLOSE
    tag = last_tag(head + answer)
    if tag and tag.end() >= len(head):
        return head + answer
    return f"{OPEN}{thought}\n{CLOSE}\n{answer}"  # on its own line, it is not taken for a mention


def _unfinished(thought: str) -> str:
    reply = OPEN + thought
    return reply if is_unfinished(reply) else f"{reply}\n{OPEN}"
