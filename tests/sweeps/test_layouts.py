import json
import shlex
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from lm_eval_tasks.runs.checkpoints import total_steps
from lm_eval_tasks.sweeps.checkpoints import expand
from lm_eval_tasks.sweeps.layouts import unfinished
from tests.runs.saving import printed, refusal, reported
from tests.runs.sweeping import in_process, write_checkpoint
from tests.support.engines import save_tiny_checkpoint

SHOW = """
import json, os, sys
sys.exit(json.dumps([*sys.argv, "GPUs", os.getenv("CUDA_VISIBLE_DEVICES")]))
"""
OPTIONS = ["--tasks", "mathgap_transfer", "--output", "out"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("lm_eval_tasks.sweeps.sweep.hub_commit", lambda *_, **__: None)
    write_checkpoint("full")
    for name, rank in (("lora", 48), ("rl/global_step_5/actor/lora_adapter", 8)):
        Path(name).mkdir(parents=True)
        config = {"base_model_name_or_path": "org/base", "r": 8, "rank_pattern": {"q": rank}}
        Path(name, "adapter_config.json").write_text(json.dumps(config))
        Path(name, "adapter_model.safetensors").write_text("weights of an adapter")
    Path("lora/tokenizer_config.json").write_text("{}")
    for step in (5, 10, 15):
        Path(f"rl/global_step_{step}/actor/huggingface").mkdir(parents=True)
        Path(f"rl/global_step_{step}/actor/huggingface/config.json").write_text("{}")
        Path(f"rl/global_step_{step}/actor/model_world_size_2_rank_0.pt").touch()
    write_checkpoint("rl/global_step_10/actor/huggingface")


def launched(capfd, *arguments):
    """For each checkpoint, the value of each option that `lm_eval` got."""
    launcher = ["--launcher", shlex.join([sys.executable, "-c", SHOW])]
    lines = printed(capfd, "sweep", *arguments, *OPTIONS, *launcher, status=1).err.splitlines()
    commands = [dict(pairwise(json.loads(line))) for line in lines if line.startswith('    ["')]
    return [command | {"--model_args": json.loads(command["--model_args"])} for command in commands]


ADAPTER = {"pretrained": "org/base", "tokenizer": "lora"}
REVISION = {"pretrained": "org/m", "revision": "step5"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("full -a data_parallel_size=4", {"data_parallel_size": 4, "pretrained": "full"}),
        ("lora", ADAPTER | {"lora_local_path": "lora", "max_lora_rank": 64}),
        ("lora -M hf", ADAPTER | {"peft": "lora"}),
        ("lora -M hf -a pretrained=full", ADAPTER | {"pretrained": "full", "peft": "lora"}),
        (
            "lora -a pretrained=b,peft=@checkpoint",
            {"pretrained": "b", "lora_local_path": "lora", "max_lora_rank": 64},
        ),
        ("rl/global_step_10", {"pretrained": "rl/global_step_10/actor/huggingface"}),
        ("rl/global_step_10/actor", {"pretrained": "rl/global_step_10/actor/huggingface"}),
        (
            "rl/global_step_5",
            {"pretrained": "org/base", "lora_local_path": "rl/global_step_5/actor/lora_adapter"},
        ),
        ("org/m@step5", REVISION | {"tokenizer_revision": "step5"}),
        (
            "step5 -a pretrained=org/m,revision=@checkpoint",
            REVISION | {"tokenizer_revision": "step5"},
        ),
        ("org/m@step5 -M hf", REVISION),
        ("org/m@2024 -M local-completions", {"model": "org/m@2024"}),
        ("full --devices 0+1,2+3", {"pretrained": "full", "tensor_parallel_size": 2}),
    ],
)
def test_the_model_arguments_fit_the_layout(capfd, arguments, expected):
    (command,) = launched(capfd, *arguments.split())
    assert command["--model_args"] == expected


def test_vllm_gets_every_request_at_once_unless_the_user_says_otherwise(capfd):
    assert launched(capfd, "full")[0]["--batch_size"] == "auto"
    assert "--batch_size" not in launched(capfd, "full", "-b", "4")[0]
    assert "--batch_size" not in launched(capfd, "full", "-M", "hf")[0]


def test_each_slot_sees_its_own_gpus_of_those_that_the_job_has(capfd, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    assert {c["GPUs"] for c in launched(capfd, "a", "b", "--devices", "0+1,2+3")} == {"4,5", "6,7"}
    assert "there is no GPU 4" in refusal(capfd, "sweep", "a", *OPTIONS, "--devices", "4")


@pytest.mark.parametrize("inner", ["", "/actor", "/actor/huggingface"])
def test_shards_of_verl_get_the_line_that_merges_them(capfd, inner):
    shown = printed(capfd, "sweep", f"rl/global_step_15{inner}", *OPTIONS, status=1).err
    assert "verl.model_merger merge --backend fsdp --local_dir rl/global_step_15/actor " in shown


def test_stages_that_count_their_steps_anew_keep_their_order():
    names = ["m@stage1-step0-tokens0B", "m@stage1-step900000", "m@stage2-ingredient3-step2000"]
    assert expand(names[::-1]) == names
    assert total_steps(names) == [0, 900_000, 902_000]
    assert total_steps(["stage1-step5", "stage2-step9", "base"]) == [5, 9, None]


def test_a_trainings_folder_means_its_checkpoints_and_a_link_its_target():
    Path("rl/latest").symlink_to("global_step_15")
    steps = [f"rl/global_step_{step}" for step in (5, 10, 15)]
    assert (
        expand(["rl"])
        == expand(["rl/latest", "rl/global*", str(Path(steps[0]).absolute())])
        == steps
    )


@pytest.mark.parametrize("cut", [0, 4, 30, -1])
def test_weights_that_are_cut_off_anywhere_are_unfinished(cut):
    weights = Path(save_tiny_checkpoint("tiny"), "model.safetensors")
    assert unfinished("tiny") is None
    weights.write_bytes(weights.read_bytes()[:cut])
    assert unfinished("tiny") == "model.safetensors is cut off"


def test_a_missing_shard_is_unfinished():
    for at, why in enumerate(["it has 1 of 2 shards", None], 1):
        Path(f"full/pytorch_model-0000{at}-of-00002.bin").write_text("weights")
        assert unfinished("full") == why
    index = {"weight_map": {"a": "pytorch_model.bin", "b": "second.bin"}}
    Path("full/pytorch_model.bin.index.json").write_text(json.dumps(index))
    assert unfinished("full") == "it lacks second.bin"


def test_two_real_adapters_are_swept_and_a_changed_one_is_run_again(capfd, tmp_path):
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    def save_adapter(step, seed):
        model = AutoModelForCausalLM.from_pretrained(base)
        torch.manual_seed(seed)
        config = LoraConfig(
            r=2, lora_alpha=512, target_modules="all-linear", init_lora_weights=False
        )
        get_peft_model(model, config).save_pretrained(f"run/checkpoint-{step}")

    def replies(step):
        (path,) = Path(f"out/run__checkpoint-{step}").glob("samples_*")
        return [json.loads(line)["resps"] for line in path.read_text().splitlines()]

    base = save_tiny_checkpoint(tmp_path / "base")
    save_adapter(1, seed=1)
    save_adapter(2, seed=2)
    options = [*OPTIONS, "-M", "hf", "--device", "cpu", "-L", 2, "--gen_kwargs", "max_gen_toks=12"]
    with in_process() as loads:
        printed(capfd, "sweep", "run/checkpoint-*", *options)
        assert replies(1) != replies(2)
        save_adapter(2, seed=1)
        printed(capfd, "sweep", "run/checkpoint-*", *options)
    assert loads == ["run/checkpoint-1", "run/checkpoint-2", "run/checkpoint-2"]
    assert replies(1) == replies(2)
    assert [run["step"] for run in reported(capfd, tmp_path, "out")["runs"].values()] == [1, 2]
