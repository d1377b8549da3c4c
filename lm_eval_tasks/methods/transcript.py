"""A response of more than one reply is logged as a transcript, a JSON string."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.replies import Reply

FORMAT = 2
SAMPLE = "sample"
"""The step of turns that are alternative replies to one prompt."""
_TURN_KEYS = ("step", "prompt", "reply", "tokens", "finish")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]+")


@dataclass(frozen=True)
class Turn:
    step: str
    prompt: str | None
    """None if the reply is not the model's, as with a random guess."""
    reply: Reply
    notes: dict[str, Any] = field(default_factory=dict)
    """What the method made of the reply."""

    @property
    def graded_text(self) -> str:
        """What the benchmark grades: the note `answer` if there is one, as for a program."""
        return (self.notes["answer"] or "") if "answer" in self.notes else self.reply


@dataclass(frozen=True)
class Transcript:
    turns: Sequence[Turn]
    final: int | None = None
    """The index of the turn whose answer counts, if one does."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """What belongs to no turn."""

    @classmethod
    def read(cls, response: str) -> "Transcript":
        """From either format. Format 1 has no `final`, and keys of its writer's choice."""
        content = read_transcript(response)
        del content["format"]
        turns, final = content.pop("turns", []), content.pop("final", None)
        if "samples" in content:
            prompt, samples = content.pop("prompt", ""), content.pop("samples")
            turns = [
                {"step": SAMPLE, **turn, "prompt": prompt, "reply": sample}
                for turn, sample in zip(turns or [{}] * len(samples), samples, strict=True)
            ]
        if not all(isinstance(turn, dict) and "reply" in turn for turn in turns):
            return cls([], final, {**content, "turns": turns})
        return cls([_turn(turn, at) for at, turn in enumerate(turns)], final, content)

    def write(self) -> str:
        turns = [
            {"step": turn.step, "prompt": turn.prompt, "reply": turn.reply}
            | {"tokens": turn.reply.tokens, "finish": turn.reply.finish, **turn.notes}
            for turn in self.turns
        ]
        content = {"format": FORMAT, "final": self.final, "turns": turns, **self.notes}
        if turns and all(turn["step"] == SAMPLE for turn in turns):  # their prompt stands once
            content["prompt"], *_ = (turn.pop("prompt") for turn in turns)
            content["samples"] = [turn.pop("reply") for turn in turns]
        return _narrowest_json(content)

    @property
    def final_text(self) -> str:
        return "" if self.final is None else self.turns[self.final].graded_text


def write_transcript(**content: object) -> str:
    """A transcript of format 1, with keys of the caller's choice."""
    return _narrowest_json({"format": 1, **content})


def read_transcript(response: str) -> dict[str, Any]:
    """The JSON object of a transcript of either format."""
    try:
        content = json.loads(response)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") not in (1, FORMAT):
        raise LogicError(
            f"the response is not a transcript of format 1 or {FORMAT}: {response[:60]!r}"
        )
    return content


def _turn(content: Mapping[str, Any], at: int) -> Turn:
    if not isinstance(content["reply"], str):
        raise LogicError(f"reply {at + 1} of the transcript is not text")
    reply = Reply(content["reply"], content.get("tokens"), content.get("finish", "unknown"))
    notes = {key: value for key, value in content.items() if key not in _TURN_KEYS}
    return Turn(
        content.get("step", "verify" if at else "answer"), content.get("prompt"), reply, notes
    )


def _narrowest_json(content: object) -> str:
    """With as much escaped as saves memory: one emoji makes every character take four bytes."""
    plain = json.dumps(content, ensure_ascii=False)
    if plain.isascii():
        return plain
    narrow = _ASTRAL.sub(lambda wide: json.dumps(wide[0])[1:-1], plain)
    return min(plain, narrow, json.dumps(content), key=sys.getsizeof)
