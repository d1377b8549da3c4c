import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")


def _lacking(reason):
    required = os.environ.get("LM_EVAL_LOGIC_REQUIRE_DATA")
    return pytest.fail(reason) if required else pytest.skip(reason)


def _folder(variable, what):
    folder = os.environ.get(variable)
    return Path(folder) if folder else _lacking(f"needs {what}: set {variable}")


@pytest.fixture(scope="session")
def program():
    """Find a program that checks our output from outside, such as a browser."""
    path = os.pathsep.join([os.environ["PATH"], os.environ.get("LM_EVAL_LOGIC_ORACLES", "")])
    return lambda name: shutil.which(name, path=path) or _lacking(f"needs the program {name}")


@pytest.fixture(scope="session")
def data():
    """The folder of official problems and prompts."""
    return _folder("LM_EVAL_LOGIC_DATA", "the official data (`lm-eval-logic data DIR` fetches it)")


@pytest.fixture(scope="session")
def recorded():
    """Read a JSON or JSON Lines file of recorded model replies, by its name in their folder."""
    folder = _folder("LM_EVAL_LOGIC_RECORDED", "the recorded replies")

    def read(name):
        with (folder / name).open(encoding="utf-8") as file:
            return list(map(json.loads, file)) if name.endswith(".jsonl") else json.load(file)

    read.folder = folder
    return read


@pytest.fixture(scope="session")
def cases():
    """Small replies that stand for kinds of notation, each with its right reading."""
    folder = _folder("LM_EVAL_LOGIC_CASES", "the reply cases")
    files = (folder / "replies.jsonl", folder / "misread.jsonl")
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


@pytest.fixture
def released(request, tmp_path):
    """A copy of what a release wrote. The parameter is its commit; by default, that of 0.1.0."""
    commit = getattr(request, "param", "edf7430")
    folder = _folder("LM_EVAL_LOGIC_RELEASED", "the files that earlier releases wrote")
    shutil.unpack_archive(folder / f"released-{commit}.tar.gz", tmp_path / "released")
    return tmp_path / "released"


@pytest.fixture(scope="module", autouse=True)
def _no_stand_in_left():
    """TRL would take the stand-in for an installed vLLM."""
    yield
    if "vllm" in sys.modules and sys.modules["vllm"].__spec__.loader is None:
        for name in [name for name in sys.modules if name.partition(".")[0] == "vllm"]:
            del sys.modules[name]


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left alone with one at the end."""
    slow = ("test_installation.py", "test_docs.py", "test_real_models.py", "test_every_level.py")
    items.sort(key=lambda item: item.path.name not in slow)
