import json

import pytest
import torch
from pytest import approx
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    LlamaConfig,
    LlamaForCausalLM,
    LlamaForSequenceClassification,
    PreTrainedTokenizerFast,
)

from tests.runs.saving import printed, refusal, rescored, save
from tests.support.runs import FEW, right, wrong

TASK = "zebralogic_generated_bon"
WORDS = {"other": 0, "doubt": 1, "maybe": 2, "sure": 3}


def reward_model(folder, *, labels=1, template=None, kind=LlamaForSequenceClassification):
    """With no layers it scores the last word, and the later in WORDS the higher."""
    words = Tokenizer(models.WordLevel(WORDS, unk_token="other"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template)
    sizes = {"vocab_size": 4, "hidden_size": 4, "num_attention_heads": 1, "num_hidden_layers": 0}
    model = kind(LlamaConfig(**sizes, num_labels=labels, max_position_embeddings=32))
    model.model.embed_tokens.weight.data = torch.eye(4)
    if hasattr(model, "score"):
        model.score.weight.data = torch.stack([-torch.arange(4.0), torch.arange(4.0)][-labels:])
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The vote is always wrong. The surest sample is right on three of the four puzzles."""
    turns = {}

    def reply(request):
        turn = turns[request.doc["id"]] = turns.get(request.doc["id"], -1) + 1
        misled = request.doc["id"].endswith("3x3-1")
        if turn == 2:
            return f"{right(request)} {'doubt' if misled else 'sure'}"
        return f"<think>sure</think>{wrong(request)} maybe"

    folder = tmp_path_factory.mktemp("bon")
    save(folder, "model", reply, TASK, FEW | {"samples": 4})
    return folder


@pytest.mark.parametrize("labels", [1, 2])
def test_the_sample_with_the_highest_reward_is_chosen(run, tmp_path, capsys, labels):
    judge = reward_model(tmp_path, labels=labels)
    output = printed(capsys, "rescore", run, "--json", "--reward-model", judge)
    scores = json.loads(output.out)[TASK]
    assert (scores["majority_acc"], scores["reward_acc"], scores["pass_at_n"]) == (0, 0.75, 1)
    assert (scores["reward_at_1"], scores["reward_at_2"]) == approx((0.25, 0.375))
    assert "8 of 8 inputs filled the reward model's context" in output.err


def test_its_chat_template_is_used(run, tmp_path, capsys):
    template = "{{ messages[1].content | replace('doubt', 'sure') }}"
    judge = reward_model(tmp_path, template=template)
    assert rescored(capsys, run, "--reward-model", judge)[TASK]["reward_acc"] == 1


def test_a_model_with_no_trained_head_is_refused(run, tmp_path, capsys):
    judge = reward_model(tmp_path, kind=LlamaForCausalLM)
    assert "would be random" in refusal(capsys, "rescore", run, "--reward-model", judge)


def test_it_needs_a_model_and_a_best_of_n_run(run, tmp_path, capsys):
    assert "cannot be loaded" in refusal(capsys, "rescore", run, "--reward-model", tmp_path)
    save(tmp_path, "model", right, logic=FEW)
    assert "needs a best-of-N run" in refusal(capsys, "rescore", tmp_path, "--reward-model", "any")
