"""What the driver needs of a back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lm_eval_tasks.engine.chat import ChatFormat, Rendered
from lm_eval_tasks.engine.thinking import Thinking
from lm_eval_tasks.scorers.replies import Finish, Reply

Seeding = Literal["sample", "problem", "process"]


@dataclass(frozen=True, eq=False, slots=True)
class Call:
    """One reply to generate."""

    task: str
    problem_id: str
    turn: int
    sample: int
    prompt: Rendered
    kwargs: dict[str, Any]
    seed: int | None = None
    """Set when the reply is sampled."""
    thinking: Thinking = field(default_factory=Thinking)
    typed: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the user gave. They are sent as they are, or the run stops."""
    greedy: bool = False
    """Whether a larger budget would only lengthen the reply."""
    usual_budget: int | None = None
    """The task's own."""
    shared_seed: int | None = None
    """The seed that it would have if problems shared theirs."""
    input_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    """A reply as the journal holds it, with what else the back end said of the call."""

    text: str
    tokens: int | None = None
    finish: Finish = "unknown"
    reasoning: str | None = None
    """Thinking that the server returned apart from the text."""
    changes: Mapping[str, str | None] = field(default_factory=dict)
    """Parameters that the server refused: the name that it took instead, or None."""
    prompt_cut: bool = False
    """The server counted too few tokens to have read the whole prompt."""
    refusal: str | None = None
    """The server's own words, if the finish is `refused`."""
    input_tokens: int | None = None

    @property
    def reply(self) -> Reply:
        return Reply(self.text, self.tokens, self.finish)

    @property
    def is_void(self) -> bool:
        """An empty reply is a server's hiccup, unless the model is seen to have worked."""
        worked = bool(self.tokens) or (self.finish == "length" and self.tokens is None)
        return self.finish != "refused" and not (worked or self.text.strip() or self.reasoning)

    @property
    def worth_keeping(self) -> bool:
        return self.finish != "refused" and not self.is_void

    def exceeds(self, budget: int) -> bool:
        """By more than the few tokens by which servers' counts differ."""
        return (self.tokens or 0) > 1.02 * budget + 8


Receive = Callable[[Sequence[tuple[Call, Completion]]], None]


class Backend(ABC):
    streams = False
    """Whether calls can be added while others run. If not, `collect` answers all that are open."""
    pays = False
    """Whether a reply costs money once it has been asked for."""
    capacity: int
    """How many calls may be open at once."""
    context: int | None = None
    """The length to which a prompt and its reply would be cut."""
    context_setting = "max_length"
    seed = 0
    seed_key: str | None = None
    """The generation setting that takes a seed, if there is one."""
    seeds_by: Seeding = "problem"
    """What gets a seed of its own. A process's seed already follows the harness's --seed."""
    supported_kwargs: tuple[str, ...] | None = None
    """The generation settings that have an effect, if not all do."""
    default_stop: tuple[str, ...] = ()
    """What to send where there is no stop string."""
    think_marker: str | None = None
    """The user's `think_end_token`, as text."""

    @abstractmethod
    def submit(self, calls: Sequence[Call]) -> None: ...

    @abstractmethod
    def collect(self, receive: Receive, timeout: float) -> None:
        """Hand over replies as they finish. One that streams returns within about `timeout`."""

    def drain(self, receive: Receive) -> None:  # noqa: B027
        """Before a run stops on an error, hand over the replies that are already paid for."""

    def close(self) -> None:  # noqa: B027
        """Give up the calls that are still open."""

    @abstractmethod
    def loglikelihoods(self, pairs: Sequence[tuple[Call, str]]) -> list[float]: ...

    @abstractmethod
    def count_tokens(self, prompt: Rendered) -> int:
        """Asked only if there is a `context`."""

    @abstractmethod
    def thinking(self, setting: bool | str | None, chat: ChatFormat) -> Thinking: ...

    def longest_reply(self, prompt: Rendered) -> int | None:
        """The tokens that the context leaves, if it is known."""
        return None if self.context is None else self.context - self.count_tokens(prompt)

    def input_tokens(self, prompt: Rendered) -> int | None:
        """If they can be counted before it is sent."""
        return None if self.context is None else self.count_tokens(prompt)

    def is_greedy(self, kwargs: dict[str, Any]) -> bool:
        """Beam search is not: its best reply depends on the budget."""
        beams = self.in_effect(dict(kwargs)).get("num_beams") or 1
        return not kwargs["do_sample"] and beams == 1

    def translate(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """The user's generation settings as this back end takes them."""
        return kwargs

    def in_effect(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """The settings with what the back end adds to them or puts in their place."""
        return kwargs

    def max_over_ranks(self, count: int) -> int:
        """The largest of all ranks' counts."""
        return count

    def gather(self, item: Any) -> list[Any]:
        """Every rank's item on the first rank; nothing on the others."""
        return [item]
