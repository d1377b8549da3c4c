"""The manual's `bash` and `python` blocks run, and its links lead somewhere."""

import json
import os
import random
import re
import runpy
import shlex
import sys
from functools import partialmethod

import lm_eval.models  # noqa: F401 (the harness registers its own only if no model is yet)
import pytest
import yaml
from lm_eval.__main__ import cli_evaluate
from lm_eval.api.registry import register_model
from lm_eval.tasks import TaskManager

from docs import gallery, reference
from lm_eval_tasks import Size, __version__
from lm_eval_tasks.data.files import read_rows
from tests.support.runs import BIN, ROOT, SMOL, Scripted, execute, grid_reply
from tests.support.servers import model_server

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@register_model("stand-in")
class StandIn(Scripted):
    answer = staticmethod(lambda _: "Answer: B")

    def __init__(self, **_):
        super().__init__(self.answer)


def run_shell(block, monkeypatch, *, as_typed=False):
    """Run `lm_eval` in this process, on a stand-in and few problems; the rest as written."""
    for command in re.split(r"^(lm_eval (?:.*\\\n)*.*\n)", block, flags=re.MULTILINE):
        if command.startswith("lm_eval "):
            arguments = shlex.split(command.replace("\\\n", ""))
            if not as_typed:
                arguments[arguments.index("--model") + 1] = "stand-in"
                arguments += ["--limit", "2"]
            monkeypatch.setattr(sys, "argv", arguments)
            cli_evaluate()
        elif command:
            env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
            printed = execute(["bash", "-euo", "pipefail", "-c", command], env=env).stdout
            yield printed


@pytest.fixture
def empty_folder(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        TaskManager, "__init__", partialmethod(TaskManager.__init__, include_defaults=False)
    )


def test_the_readmes_commands_print_its_sample(empty_folder, monkeypatch):
    """The URL's command runs as typed, but for its port."""
    puzzles = {row["puzzle"].strip(): row for row in read_rows("zebralogic/grid_mode.parquet")}

    def reply(prompt, most_cells):
        own = prompt.rpartition("# Puzzle to Solve")[2].partition("# Instruction")[0].strip()
        houses, attributes = Size.parse(puzzles[own]["size"])
        is_too_large = houses * attributes > most_cells + random.Random(
            f"{own}{most_cells}"
        ).randrange(16)
        return grid_reply(puzzles[own], swap=is_too_large)

    monkeypatch.setattr(StandIn, "answer", staticmethod(lambda request: reply(request.args[0], 2)))
    text = PAGES[0].read_text()
    with model_server(
        lambda p: f"<think>Hm.</think>{reply(p['messages'][-1]['content'], 9)}"
    ) as url:
        *commands, (_, sample) = BLOCK.findall(text.replace("http://localhost:8000", url.url))
        script = "".join(block for _, block in commands).replace("--model vllm", "--model stand-in")
        printed = "".join(run_shell(script, monkeypatch, as_typed=True))
    assert printed == sample


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.name)
def test_the_commands_run(page, empty_folder, tmp_path, monkeypatch):
    if page.name == "training.md":
        from tests.support.training import save_tiny_model

        save_tiny_model(tmp_path / SMOL)  # transformers prefers a folder to the Hub
    printed = ""
    for language, block in BLOCK.findall(page.read_text()):
        if language == "bash":
            smaller = block.replace("SmolLM2-360M", "SmolLM2-135M")
            printed = "".join(run_shell(smaller, monkeypatch))
        elif language == "python":
            (tmp_path / "example.py").write_text(block)
            runpy.run_path("example.py")
        elif language == "text" and page.name == "diagnosis.md":
            assert block in printed
    if page.name == "training.md":
        grpo, sft = (
            json.loads((tmp_path / f"runs/{name}/checkpoint-3/trainer_state.json").read_text())
            for name in ("grpo", "sft")
        )
        assert [0 <= step["rewards/reward/mean"] <= 1 for step in grpo["log_history"]] == [True] * 3
        assert [step["grad_norm"] > 0 for step in sft["log_history"]] == [True] * 3
    if page.name == "sweeps.md":
        assert "too close to call" in printed.lower()
        assert "checkpoint-1000" in (tmp_path / "runs/sweep/report.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


def test_the_gallery_is_current():
    assert gallery.PATH.read_text(encoding="utf-8") == gallery.page(), "run python docs/gallery.py"


def test_the_reference_is_current():
    for path, text in reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/reference.py"
