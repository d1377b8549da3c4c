"""Runs of a few puzzles against a loopback server."""

from contextlib import ExitStack

import pytest

from lm_eval_tasks.harness.backends import faults
from tests.support.runs import grid_reply, puzzle_with_id, run
from tests.support.servers import Raw, model_server

TASK = "zebralogic_generated"
IDS = [f"zebra-s0-2x2-{index}" for index in range(20)]
LOGIC = {"sizes": ["2x2"], "count": len(IDS)}
FILTERED = Raw(400, {"error": {"message": "The prompt was filtered.", "param": "prompt"}})


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(faults, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(faults, "LONGEST_WAIT_SECONDS", 0.01)
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, "sk-from-the-environment")


@pytest.fixture
def serve(short_waits):
    """Start a server. Its `run` evaluates the model behind it."""

    def serve(script, name="local-chat-completions", **model_args):
        server = stack.enter_context(model_server(script))
        model_args = server.chat | {"num_concurrent": 4} | model_args
        if name.startswith("anthropic"):
            model_args["base_url"] = f"{server.url}/v1/messages"

        def evaluate(task=TASK, logic=None, **options):
            options = {"apply_chat_template": True, "model_args": model_args} | options
            return run(name, task, LOGIC | (logic or {}), **options)

        server.run = evaluate
        return server

    with ExitStack() as stack:
        yield serve


def text_of(payload):
    parts = [message["content"] for message in payload["messages"]]
    return "\n".join(part if isinstance(part, str) else part[0]["text"] for part in parts)


def id_of(payload):
    return next(name for name in IDS if puzzle_with_id(name)["puzzle"] in text_of(payload))


def right(payload):
    return grid_reply(puzzle_with_id(id_of(payload)))


def choice(message, finish="stop", **usage):
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}
