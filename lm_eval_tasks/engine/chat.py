"""Turn a method's prompt into what the back end takes, with or without a chat template."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lm_eval_tasks.conversation import Prompt
from lm_eval_tasks.errors import LogicError

Rendered = Any
"""A string, or for chat APIs the harness's JsonChatStr."""


@dataclass(frozen=True)
class ChatFormat:
    system: str | None = None
    template: Callable[..., Rendered] | None = None
    examples_as_turns: bool = False

    def render(self, prompt: Prompt) -> Rendered:
        text, earlier = prompt.text, prompt.history
        if self.template and self.examples_as_turns:
            earlier = prompt.examples + earlier
        else:
            text = (
                "".join(f"{question} {answer}\n\n" for question, answer in prompt.examples) + text
            )
        messages = [("system", self.system)] if self.system else []
        for said, answered in earlier:
            messages += [("user", said), ("assistant", answered)]
        messages.append(("user", text))
        if not self.template:
            return "\n\n".join(content for _, content in messages)
        rendered = self.template([{"role": role, "content": content} for role, content in messages])
        if isinstance(rendered, list):
            raise LogicError(
                "the harness cannot apply a chat template with a remote tokenizer: add "
                "tokenizer_backend=huggingface to --model_args, or use local-chat-completions"
            )
        return rendered
