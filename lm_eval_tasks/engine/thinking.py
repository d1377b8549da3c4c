"""Find out whether a model thinks, and mark its replies so that they can be graded on their own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lm_eval_tasks.scorers.thinking import CLOSE, OPEN, TAG, last_tag, opens_thinking

MIN_BUDGET = 32768


@dataclass(frozen=True)
class Thinking:
    on: bool = False
    prefilled: bool = False
    """Replies start inside the thinking, with no opening tag of their own."""
    may_think: bool = False
    """The task's stop strings could fire inside thinking, and are not sent."""
    marker: str | None = None
    """The user's `think_end_token`."""
    switched_off: bool = False
    """The template ends the prompt with an empty think block."""
    tokenizer: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def detect(
        cls,
        setting: bool | str | None,
        *,
        render: Callable[[list[dict[str, str]]], object] | None,
        system: str | None,
        tokenizer: Any | None,
        switch: bool | None,
        end_marker: str | None,
    ) -> "Thinking":
        # A system instruction can switch the template's thinking, but its own tags say nothing.
        messages = [{"role": "system", "content": TAG.sub("", system)}] if system else []
        rendered = render([*messages, {"role": "user", "content": "?"}]) if render else ""
        probe = rendered if isinstance(rendered, str) else ""
        tag = last_tag(probe)
        opens = opens_thinking(probe)
        closes = bool(tag and not opens and not probe[tag.end() :].strip())
        tagged = bool(TAG.search(str(getattr(tokenizer, "chat_template", None) or "")))
        on = bool(setting)
        if setting is None:
            off = closes or switch is False
            on = opens or (not off and bool((render and (tag or tagged)) or switch or end_marker))
        prefilled = on and (opens or setting == "prefilled")
        return cls(on, prefilled, on or tagged, end_marker, closes, tokenizer)

    def raise_budget(self, budget: int) -> int:
        return max(MIN_BUDGET, 2 * budget) if self.on else budget

    def warnings(self) -> Iterator[str]:
        if self.on and self.switched_off:
            yield (
                "thinking is set, but the chat template has switched the model's thinking off. "
                "Give enable_thinking=True with think_end_token in --model_args."
            )

    def decode(self, token_ids: list[int]) -> str:
        return str(self.tokenizer.decode(token_ids, skip_special_tokens=True))

    def shows_marker(self, text: str) -> bool:
        tag = last_tag(text)
        return bool((self.marker and self.marker in text) or (tag and tag["closes"]))

    def in_doubt(self, text: str, *, cut_off: bool | None, reasoning: str | None) -> bool:
        waits = self.on and self.marker and not self.prefilled and cut_off is None
        return bool(waits and text and not reasoning and not self.shows_marker(text))

    def mark(
        self, text: str, *, cut_off: bool | None, reasoning: str | None, marker_shows: bool
    ) -> str:
        """The reply, with the tags that a scorer needs to tell its thinking from its answer."""
        if reasoning:
            return OPEN + reasoning + ("" if cut_off and not text.strip() else CLOSE + text)
        if self.marker and not TAG.search(self.marker) and self.marker in text:
            thought, _, answer = text.rpartition(self.marker)
            return f"{OPEN}{thought}{CLOSE}{answer}"
        expected = self.on and self.marker and (marker_shows if cut_off is None else cut_off)
        if (self.prefilled or expected) and text and last_tag(text) is None:
            return OPEN + text
        return text
