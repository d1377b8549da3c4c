import logging
from pathlib import Path

from lm_eval.tasks import TaskManager
from lm_eval.tasks._index import TaskIndex

from lm_eval_tasks.tasks import TASKS


def test_our_folder_is_added_once(caplog):
    with caplog.at_level(logging.WARNING):
        managers = [TaskManager(include_defaults=False, include_path=p) for p in (None, TASKS)]
    assert [manager.include_path for manager in managers] == [None, TASKS]
    assert all("zebralogic" in manager.all_tasks for manager in managers)
    assert not caplog.records


def test_metadata_overrides_a_task_file_key_by_key(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        f"include: {TASKS}/zebralogic/zebralogic_generated.yaml\n"
        "task: mine\n"
        "metadata: {logic: {sizes: [2x3], count: 3, seed: 1}}\n"
    )
    metadata = {"logic": {"seed": 7}}
    manager = TaskManager(include_defaults=False, include_path=tmp_path, metadata=metadata)
    problems = manager.load("mine")["tasks"]["mine"].eval_docs
    assert [problem["id"] for problem in problems] == [f"zebra-s7-2x3-{at}" for at in range(3)]
    assert manager.metadata == metadata == {"logic": {"seed": 7}}


def test_our_folder_is_added_once_when_the_harness_adds_it_too(caplog, monkeypatch):
    build = TaskIndex.build
    monkeypatch.setattr(TaskIndex, "build", lambda _, paths: build([Path(TASKS), *paths]))
    with caplog.at_level(logging.WARNING):
        assert "zebralogic" in TaskManager(include_defaults=False).all_tasks
    assert not caplog.records
