"""Prompts and targets are pinned. A change to a digest must come with a new `metadata.version`."""

import hashlib
import json
import sys
from pathlib import Path

import pytest
from lm_eval.tasks import TaskManager

from lm_eval_tasks.conversation import Loglikelihoods, Solve
from lm_eval_tasks.scorers.programs import score_program

PINS = json.loads(Path(__file__).with_name("pins.json").read_text())
MANAGER = TaskManager(include_defaults=False)
REPLIES = ["f(1", "f(2", '{"solution": {}}']


def prompts(task, problem):
    """Every prompt of a conversation with a model that never gets anything right."""
    conversation = task.method.start(problem)
    result, asked = None, []
    while True:
        try:
            request = conversation.send(result)
        except StopIteration:
            return asked
        if isinstance(request, Solve):
            result = score_program(request.program, request.problem, request.language)
            continue
        prompt = request.prompt
        asked.append([prompt.text, prompt.examples, prompt.history, prompt.budget, prompt.stop])
        reply = REPLIES[(len(asked) - 1) % 3]
        result = (
            [0.0] * len(request.continuations) if isinstance(request, Loglikelihoods) else [reply]
        )


def pin(name):
    task = MANAGER.load(name)["tasks"][name]
    plain = task.config.metadata["recipe"]["method"] == "single_turn" and not task.benchmark.shots
    problems = task.eval_docs[: None if plain else 10]
    content = [[prompts(task, problem), task.doc_to_target(problem)] for problem in problems]
    return (
        f"version {task.VERSION}: {hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]}"
    )


def test_every_task_is_pinned():
    assert sorted(PINS) == MANAGER.all_subtasks


@pytest.mark.parametrize("name", PINS)
def test_prompts_and_targets_are_as_pinned(name, request):
    if "generated" not in name and "mathgap" not in name:
        request.getfixturevalue("data")
    assert pin(name) == PINS[name]


if __name__ == "__main__":  # python -m tests.test_pins [TASK ...] pins these, and all new tasks
    pins = {
        name: PINS[name] if name in PINS and name not in sys.argv else pin(name)
        for name in MANAGER.all_subtasks
    }
    Path(__file__).with_name("pins.json").write_text(json.dumps(pins, indent=2) + "\n")
