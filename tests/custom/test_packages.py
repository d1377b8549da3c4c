"""What users wrote against the manual: today's, and that of release 0.1.0."""

import json
import os
import re
import sys
from pkgutil import resolve_name

import pytest
from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

from lm_eval_tasks.benchmarks.custom.rows import Shape
from lm_eval_tasks.cli.main import main
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.rewards import compute_score, reward
from lm_eval_tasks.tasks import TASKS
from tests.runs.saving import refusal
from tests.support.runs import BIN, ROOT, Scripted, execute

BLOCK = re.compile(r"^```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)
RELEASED = BLOCK.findall((ROOT / "tests/released_manuals/0.1.md").read_text())
MORE_TASKS = {
    "parity_bon": "{benchmark: parity, method: best_of_n}",
    "grids_sure": "{benchmark: zebralogic_generated, method: are_you_sure}",
    "released": "{benchmark: old_parity, method: old_are_you_sure}",
    "released_bon": "{benchmark: old_parity, method: best_of_n}",
}


def write_package(folder):
    """The manual's package, and in it the released manual's benchmark and method too."""
    blocks = BLOCK.findall((ROOT / "docs/guides/packages.md").read_text())
    files = {block.split()[1]: block for block in blocks if block.startswith("# ")}
    for kind, name in (("benchmark", "parity"), ("method", "are_you_sure")):
        (files[f"my_logic/old_{name}.py"],) = (b for b in RELEASED if f"{kind.upper()} = " in b)
        point = f'{kind}s"]\nold_{name} = "my_logic.old_{name}"\n'
        files["pyproject.toml"] = files["pyproject.toml"].replace(f'{kind}s"]\n', point)
    for name, recipe in MORE_TASKS.items():
        files[f"my_logic/tasks/{name}.yaml"] = (
            f"include: {TASKS}/_base_yaml\ntask: {name}\nrecipe: {recipe}\n"
        )
    for name, text in {**files, "my_logic/__init__.py": ""}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """In which the package is installed."""
    folder = tmp_path_factory.mktemp("package")
    write_package(folder / "source")
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    execute([sys.executable, "-m", "pip", "install", *flags, folder / "source"])
    return {"PYTHONPATH": f"{folder / 'site'}{os.pathsep}{ROOT}"}


@pytest.mark.parametrize(("name", "tested"), [("parity", 10), ("old_parity", 1)])
def test_a_package_gets_generate_training_rows_and_a_reward(
    name, tested, env, tmp_path, monkeypatch, capsys
):
    monkeypatch.syspath_prepend(env["PYTHONPATH"].split(os.pathsep)[0])
    assert main(["generate", name, "--count", "3"]) == 0
    output, warning = capsys.readouterr()
    assert [json.loads(line)["n"] for line in output.splitlines()] == [0, 1, 2]
    assert f"default test set of {name}" in warning

    assert main(["generate", name, "--count", "4", "--training", "trl"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [row["id"] for row in rows] == [f"n{n}" for n in range(tested, tested + 4)]
    columns = {key: [row[key] for row in rows] for key in ("data_source", "ground_truth")}
    assert reward([row["completion"] for row in rows], **columns) == [1] * 4
    odd = [float(n % 2) for n in range(tested, tested + 4)]
    assert reward(["It is odd."] * 4, **columns) == odd
    with pytest.raises(LogicError, match="the whole problem"):
        compute_score(name, "A", "A")


def test_a_package_runs_with_the_harnesss_command_and_appears_on_the_page(env, tmp_path, capsys):
    tasks, runs = ["parity", *MORE_TASKS], tmp_path / "runs"
    arguments = ["--model=dummy", f"--tasks={','.join(tasks)}", "--log_samples"]
    logic = json.dumps({"logic": {"count": 3, "sizes": "2x2", "samples": 2}})
    lm_eval = [sys.executable, "-m", "tests.support.lm_eval_quickly"]
    execute([*lm_eval, *arguments, "--metadata", logic, "--output_path", runs], env=env)
    results = json.loads(next(runs.rglob("results_*")).read_text())
    assert results["n-samples"] == {task: {"original": 3, "effective": 3} for task in tasks}

    execute([BIN / "lm-eval-logic", "compare", runs, "--output", tmp_path / "page.html"], env=env)
    page = (tmp_path / "page.html").read_text()
    assert [task for task in tasks if f">{task}<" not in page] == []
    assert "Are you sure?" in page
    assert "entry-point group lm_eval_logic." in refusal(capsys, "rescore", runs)


def test_the_names_in_the_released_manuals_text_are_where_they_were():
    assert resolve_name("lm_eval_tasks.solvers.errors:LogicError") is LogicError
    names = ("grades:Grade", "grades:Share", "grades:pool", "programs:score_programs")
    assert resolve_name("lm_eval_tasks.own.rows:Shape") is Shape
    for name in ("data.files:read_rows", *(f"scorers.{name}" for name in names)):
        assert callable(resolve_name(f"lm_eval_tasks.{name}"))


def test_files_that_include_ours_as_they_were_released(tmp_path):
    (tmp_path / "task.yaml").write_text(
        f"include: {TASKS}/mathgap/mathgap_moved.yaml\ntask: mine\ntag: my_tag\n"
        "metadata: {version: 1, logic: {count: 1, levels: [2]}}\n"
    )
    (tmp_path / "group.yaml").write_text(
        f"include: {TASKS}/mathgap/_group_yaml\ngroup: my_group\ntask: [mine]\n"
    )
    manager = TaskManager(include_defaults=False, include_path=tmp_path)
    output = simple_evaluate(Scripted(lambda _: "Pass."), tasks=["my_group"], task_manager=manager)
    assert [sample["doc"]["id"] for sample in output["samples"]["mine"]] == ["mathgap-s0-moved-2-0"]
    assert output["groups"]["my_group"]["no_answer,none"] == 1
