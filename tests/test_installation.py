"""The package as users get it: installed outside the checkout, beside various harnesses."""

import shutil
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from tests.support.runs import ROOT, execute

OLDEST, TOO_OLD = "0.4.12", "0.4.11"
FINDS_TASKS = (
    "from lm_eval.tasks import TaskManager as M; "
    "print('zebralogic' in M(include_defaults=False, include_path={!r}).all_tasks)"
)


class Environment:
    """A new environment that borrows our dependencies, but not our editable install."""

    def __init__(self, folder):
        venv.create(folder / "env")
        self.folder, self.bin = folder, folder / "env/bin"
        (self.site,) = (folder / "env/lib").glob("*/site-packages")
        (self.site / "zz_borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def python(self, *arguments, **options):
        return execute([self.bin / "python", *arguments], **{"cwd": self.folder, **options})

    def install(self, *what):
        flags = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
        self.python("-m", "pip", "install", *flags, *what)
        return self

    def finds_tasks(self, include_path=None, **options):
        done = self.python("-c", FINDS_TASKS.format(include_path), **options)
        assert done.stderr == ""
        return done.stdout == "True\n"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    execute(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    )  # via the sdist
    return next(folder.glob("*.whl"))


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_stock_commands_work_after_one_install(env, wheel, source):
    before = set(env.site.iterdir())
    env.install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    added = {path.name for path in set(env.site.iterdir()) - before if path.suffix != ".dist-info"}
    assert added == {"lm_eval_tasks", "lm_eval_tasks.pth"}

    lm_eval = [ROOT / "tests/support/lm_eval_quickly.py"]
    if source == "wheel":
        lm_eval = ["-m", "lm_eval"]
        listed = env.python(*lm_eval, "ls", "tasks").stdout
        assert all(f"|{task} " in listed for task in ("folio_logiclm_pp", "mathgap", "gsm8k"))
    command = [*lm_eval, "--model=dummy", "--tasks=logic_fresh,mathgap_moved_logiclm", "--limit=2"]
    no_data = {"LM_EVAL_LOGIC_DATA": "", "LM_EVAL_LOGIC_CACHE": "cache", "HF_HUB_OFFLINE": "1"}
    table = env.python(*command, env=no_data).stdout
    assert all(word in table for word in ("|logic_fresh", "cell_acc", "exec_rate", "acc_level_2"))

    env.python("-m", "pip", "uninstall", "--yes", "lm-eval-logic")
    assert set(env.site.iterdir()) == before
    assert not (env.bin / "lm-eval-logic").exists()


def test_the_hook_can_be_switched_off_and_include_path_works_either_way(env, wheel):
    path = execute([env.install(wheel).bin / "lm-eval-logic", "path"]).stdout.strip()
    off = {"LM_EVAL_LOGIC_NO_HOOK": "1"}
    assert not env.finds_tasks(env=off)
    assert env.finds_tasks(path, env=off)
    assert env.finds_tasks(path)


def test_the_hook_imports_nothing_else_and_survives_a_missing_package(env, wheel):
    modules = "import sys; print(*sys.modules)"
    before = set(env.python("-c", modules).stdout.split())
    after = set(env.install(wheel).python("-c", modules).stdout.split())
    assert after - before == {
        "lm_eval_tasks",
        "lm_eval_tasks.harness",
        "lm_eval_tasks.harness.hook",
    }
    shutil.rmtree(env.site / "lm_eval_tasks")
    assert env.python("-c", "pass").stderr == ""


def test_the_oldest_declared_harness_conforms(env, wheel):
    assert f'"lm-eval>={OLDEST},<0.5"' in (ROOT / "pyproject.toml").read_text()
    env.install(wheel, f"lm-eval=={OLDEST}")
    assert env.python("-c", "import lm_eval; print(lm_eval.__version__)").stdout.strip() == OLDEST
    tests = [f"tests/harness/test_{name}.py" for name in ("driver", "thinking", "conformance")]
    env.python("-m", "pytest", "-p", "no:cacheprovider", *tests, cwd=ROOT)


def test_a_harness_that_does_not_fit_gets_one_line_and_keeps_other_tasks(env, wheel):
    env.install(wheel, f"lm-eval=={TOO_OLD}")
    (tasks := env.folder / "tasks").mkdir()
    (tasks / "theirs.yaml").write_text("task: zebralogic\n")
    done = env.python("-c", FINDS_TASKS.format(str(tasks)))
    assert done.stdout == "True\n"
    (line,) = done.stderr.splitlines()
    assert "lm-eval-logic: this release of lm-eval does not fit" in line


def test_an_editable_harness(env, wheel):
    download = [
        "download",
        "--no-deps",
        "--no-build-isolation",
        "--no-binary=lm-eval",
        "lm-eval==0.4.13",
    ]
    env.python("-m", "pip", *download)
    with tarfile.open(next(env.folder.glob("*.tar.gz"))) as archive:
        archive.extractall(env.folder / "source", filter="data")
    (checkout,) = (env.folder / "source").iterdir()
    # In this mode the checkout comes before the harness that the environment borrows.
    env.install(wheel).install("--editable", checkout, "--config-settings=editable_mode=compat")
    where = env.python("-c", "import lm_eval; print(lm_eval.__file__)").stdout.strip()
    assert Path(where).is_relative_to(checkout)
    assert env.finds_tasks()


def test_the_lower_packages_import_nothing_heavy():
    code = (
        "import importlib, pkgutil, sys\n"
        "for name in ('solvers', 'scorers', 'generators'):\n"
        "    package = importlib.import_module(f'lm_eval_tasks.{name}')\n"
        "    for module in pkgutil.walk_packages(package.__path__, f'{package.__name__}.'):\n"
        "        importlib.import_module(module.name)\n"
        "print(*sys.modules)"
    )
    loaded = set(execute([sys.executable, "-c", code]).stdout.split())
    assert "lm_eval_tasks.scorers.programs" in loaded
    assert loaded.isdisjoint({"lm_eval", "datasets", "torch", "lm_eval_tasks.settings"})
