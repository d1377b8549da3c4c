"""The conversations of a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from lm_eval_tasks.conversation import Conversation, Request
from lm_eval_tasks.engine.backend import Call
from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.scorers.replies import Ending


class Response(str):
    """What a conversation logs. The harness hands it back for grading, and its endings with it."""

    endings: Sequence[Ending] = ()

    def __str__(self) -> str:
        """The harness calls `str` twice on each as it saves them, which would make two copies."""
        return self


@dataclass(eq=False)
class Job:
    """One problem's conversation, and the request on which it waits."""

    problem_id: str
    conversation: Conversation[str]
    request: Request | None
    turn: int = 0
    first_call: Call | None = None
    changes: Mapping[str, str | None] = field(default_factory=dict)
    """What the server made of the first call's parameters."""
    endings: list[Ending] = field(default_factory=list)
    response: Response = field(default_factory=Response)
    lost: float = 0.0
    """1 if any of its requests was refused; less, if only some samples were."""

    @property
    def refused(self) -> bool:
        return bool(self.endings) and all(end["finish"] == "refused" for end in self.endings)

    def answer(self, result: Any) -> None:
        try:
            self.request = self.conversation.send(result)
        except StopIteration as end:
            self.request, self.response = None, Response(end.value)
            self.response.endings = self.endings


@dataclass(eq=False)
class Workload:
    """One task's part of a run."""

    decoding: Decoding
    stages: Iterator[Sequence[Job]]
    """The next is taken when all jobs of the last have ended. Most tasks have one."""
    size: int
    """The jobs in all stages."""
    unfinished: int = 0
    refused: float = 0.0
    """The sum of what its jobs have `lost`."""
    warned_of_truncation: bool = False


class Race(Protocol):
    """An order for a run's jobs, with looks at the results after which the run may stop."""

    stages: Sequence[Sequence[Job]]
    """The jobs that each stage adds."""
    overlaps: bool
    """Whether a stage's jobs may start before the look at the stage before."""

    def goes_on(self, stage: int) -> bool:
        """Called once all jobs up to that stage have ended, on every rank."""
