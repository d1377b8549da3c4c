"""Ctrl-C ends any command in one line."""

import ctypes
from importlib import import_module
from unittest.mock import Mock

import pysolvers
import pytest

from lm_eval_tasks.cli import path
from lm_eval_tasks.cli.main import COMMANDS, main
from tests.runs.saving import printed

LINE = "lm-eval-logic: interrupted\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_while_a_command_loads(command, monkeypatch, capsys):
    module = import_module(f"lm_eval_tasks.cli.{command}")
    monkeypatch.setattr(module, "add_arguments", Mock(side_effect=KeyboardInterrupt))
    assert printed(capsys, command, status=130).err == LINE


@pytest.mark.parametrize(
    "error",
    [
        KeyboardInterrupt(),
        pysolvers.error("Caught keyboard interrupt"),
        ctypes.ArgumentError("argument 1: KeyboardInterrupt: "),
    ],
)
def test_while_it_runs(error, monkeypatch, capsys):
    monkeypatch.setattr(path, "run", Mock(side_effect=error))
    assert printed(capsys, "path", status=130).err == LINE


def test_another_error_of_a_solver_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(path, "run", Mock(side_effect=pysolvers.error("out of memory")))
    with pytest.raises(pysolvers.error):
        main(["path"])
