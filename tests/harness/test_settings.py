"""Settings do what was typed, wherever it was typed."""

from pathlib import Path

import pytest
import yaml
from lm_eval import simple_evaluate
from lm_eval._cli.utils import key_val_to_dict
from lm_eval.tasks import TaskManager

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.tasks import TASKS
from tests.support.runs import FEW, Scripted, right, run

TASK = "zebralogic_generated"
OWN = {"sizes": ["3x3"], "count": 3, "seed": 5}


@pytest.fixture
def ids(tmp_path):
    """The ids that each task is run on, given the task files and --metadata."""

    def ids(tasks, metadata, *files):
        for at, content in enumerate(files):
            (tmp_path / f"{at}.yaml").write_text(yaml.safe_dump(content))
        metadata = key_val_to_dict(metadata) if isinstance(metadata, str) else metadata
        manager = TaskManager(include_defaults=False, include_path=tmp_path, metadata=metadata)
        output = simple_evaluate(Scripted(lambda _: ""), tasks=tasks, task_manager=manager)
        found = {name: [s["doc"]["id"] for s in log] for name, log in output["samples"].items()}
        return found[tasks[0]] if list(found) == tasks[:1] == tasks else found

    return ids


def task_file(**keys):
    (ours,) = Path(TASKS).rglob(f"{TASK}.yaml")
    return {"include": str(ours), "task": "mine", **keys}


@pytest.mark.parametrize(
    ("metadata", "seed"),
    [
        ({}, 5),
        ({"logic": {"thinking": False}}, 5),
        ({"logic": {"seed": 7}}, 7),
        ("logic.seed=7", 7),
    ],
)
def test_a_task_files_settings_are_overridden_key_by_key(ids, metadata, seed):
    found = ids(["mine"], metadata, task_file(metadata={"logic": OWN}))
    assert found == [f"zebra-s{seed}-3x3-{index}" for index in range(3)]


@pytest.mark.parametrize("entry", [{"logic": {"count": 1}}, {"metadata": {"logic": {"count": 1}}}])
def test_an_entry_of_a_group_stands_between_the_file_and_the_flag(ids, entry):
    files = (
        task_file(metadata={"logic": OWN}),
        {"group": "all", "task": [{"task": "mine", **entry}]},
    )
    assert ids(["all"], {"logic": {"seed": 7}}, *files) == {"mine": ["zebra-s7-3x3-0"]}
    assert len(ids(["all"], {"logic": {"count": 2}}, *files)["mine"]) == 2


@pytest.mark.parametrize(
    ("typed", "levels"),
    [
        ("logic.seed=7,logic.sizes=4x4", ["s7-4x4"]),
        ("logic.sizes=[2x2,2x3]", ["s0-2x2", "s0-2x3"]),
        ("logic.sizes=2x2-2x4", ["s0-2x2", "s0-2x3", "s0-2x4"]),
    ],
)
def test_settings_as_key_value_pairs(ids, typed, levels):
    assert ids([TASK], f"{typed},logic.count=1") == [f"zebra-{level}-0" for level in levels]


@pytest.mark.parametrize(("typed", "levels"), [(7, [7]), ("7", [7]), ("6-8", [6, 7, 8])])
def test_one_level_or_a_range(typed, levels):
    result = run(lambda _: "", "mathgap_comparison", {"levels": typed, "count": 1})
    assert [sample["doc"]["level"] for sample in result.samples] == levels


def test_settings_for_some_tasks_alone(ids):
    scoped = {f"{TASK}_self_verify": {"count": 3}, "zebra*": {"count": 2, "sizes": "2x2"}}
    tasks = [TASK, f"{TASK}_self_verify", "mathgap_comparison"]
    found = ids(tasks, {"logic": {"count": 1, "levels": 2, "tasks": scoped}})
    assert [len(found[task]) for task in tasks] == [2, 3, 1]


def test_settings_for_tasks_that_miss(caplog):
    run(right, TASK, FEW | {"tasks": {"folio*": {"seed": 1}, "zebra*": {"rounds": 1}}})
    assert "'folio*', which matches no task" in caplog.text
    assert "No task that matches 'zebra*' uses the setting rounds" in caplog.text
    with pytest.raises(LogicError, match="did you mean 'count'"):
        run(right, TASK, FEW | {"tasks": {"folio*": {"cuont": 1}}})


@pytest.mark.parametrize(
    "metadata", [{"Logic": FEW}, {"logics": FEW}, {"LOGIC.seed": 7}, {"logc.seed": 7}]
)
def test_a_near_miss_of_the_key_is_refused(metadata):
    with pytest.raises(LogicError, match='settings go under "logic"'):
        run(right, TASK, FEW, model_args=metadata)


@pytest.mark.parametrize(
    ("key", "own_seed", "warned"),
    [("seed", 7, False), ("seed", 1234, True), ("seed", None, True), ("logic_seed", 7, True)],
)
def test_a_bare_seed_is_the_models_or_draws_a_warning(caplog, key, own_seed, warned):
    model = Scripted(right)
    model._seed = own_seed
    run(model, TASK, FEW, model_args={key: 7})
    assert (f"Ignoring {key}" in caplog.text) is warned


@pytest.mark.parametrize(
    ("task", "logic"), [(TASK, {"count": 10**9}), (f"{TASK}_bon", {"count": 1000, "samples": 1024})]
)
def test_a_run_too_large_to_hold_is_refused_unless_limited(task, logic):
    with pytest.raises(LogicError, match="at most 1,000,000 problems and 10,000,000 samples"):
        run(right, task, logic)
    assert len(run(lambda _: "", task, logic, limit=1).samples) == 1
