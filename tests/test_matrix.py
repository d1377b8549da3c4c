"""Every benchmark through every method. A new line of tasks/table.py joins by itself."""

import json
import math
from itertools import count, product

import pytest
import yaml
from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.methods.logic_lm import LogicLM
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks import table
from tests.runs.saving import printed, rescored, save
from tests.support.conversations import prompts_asked
from tests.support.runs import Scripted

SETTINGS = {"samples": 2, "rounds": 1}
TEMPLATE = "Problem {{ id }}, in my words."
CONFIGS = [config for config in map(yaml.safe_load, table.files().values()) if "recipe" in config]


def one_of_each(configs, *keys):
    """The first task for each value of these keys of a recipe, with its recipe."""
    first = {}
    for config in configs:
        first.setdefault(tuple(map(config["recipe"].get, keys)), config)
    return {config["task"]: config["recipe"] for config in first.values()}


PAIRS = one_of_each(CONFIGS, "benchmark", "dataset", "method")
PLAIN = {name: recipe for name, recipe in PAIRS.items() if recipe["method"] == "single_turn"}


@pytest.fixture(scope="module")
def methods(data):
    return {name: build_method(recipe, Settings(**SETTINGS)) for name, recipe in PAIRS.items()}


@pytest.fixture(scope="module")
def problems(methods):
    return {name: method.benchmark.problems()[:2] for name, method in methods.items()}


def right_reply(method, problem):
    """A solver loop gets the gold program if there is one, and otherwise goes to its backup."""
    target = method.benchmark.target(problem)
    return problem.get("program", target) if isinstance(method, LogicLM) else target


def solves_the_first(methods, problems):
    def script(request):
        method, first = methods[request.task_name], problems[request.task_name][0]
        if method.generates:
            if request.doc["id"] != first["id"]:
                return "Pass."
            is_twin = "twin" in first and method.benchmark.prompt(first).text not in request.args[0]
            return right_reply(method, first["twin"] if is_twin else first)
        (problem,) = (p for p in problems[request.task_name] if p["id"] == request.doc["id"])
        is_gold = request.args[1].strip() == method.benchmark.target(problem)
        return -float(is_gold != (problem is first)), False

    return script


def check_reports(capsys, folder, done, names):
    """`rescore` gives the harness's figures again. Returns the page."""
    again = rescored(capsys, folder / "runs")
    for name in names:
        saved = done.output["results"][name]
        assert again[name] == pytest.approx({key: saved[f"{key},none"] for key in again[name]})
    printed(capsys, "compare", folder / "runs", "--output", folder / "page.html")
    return (folder / "page.html").read_text()


def test_every_pair_runs_and_is_scored_again_and_shown(
    methods, problems, tmp_path, capsys, monkeypatch
):
    # Hundreds of figures are plotted, but not written as SVG. The next test writes its own.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    script = solves_the_first(methods, problems)
    done = save(tmp_path / "runs", "model", script, ",".join(PAIRS), SETTINGS, limit=2)
    results = done.output["results"]
    fixed = {name: method for name, method in methods.items() if not method.adaptive}
    scores = {name: results[name][f"{method.primary},none"] for name, method in fixed.items()}
    assert scores == dict.fromkeys(fixed, 0.5)
    page = check_reports(capsys, tmp_path, done, PAIRS)
    assert [name for name, method in methods.items() if method.title(name) not in page] == []


def test_own_problems_and_prompts_are_labelled_and_need_no_file_later(
    methods, problems, tmp_path, capsys
):
    own = {}
    for name, recipe in (PLAIN | one_of_each(CONFIGS, "method")).items():
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps([problem | {"level": None} for problem in problems[name]]))
        try:
            build_method(recipe, Settings(problems=str(path)))
        except LogicError as error:
            assert str(error).startswith("setting 'problems': ")
        else:
            own[name] = {"problems": str(path)}
    assert own.keys() >= {"zebralogic", "zebralogic_mc", "folio_generated", "mathgap_comparison"}
    (template := tmp_path / "prompt.j2").write_text(TEMPLATE)
    logic = {**SETTINGS, "prompt": str(template), "tasks": own}
    done = save(
        tmp_path / "runs", "model", solves_the_first(methods, problems), ",".join(own), logic
    )
    for path in (template, *tmp_path.glob("*.json")):
        path.unlink()

    page = check_reports(capsys, tmp_path, done, own)
    for name in own:
        result, title = done.output["results"][name], f"{name} (own problems) (own prompt)"
        assert result[f"{methods[name].primary},none"] == 0.5
        assert result["alias"].startswith(title)
        assert title in page
        (samples,) = tmp_path.rglob(f"samples_{name}_2*")
        assert f"Problem {problems[name][1]['id']}, in my words." in samples.read_text()


def with_other_gold(benchmark, problem):
    changed = problem | {key: [] for key in benchmark.gold if key in problem}
    if "twin" in problem:
        changed["twin"] = with_other_gold(benchmark, problem["twin"])
    if solution := problem.get("solution"):
        return changed | {"solution": solution | {"rows": solution["rows"][::-1]}}
    others = problem.get("choices") or ("AB" if "options" in problem else (1, 2))
    return changed | {"answer": next(other for other in others if other != problem["answer"])}


@pytest.mark.parametrize("name", PAIRS)
def test_the_gold_changes_no_prompt_but_the_oracles(methods, problems, name):
    method, problem = methods[name], problems[name][0]
    changed = with_other_gold(method.benchmark, problem)
    assert method.benchmark.target(changed) != method.benchmark.target(problem)
    reply = right_reply(method, problem)
    same = prompts_asked(method, changed, [reply]) == prompts_asked(method, problem, [reply])
    assert same != name.endswith("_oracle_verify")


def test_any_other_pair_is_refused_as_the_task_is_built():
    refused = set()
    for name, method in product(PLAIN, {recipe["method"] for recipe in PAIRS.values()}):
        try:
            build_method(PLAIN[name] | {"method": method}, Settings())
        except LogicError as error:
            assert "it needs a benchmark that is" in str(error)
            refused.add((name, method))
    assert refused >= {
        ("folio", "checker_feedback"),
        ("mathgap_comparison", "loglikelihood"),
        ("zebralogic_mc", "logic_lm"),
    }


def test_the_suite_gives_avg_pass_and_self_consistency_with_errors(data):
    suite = {c["task"]: c["recipe"] for c in CONFIGS if c.get("tag") == "logic_suite_bon"}
    benchmarks = {name: build_method(r, Settings()).benchmark for name, r in suite.items()}
    assert len({benchmark.name for benchmark in benchmarks.values()}) == 5
    firsts = {name: benchmark.problems()[0] for name, benchmark in benchmarks.items()}
    drawn = {name: count() for name in suite}

    def script(request):
        """One sample in four of the first problem is right, and no other has an answer."""
        name = request.task_name
        right = request.doc["id"] == firsts[name]["id"] and next(drawn[name]) == 2
        return benchmarks[name].target(firsts[name]) if right else "Pass."

    results = simple_evaluate(
        Scripted(script),
        tasks=["logic_suite_bon"],
        task_manager=TaskManager(include_defaults=False, metadata={"logic": {"samples": 4}}),
        limit=2,
    )["results"]
    want = {"acc": 1 / 8, "pass_at_2": 1 / 4, "pass_at_n": 1 / 2, "majority_acc": 1 / 2}
    for name, (metric, value) in product(suite, want.items()):
        assert math.isclose(results[name][f"{metric},none"], value)
        assert math.isclose(results[name][f"{metric}_stderr,none"], value)  # of x and 0, it is x/2
