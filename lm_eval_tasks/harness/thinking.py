"""Find out whether a model thinks, and mark its replies so that they can be graded on their own."""

from dataclasses import dataclass

from lm_eval_tasks.conversation import Prompt
from lm_eval_tasks.harness.backend import Backend
from lm_eval_tasks.harness.chat import ChatFormat
from lm_eval_tasks.scorers.thinking import CLOSE, OPEN, TAG, last_tag

MIN_BUDGET = 32768


@dataclass(frozen=True)
class Thinking:
    on: bool = False
    prefilled: bool = False
    """Replies start inside the thinking, with no opening tag of their own."""
    marker: str | None = None
    """What ends the thinking, for a model that does not use a think tag."""
    switched_off: bool = False
    """The template ends the prompt with an empty think block."""

    @classmethod
    def detect(cls, setting: bool | str | None, chat: ChatFormat, backend: Backend) -> "Thinking":
        # A system instruction can switch the template's thinking, but its own tags say nothing.
        probe = ChatFormat(TAG.sub("", chat.system or ""), chat.template).render(Prompt("?", 1))
        visible = isinstance(probe, str)
        tag = last_tag(probe) if visible else None
        ends_prompt = tag is not None and not probe[tag.end() :].strip()
        opens = bool(ends_prompt and tag and not tag["closes"])
        closes = ends_prompt and not opens
        marker = backend.think_marker
        custom = marker if marker and not TAG.search(marker) else None

        on = bool(setting)
        if setting is None:
            off = closes or _switch(backend) is False
            templated = chat.template and (tag or TAG.search(backend.chat_template))
            declared = _switch(backend) or getattr(backend.model, "think_end_token", None)
            on = opens or (not off and bool(templated or declared))
        # Where the tags cannot tell, a `think_end_token` is the user's word that it must come.
        expected = bool(custom or (marker and not visible))
        return cls(on, on and (opens or expected or setting == "prefilled"), custom, closes)

    def raise_budget(self, budget: int) -> int:
        return max(MIN_BUDGET, 2 * budget) if self.on else budget

    def mark(self, reply: str) -> str:
        """The reply, with the tags that a scorer needs to tell its thinking from its answer."""
        if self.marker and self.marker in reply:
            thought, _, answer = reply.rpartition(self.marker)
            return f"{OPEN}{thought}{CLOSE}{answer}"
        if self.prefilled and reply and last_tag(reply) is None:
            return OPEN + reply
        return reply


def _switch(backend: Backend) -> bool | None:
    arguments = getattr(backend.model, "chat_template_args", None) or {}
    switch: bool | None = arguments.get(
        "enable_thinking", getattr(backend.model, "enable_thinking", None)
    )
    return switch
