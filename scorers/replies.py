"""A model's reply, with how it ended."""

from typing import Literal

from typing_extensions import NotRequired, TypedDict  # pydantic takes no other before Python 3.12

Finish = Literal["stop", "length", "refused", "unknown"]


class Ending(TypedDict):
    """How a reply ended, as it is logged."""

    tokens: int | None
    finish: Finish
    input_tokens: NotRequired[int]


class Reply(str):
    """It is its text, so a scorer or a method that expects a string takes it as it is."""

    tokens: int | None
    """Thinking included. None if the back end does not say."""
    finish: Finish

    def __new__(cls, text: str, tokens: int | None = None, finish: Finish = "unknown") -> "Reply":
        reply = super().__new__(cls, text)
        reply.tokens, reply.finish = tokens, finish
        return reply

    @classmethod
    def of(cls, text: str, cut_off: bool | None = None) -> "Reply":
        """`cut_off` is for callers who hold a bare string, and know how it ended."""
        reply = text if isinstance(text, Reply) else cls(text)
        if cut_off is None:
            return reply
        return cls(text, reply.tokens, "length" if cut_off else "stop")

    @property
    def text(self) -> str:
        return str(self)

    @property
    def cut_off(self) -> bool | None:
        """Whether it hit its token budget; None if that is not known."""
        return {"stop": False, "length": True}.get(self.finish)
