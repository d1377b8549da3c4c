import pytest
import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import SFTConfig, SFTTrainer

from lm_eval_tasks import LogicError
from lm_eval_tasks.callbacks import LogicCallback
from tests.runs.saving import reported
from tests.support.engines import save_tiny_checkpoint


def trained(folder, *callbacks, **options):
    """With dropout, shuffling and checkpointed activations, which an evaluation could upset."""
    set_seed(0)
    trainer = SFTTrainer(
        model=AutoModelForCausalLM.from_pretrained(folder / "base", attention_dropout=0.3),
        processing_class=AutoTokenizer.from_pretrained(folder / "base"),
        train_dataset=Dataset.from_dict({"text": [f"{n} + 1 = {n + 1}" for n in range(6)]}),
        callbacks=list(callbacks),
        **options,
        args=SFTConfig(
            str(folder / "run"),
            per_device_train_batch_size=2,
            learning_rate=0.01,
            max_steps=7,
            logging_steps=2,
            save_steps=3,
            gradient_checkpointing=True,
            use_cpu=True,
            bf16=False,
        ),
    )
    trainer.train()
    return trainer


def test_training_is_the_same_with_the_callback_and_its_log_has_the_curve(tmp_path, capsys):
    save_tiny_checkpoint(tmp_path / "base")
    callback = LogicCallback(
        "mathgap_transfer",
        settings={"levels": [1], "count": 2},
        gen_kwargs={"max_gen_toks": 8, "temperature": 1.0},
        output=tmp_path / "scores",
    )
    plain, watched = trained(tmp_path), trained(tmp_path, callback)
    weights = watched.model.state_dict()
    assert all(torch.equal(value, weights[key]) for key, value in plain.model.state_dict().items())

    points = [row for row in watched.state.log_history if "eval_logic/overall" in row]
    others = [row for row in watched.state.log_history if row not in points]
    assert others[:-1] == plain.state.log_history[:-1]  # the last has the time that it took
    assert [point["step"] for point in points] == [3, 6, 7]
    assert {"eval_logic/mathgap", "eval_logic/output_tokens", "eval_logic/truncated"} < points[
        0
    ].keys()
    runs = reported(capsys, tmp_path, tmp_path / "scores")["runs"]
    assert [run["step"] for run in runs.values()] == [3, 6, 7]


@pytest.mark.parametrize("saved", [["embed_tokens"], ["embed_tokens", "lm_head"]])
def test_an_adapter_that_trains_tied_embeddings_is_left_as_it_is(saved, tmp_path):
    save_tiny_checkpoint(tmp_path / "base", tie_word_embeddings=True)
    few = {"settings": {"levels": [1], "count": 1}, "gen_kwargs": {"max_gen_toks": 2}}
    plain, watched = (
        trained(tmp_path, *own, peft_config=LoraConfig(modules_to_save=saved)).model.state_dict()
        for own in ([], [LogicCallback("mathgap_transfer", every=4, **few)])
    )
    assert plain.keys() == watched.keys()
    assert all(torch.equal(value, watched[key]) for key, value in plain.items())


def test_a_mistake_shows_before_any_training():
    with pytest.raises(LogicError, match="cuont"):
        LogicCallback("mathgap_transfer", settings={"cuont": 2})
