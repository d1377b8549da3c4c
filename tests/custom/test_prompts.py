import re

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.recipe import build_method, settings_in_force
from lm_eval_tasks.settings import Settings
from tests.support.runs import Scripted, run

MATH = {"benchmark": "mathgap", "family": "transfer"}
GRIDS = {"benchmark": "zebralogic_generated"}


def first_prompt(recipe, template, method="single_turn"):
    method = build_method({**recipe, "method": method}, Settings(prompt=template))
    problem = method.benchmark.problems()[0]
    return next(method.start(problem)).prompt, problem


def test_a_template_replaces_the_words_and_their_stop_string():
    prompt, problem = first_prompt(MATH, "Löse:\n{{ problem }}\n")
    assert (prompt.text, prompt.stop, prompt.budget) == (f"Löse:\n{problem['problem']}\n", (), 4096)
    assert first_prompt(MATH, "Be brief.\nQ: {{ problem }}")[0].stop == ("\nQ:",)


def test_a_grid_has_a_blank_answer_to_show():
    prompt, problem = first_prompt(GRIDS, "{{ attributes | join('/') }} {{ answer_template }}")
    assert prompt.text.startswith("/".join(problem["solution"]["header"][1:]))
    assert prompt.text.count("___") == 1 + 4


def test_a_template_in_a_file_is_recorded_as_text(tmp_path):
    (path := tmp_path / "p.j2").write_bytes("Solve\r\n{{ problem }}\r\n".encode("utf-8-sig"))
    method = build_method({**MATH, "method": "single_turn"}, Settings(prompt=str(path)))
    assert settings_in_force(method)["prompt"] == "Solve\n{{ problem }}"


@pytest.mark.parametrize("method", ["single_turn", "oracle_verify"])
@pytest.mark.parametrize(
    ("template", "why"),
    [
        ("{{ problem }} {{ answer }}", "answer would give the answer away"),
        ("{{ problem }} {{ steps | default('') }}", "steps would give the answer away"),
        ("{{ problem }}{% if false %}{{ reasoning_trace }}{% endif %}", "would give the answer"),
        ("{{ doc.answer }}", "'doc' is undefined"),
        ("{{ question }}", "has id, family, level"),
        ("{{ problem.__class__.__mro__ }}", "the sandbox refuses it"),
        ("{{ problem }} {{ 9 ** 9 }}", "the sandbox refuses it"),
        ("{{ problem * 1000000 }}", "the sandbox refuses it"),
        ("{% for _ in range(99999) %}{{ problem }}{% endfor %}", "at most 10,000,000 characters"),
        ("{{ problem }}{% include 'other.j2' %}", "it fails on problem"),
        ("{{ problem | map('upper') }}", "not joined"),
        ("{{ problem.upper }}", "not called"),
        ("{{ problem | random }}", "not valid Jinja"),
        ("{{ problem }", "not valid Jinja"),
        ("Solve {problem}", "neither a file that can be read nor a template"),
        ("{{ 'Hello' }}", "uses no field"),
        ("{{ problem[:0] }}", "it is blank"),
    ],
)
def test_a_bad_template_is_refused(template, why, method):
    with pytest.raises(LogicError, match=f"setting 'prompt': .*{re.escape(why)}"):
        first_prompt(MATH, template, method)


@pytest.mark.parametrize(
    ("task", "settings", "why"),
    [
        ("mathgap_transfer_logiclm", {"prompt": "{{ puzzle }}"}, "'puzzle' is undefined"),
        ("mathgap_transfer_logiclm", {"backup": "none"}, "only for its backup"),
        ("mathgap_transfer_iid", {}, "Use the zero-shot task"),
    ],
)
def test_the_refusal_comes_before_the_model_is_asked(task, settings, why):
    model = Scripted(lambda _: "")
    with pytest.raises(LogicError, match=why):
        run(model, task, {"prompt": "{{ problem }}"} | settings, limit=1)
    assert not model.calls
