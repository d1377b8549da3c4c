"""Log-likelihoods through a completions API."""

import re
from collections import Counter

import pytest
from transformers import AutoTokenizer

from lm_eval_tasks.engine import queue
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backends import faults
from tests.support.runs import SMOL, run
from tests.support.servers import Raw, model_server

TASK = "proofwriter_generated_loglikelihood"
LIKELIHOODS = {"A": -2.0, "B": -0.5, "C": -1.0}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(faults, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(faults, "LONGEST_WAIT_SECONDS", 0.01)


@pytest.fixture(scope="module")
def echo():
    """A log-probability for each token of the prompt, and for the one that is generated."""
    tokenizer = AutoTokenizer.from_pretrained(SMOL)

    def script(payload):
        prompt = payload["prompt"]
        tokens = tokenizer.encode(prompt) if isinstance(prompt, str) else prompt[0]
        letter = tokenizer.decode(tokens[-1]).strip()
        return body([None, *[-9.0] * (len(tokens) - 2), LIKELIHOODS[letter], -9.0])

    return script


def body(values):
    logprobs = values and {"token_logprobs": values, "top_logprobs": [{"x": -0.1}] * len(values)}
    return {"choices": [{"index": 0, "text": "x", "logprobs": logprobs, "finish_reason": "length"}]}


def evaluate(server, logic=None, **model_args):
    model_args = {"model": SMOL, "base_url": f"{server.url}/v1/completions"} | model_args
    logic = {"levels": 1, "count": 3} | (logic or {})
    return run("local-completions", TASK, logic, model_args=model_args)


def weighed(result):
    return [transcript["loglikelihoods"] for transcript in result.transcripts]


@pytest.mark.parametrize(
    "fault", [429, 503, Raw(None), {"error": "busy"}, {"choices": []}], ids=str
)
def test_a_passing_fault_is_waited_out(echo, fault):
    tries = Counter()

    def script(payload):
        tries[str(payload)] += 1
        return fault if tries[str(payload)] <= 5 else echo(payload)

    with model_server(script) as server:
        assert weighed(evaluate(server, num_concurrent=4)) == [LIKELIHOODS] * 3
    assert list(tries.values()) == [6] * 9


def test_a_prompt_that_is_sent_as_text_is_not_cut(echo):
    with model_server(echo) as server:
        result = evaluate(server, tokenized_requests=False, max_length=16)
    assert weighed(result) == [LIKELIHOODS] * 3
    assert server.payloads[0]["prompt"] == f"{result.samples[0]['arguments'][0][0]} A"


@pytest.mark.parametrize("values", [None, [-0.1]], ids=["none", "only of the new token"])
def test_a_server_that_does_not_echo_gets_no_score(values):
    with (
        model_server(lambda _: body(values)) as server,
        pytest.raises(LogicError, match="no log-probabilities of the prompt"),
    ):
        evaluate(server)


def test_a_refusal_stops_the_run_and_what_was_paid_for_is_kept(echo, monkeypatch, tmp_path):
    monkeypatch.setattr(queue, "_BETWEEN_SAVES", 2)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    refusal = Raw(400, {"error": {"message": "No credit."}})
    with model_server(lambda p: refusal if refusal and server.payloads[6:] else echo(p)) as server:
        with pytest.raises(LogicError, match=r"HTTP 400: No credit\. 2 replies are saved") as stop:
            evaluate(server)
        refusal = None
        journal = re.search(r"journal=(.*)\.", str(stop.value))[1]
        assert weighed(evaluate(server, {"journal": journal})) == [LIKELIHOODS] * 3
    times_asked = Counter(map(str, server.payloads))
    assert list(times_asked.values())[:6] == [1] * 6


@pytest.mark.parametrize(("skipped", "given"), [(1, "8 of 9"), (9, "no")])
def test_scores_that_a_class_skips_do_not_shift_to_other_options(skipped, given, tmp_path):
    def script(payload):
        if len(server.payloads) <= skipped:
            return body(None)
        prompt = payload["prompt"]
        answer = body([None, LIKELIHOODS[prompt[-1]], -9.0])
        offsets = [0, len(prompt) - len(" A"), len(prompt)]
        answer["choices"][0]["logprobs"] |= {"tokens": ["x"] * 3, "text_offset": offsets}
        return answer

    logic = {"levels": 1, "count": 3, "journal": str(tmp_path), "model_id": "model"}
    with model_server(script) as server:
        with pytest.raises(LogicError, match=f"GGUFLM gives {given} log-likelihoods"):
            run("gguf", TASK, logic, model_args={"base_url": server.url})
        rerun = run("gguf", TASK, logic, model_args={"base_url": server.url})
    assert weighed(rerun) == [LIKELIHOODS] * 3


def test_progress_is_in_plain_lines_where_there_is_no_terminal(echo, monkeypatch, capsys):
    monkeypatch.setattr("lm_eval_tasks.progress._SECONDS_A_LINE", 0)
    with model_server(echo) as server:
        evaluate(server)
    assert "lm-eval-logic: log-likelihoods: 9 of 9" in capsys.readouterr().err.split("\n")
