"""A release of the harness that lacks something that we use is refused before any request."""

import ast
import sys

import pytest
from lm_eval.api.task import Task
from lm_eval.models.openai_completions import LocalChatCompletion
from lm_eval.tasks import _index

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import internals
from tests.support.runs import FEW, ROOT, execute, run
from tests.support.servers import model_server

WITHOUT_A_NAME = """
import json, sys
import lm_eval.api.model
del lm_eval.api.model.hash_args
from lm_eval.tasks import TaskManager
manager = TaskManager(include_defaults=False, include_path=sys.argv[1])
print(json.dumps(manager.all_tasks))
"""


def test_this_release_fits():
    assert internals.misfit.__wrapped__() is None


@pytest.mark.parametrize(
    ("owner", "name", "value", "lacks"),
    [
        (Task, "doc_iterator", lambda self, *, rank, limit, samples: (), "iterator(world_size)"),
        (Task, "instances", property(lambda self: self._requests), "Task._instances"),
        (_index.TaskIndex, "build", lambda self, roots: {}, "TaskIndex.build(paths)"),
    ],
)
def test_a_change_is_named(monkeypatch, owner, name, value, lacks):
    monkeypatch.setattr(owner, name, value)
    assert lacks in internals.misfit.__wrapped__()


def test_a_missing_name_costs_one_line_and_no_other_task(tmp_path):
    (tmp_path / "theirs.yaml").write_text("task: theirs\n")
    done = execute([sys.executable, "-c", WITHOUT_A_NAME, tmp_path], cwd=ROOT)
    assert done.stdout == '["theirs"]\n'
    (line,) = done.stderr.splitlines()
    assert "lacks lm_eval.api.model.hash_args" in line


def test_a_back_end_that_lacks_an_attribute_gets_no_request():
    with model_server(lambda _: "No.") as server:
        model = LocalChatCompletion(**server.chat)
        del model._concurrent
        with pytest.raises(LogicError, match=r"lacks TemplateAPI\._concurrent"):
            run(model, "zebralogic_generated", FEW, apply_chat_template=True)
    assert not server.payloads


def private_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("lm_eval."):
            yield from [node.module] if "._" in node.module else []
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in (
            "self",
            "super()",
            "os",
        ):
            public = node.attr.endswith("__") or node.attr in ("_replace", "_asdict", "_fields")
            yield from [node.attr] if node.attr.startswith("_") and not public else []


def test_no_other_file_uses_a_private_name():
    files = (ROOT / "lm_eval_tasks/harness").rglob("*.py")
    assert {path.name: names for path in files if (names := list(private_names(path)))} == {}
