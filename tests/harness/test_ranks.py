import json
import sys
from types import SimpleNamespace

import pytest

from lm_eval_tasks.errors import LogicError
from tests.support.engines import save_tiny_checkpoint
from tests.support.rank import IDS
from tests.support.runs import BIN, FEW, ROOT, Scripted, execute, right, run
from tests.support.servers import free_port


def test_two_ranks_give_the_results_of_one(tmp_path):
    checkpoint = save_tiny_checkpoint(tmp_path / "model")
    execute([sys.executable, "-m", "tests.support.rank", checkpoint, tmp_path / "one"], cwd=ROOT)
    launch = [
        BIN / "torchrun",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    env = {"ACCELERATE_USE_CPU": "true", "GLOO_SOCKET_IFNAME": loopback}
    execute([*launch, "-m", "tests.support.rank", checkpoint, tmp_path / "two"], cwd=ROOT, env=env)

    alone, first, second = (
        json.loads((tmp_path / name).read_text())
        for name in ("one/rank0.json", "two/rank0.json", "two/rank1.json")
    )
    assert (alone.pop("seen"), first.pop("seen"), second.pop("seen")) == (IDS, IDS[::2], IDS[1::2])
    assert (first["responses"], first["replies"]) == (alone["responses"], alone["replies"])
    for task, scores in alone["results"].items():  # sums in another order differ in the last digit
        assert first["results"][task] == pytest.approx(scores, abs=1e-12)
    assert first["results"]["zebralogic_generated_logiclm"]["exec_rate,none"] == 4 / 5
    assert [path.name for path in (tmp_path / "two/journal").iterdir()] == ["journal.sqlite"]


def test_more_ranks_than_problems_are_refused():
    model = Scripted(right)
    model._world_size = 8
    with pytest.raises(LogicError, match="4 problems cannot be split over 8 ranks"):
        run(model, "zebralogic_generated", FEW)


def test_fsdp_is_refused():
    model = Scripted(right)
    model._world_size, model.all_gather = 2, lambda count: count.repeat(2)
    model.accelerator = SimpleNamespace(distributed_type="DistributedType.FSDP")
    with pytest.raises(LogicError, match="FSDP"):
        run(model, "zebralogic_generated", FEW)
