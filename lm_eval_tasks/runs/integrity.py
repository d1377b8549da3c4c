"""Whether a line of a samples file was changed, which tells a damaged file from a bug of ours."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from lm_eval_tasks.scorers.replies import Finish


class _Turn(BaseModel):
    model_config = ConfigDict(strict=True)

    step: str = ""
    prompt: str | None = None
    reply: str | None = None
    tokens: int | None = None
    finish: Finish = "unknown"
    answer: str | None = None


class _Transcript(BaseModel):
    model_config = ConfigDict(strict=True)

    turns: list[_Turn] = []
    samples: list[str] = []


def is_edited(line: Mapping[str, Any]) -> bool:
    """The harness logs a hash of the problem, and the response twice."""
    response = line["resps"][0][0]
    return (
        line.get("doc_hash") not in _hashes(line["doc"])
        or line.get("filtered_resps") != [response]
        or (response.startswith('{"format": ') and not _is_whole(response))
    )


def _hashes(problem: Mapping[str, Any]) -> list[str]:
    """The hash was taken before grading added its notes, so it is of the first keys only."""
    items = list(problem.items())
    starts = (dict(items[:count]) for count in range(len(items), 0, -1))
    texts = (json.dumps(start, indent=2, ensure_ascii=False) for start in starts)
    return [sha256(text.encode(errors="replace")).hexdigest() for text in texts]


def _is_whole(transcript: str) -> bool:
    try:
        content = _Transcript.model_validate_json(transcript)
    except ValidationError:
        return False
    if content.samples:
        return len(content.turns) in (0, len(content.samples))
    return all(turn.reply is not None for turn in content.turns)
