"""Sweeps of checkpoints that a local server plays."""

import json
import struct
import sys
import zlib
from collections import Counter
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

import pytest
from lm_eval import evaluator
from lm_eval.__main__ import cli_evaluate
from lm_eval.tasks import _index

from lm_eval_tasks.cli.compare import FORMATS
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.sweeps.slots import Slot
from lm_eval_tasks.tasks import TASKS
from tests.support.servers import model_server

_read_once = cache(_index.load_yaml)


def _read_for_index(path, read=_index.load_yaml, **options):
    return (_read_once if path.is_relative_to(TASKS) else read)(path, **options)


@contextmanager
def in_process(*, page=False):
    """Run the harness's command line here, as its import is slow. Yields the models loaded."""
    loads = []

    def execute(slot, command, hear):
        arguments = command[command.index("lm_eval") :]
        given = json.loads(arguments[arguments.index("--model_args") + 1])
        loads.append(given.get("peft") or given.get("pretrained") or given["model"])
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(sys.stderr):
            patch.setattr(sys, "argv", arguments)
            for name in ("add_env_info", "set_torch_seed"):  # a worker patches these for good
                patch.setattr(evaluator, name, getattr(evaluator, name))
            try:
                cli_evaluate()
            except (LogicError, OSError) as error:
                hear(str(error))
                return 1
        return 0

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Slot, "execute", execute)
        patch.setattr(_index, "load_yaml", _read_for_index)
        if not page:  # it would take most of the time
            patch.setitem(FORMATS, ".html", lambda _: "")
        yield loads


@contextmanager
def checkpoint_server(script):
    with model_server(script) as server:
        server.options = ["--model", "local-chat-completions", "--apply_chat_template"]
        server.options += ["--model_args", f"base_url={server.chat['base_url']},num_concurrent=4"]
        yield server


def prompt_of(payload):
    return payload["messages"][-1]["content"]


def asked(server):
    return Counter((payload["model"], prompt_of(payload)) for payload in server.payloads)


def write_questions(path, levels):
    """Own problems, sorted by level, whose text tells a scripted model the answer."""
    rows = [
        {
            "id": f"{path.stem}-{level}-{number}",
            "context": f"Story {number} of level {level} in {path.stem}.",
            "question": "Is it so?",
            "options": ["A) True", "B) False"],
            "answer": "A",
            "level": level,
        }
        for level, count in levels.items()
        for number in range(count)
    ]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def by_skill(payload):
    """The model `run/step-70` is right on 70% of the questions, and on all that `step-60` is."""
    skill = int(payload["model"].rpartition("-")[2])
    right = zlib.crc32(prompt_of(payload).encode()) % 100 < skill
    return f"The correct option is: {'A' if right else 'B'}"


def files_with(secret, folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return [path for path in files if secret.encode() in path.read_bytes()]


def write_checkpoint(folder, weights="1"):
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text("{}")
    (folder / "tokenizer.json").write_text("{}")
    (folder / "pytorch_model.bin").write_text(weights)


def by_weights(payload):
    """As `by_skill`, with the skill that the checkpoint's weights file holds."""
    skill = Path(payload["model"], "pytorch_model.bin").read_text()
    return by_skill(payload | {"model": f"-{skill}"})


def wandb_history(path):
    """The rows of a small offline run. Its file is a LevelDB log, with a header of 7 bytes."""
    from wandb.proto.wandb_internal_pb2 import Record

    content, at, data = path.read_bytes(), 7, b""
    while (at := at + (left if (left := -at % 32768) < 7 else 0)) + 7 <= len(content):
        length, kind = struct.unpack_from("<HB", content, at + 4)
        data, at = data + content[at + 7 : at + 7 + length], at + 7 + length
        if kind in (1, 4):  # whole, or the last part
            record, data = Record.FromString(data), b""
            if items := record.history.item:
                yield {
                    item.key or item.nested_key[0]: json.loads(item.value_json) for item in items
                }
