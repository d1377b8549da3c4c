import pytest
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from tests.support.runs import BIN, SMOL, run
from tests.support.servers import transformers_serve

TASK = "mathgap_transfer"  # its prompts are the shortest
ONE = {"levels": 1, "count": 1}
SHORT = {"apply_chat_template": True, "gen_kwargs": "max_gen_toks=12"}


@pytest.fixture(scope="module")
def hf():
    return HFLM(pretrained=SMOL, device="cpu", dtype="float32", batch_size=4)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    log = tmp_path_factory.mktemp("serve") / "log"
    with transformers_serve(BIN / "transformers", SMOL, log) as url:
        yield {"model": SMOL, "base_url": f"{url}/v1/chat/completions"}


@pytest.fixture(scope="module")
def direct_replies(hf):
    """What transformers itself answers to two of our prompts."""
    replies = []
    for sample in run(lambda _: "", TASK, ONE | {"count": 2}).samples:
        chat = [{"role": "user", "content": sample["arguments"][0][0]}]
        inputs = hf.tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        with torch.no_grad():
            tokens = hf.model.generate(**inputs, max_new_tokens=12, do_sample=False)[0]
        replies.append(
            hf.tokenizer.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        )
    assert all(replies)
    return replies


def test_hf_gives_the_replies_that_transformers_gives(hf, direct_replies):
    assert run(hf, TASK, ONE | {"count": 2}, **SHORT).responses == direct_replies


def test_a_real_server_gives_them_too(served, direct_replies):
    result = run("local-chat-completions", TASK, ONE | {"count": 2}, model_args=served, **SHORT)
    assert [reply.strip() for reply in result.responses] == list(map(str.strip, direct_replies))


def test_hf_sees_the_whole_prompt_in_a_tight_context(hf, monkeypatch):
    prompt = run(lambda _: "", TASK, ONE).samples[0]["arguments"][0][0]
    tokens = hf.tok_encode(prompt)
    seen, generate = [], hf.model.generate
    monkeypatch.setattr(hf.model, "generate", lambda **k: seen.append(k) or generate(**k))
    monkeypatch.setattr(hf, "_max_length", len(tokens) + 5)
    result = run(hf, TASK, ONE)
    assert seen[0]["input_ids"].tolist() == [tokens]
    assert result.config["generation_kwargs"]["max_gen_toks"] == 5


def test_samples_from_hf_differ_and_can_be_reproduced(hf):
    def samples(seed):
        options = SHORT | {"gen_kwargs": f"max_gen_toks=12,top_k=-1,seed={seed}"}
        return run(hf, f"{TASK}_bon", ONE | {"samples": 4}, **options).transcripts[0]["samples"]

    first = samples(1)
    assert len(set(first)) == 4
    assert samples(1) == first != samples(2)


def test_more_samples_from_hf_are_new_ones(hf, tmp_path):
    def samples(count):
        logic = ONE | {"samples": count, "journal": str(tmp_path)}
        return run(hf, f"{TASK}_bon", logic, **SHORT).transcripts[0]["samples"]

    two, four = samples(2), samples(4)
    assert four[:2] == two
    assert len(set(four)) == 4


def test_samples_from_a_real_server_differ(served):
    logic = ONE | {"samples": 4}
    result = run("local-chat-completions", f"{TASK}_bon", logic, model_args=served, **SHORT)
    assert len(set(result.transcripts[0]["samples"])) == 4


def test_the_solver_loop_with_a_real_model(hf):
    options = SHORT | {"gen_kwargs": "max_gen_toks=24"}
    logic = {"sizes": ["2x2"], "count": 1, "rounds": 1}
    result = run(hf, "zebralogic_generated_logiclm", logic, **options)
    formulate, refine, backup = result.transcripts[0]["turns"]
    assert formulate["reason"] and formulate["message"] in refine["prompt"]
    assert formulate["program"] and formulate["program"] in refine["prompt"]
    assert backup["reply"]
    assert result.scores["exec_rate"] == 0


def test_the_loop_of_equations_with_a_real_model(hf):
    options = SHORT | {"gen_kwargs": "max_gen_toks=24", "limit": 1}
    result = run(hf, "mathgap_moved_logiclm", {"rounds": 1, "backup": "none"}, **options)
    formulate, refine = result.transcripts[0]["turns"]
    assert formulate["reply"] and formulate["message"] in refine["prompt"]
    assert result.scores["exec_rate"] == 0


def test_loglikelihoods_are_the_harnesss_own(hf, data):
    result = run(hf, "folio_loglikelihood", limit=1)
    prompt = result.samples[0]["arguments"][0][0]
    expected = hf.loglikelihood(
        [Instance("loglikelihood", {}, (prompt, f" {x}"), 0) for x in "ABC"]
    )
    found = result.transcripts[0]["loglikelihoods"]
    assert list(found.values()) == pytest.approx([score for score, _ in expected])
