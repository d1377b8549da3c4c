"""A response with more than one reply is logged as a JSON string."""

import json
from typing import Any

from lm_eval_tasks.errors import LogicError

FORMAT = 1


def write_transcript(**content: object) -> str:
    return json.dumps({"format": FORMAT, **content}, ensure_ascii=False)


def read_transcript(response: str) -> dict[str, Any]:
    try:
        transcript = json.loads(response)
    except (json.JSONDecodeError, RecursionError):
        transcript = None
    if not isinstance(transcript, dict) or transcript.get("format") != FORMAT:
        raise LogicError(f"the response is not a transcript of format {FORMAT}: {response[:60]!r}")
    return transcript
