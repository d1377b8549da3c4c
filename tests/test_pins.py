"""Prompts and targets are pinned. A change to a digest must come with a new `metadata.version`."""

import hashlib
import json
import sys
from pathlib import Path

import pytest
from lm_eval.tasks import TaskManager

from tests.support.conversations import prompts_asked

PINS = json.loads(Path(__file__).with_name("pins.json").read_text())
MANAGER = TaskManager(include_defaults=False)
REPLIES = ["f(1", "f(2", '{"solution": {}}']


def prompts(task, problem):
    """Every prompt of a conversation with a model that never gets anything right."""
    asked = prompts_asked(task.method, problem, REPLIES)
    return [[p.text, p.examples, p.history, p.budget, p.stop] for p in asked]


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
    if not any(word in name for word in ("generated", "mathgap", "fallacies")):
        request.getfixturevalue("data")
    assert pin(name) == PINS[name]


if __name__ == "__main__":  # python -m tests.test_pins [TASK ...] pins these, and all new tasks
    pins = {
        name: PINS[name] if name in PINS and name not in sys.argv else pin(name)
        for name in MANAGER.all_subtasks
    }
    Path(__file__).with_name("pins.json").write_text(json.dumps(pins, indent=2) + "\n")
