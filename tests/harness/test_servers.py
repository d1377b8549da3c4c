"""What real servers do: faults, refusals and the shapes of their responses."""

import json
import random
import re
import threading
import time
import zlib
from collections import Counter
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import saving
from lm_eval_tasks.harness.backends import faults
from tests.harness.serving import FILTERED, IDS, TASK, choice, id_of, right, text_of
from tests.support.programs import loop_reply
from tests.support.runs import grid_reply, puzzle_with_id
from tests.support.servers import CutOff, Raw, free_port


@pytest.mark.parametrize(
    "fault",
    [
        429,
        500,
        503,
        529,
        408,
        Raw(None),
        Raw(502, "<html>Bad gateway</html>"),
        Raw(200, "<html>Please wait</html>"),
        {"error": {"message": "Provider returned error", "code": 502}},
        {"choices": []},
        {"choices": None},
        {"choices": [{"index": 0}]},
        choice({"content": "Half a rep"}, "error"),
        {"text": "Half a rep", "meta_info": {"finish_reason": {"type": "abort"}}},
    ],
    ids=str,
)
def test_a_passing_fault_is_waited_out(serve, fault):
    tries = Counter()

    def script(payload):
        tries[id_of(payload)] += 1
        return fault if tries[id_of(payload)] <= 5 else right(payload)

    result = serve(script).run(limit=3)
    assert (result.scores["puzzle_acc"], list(tries.values())) == (1, [6] * 3)


def test_a_request_that_times_out_is_sent_again(serve):
    answered = threading.Event()

    def script(payload):
        if len(server.payloads) == 1:
            answered.wait()
        answered.set()
        return right(payload)

    server = serve(script, timeout=1)
    assert server.run(limit=1).scores["puzzle_acc"] == 1
    assert len(server.payloads) >= 2


@pytest.mark.parametrize("spell", [str, lambda wait: formatdate(time.time() + wait, usegmt=True)])
def test_retry_after_is_heeded(serve, monkeypatch, spell):
    waits = []
    monkeypatch.setattr(
        "lm_eval_tasks.harness.backends.client.Client._pause",
        lambda _, __, wait: waits.append(wait),
    )
    server = serve(lambda p: right(p) if waits else Raw(429, {}, {"Retry-After": spell(200)}))
    assert server.run(limit=1).scores["puzzle_acc"] == 1
    assert 100 < waits[0] <= 200


def test_an_outage_is_given_four_minutes_and_a_wrong_address_half_a_minute(monkeypatch):
    monkeypatch.undo()

    def seconds_tried(last_reply):
        now, backoff = [1000.0], faults.Backoff(3)
        monkeypatch.setattr(faults, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
        while wait := backoff.next_wait(faults.Fault("unreachable", ""), last_reply):
            now[0] += wait
        return now[0] - 1000

    assert 240 <= seconds_tried(last_reply=999) < 255
    assert 30 <= seconds_tried(last_reply=None) < 45


@pytest.mark.parametrize("journal", [True, False])
def test_after_a_long_outage_the_run_stops_and_everything_is_saved(
    serve, monkeypatch, tmp_path, journal
):
    monkeypatch.setattr(faults, "OUTAGE_SECONDS", 0.05)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    up = set(IDS[:12])
    server = serve(lambda p: right(p) if id_of(p) in up and len(server.payloads) <= last else 503)
    last = 15
    with pytest.raises(LogicError, match=r"^[^\n]*no reply to [^\n]*HTTP 503[^\n]*$") as stop:
        server.run(logic={"journal": str(tmp_path / "journal")} if journal else {})
    saved = int(re.search(r"(\d+) replies", str(stop.value))[1])
    assert saved == sum(id_of(payload) in up for payload in server.payloads[:last])

    (folder,) = (path.parent for path in tmp_path.glob("*/journal.sqlite"))
    assert journal or f"journal={folder}" in str(stop.value)
    up, last = set(IDS), 20
    server.payloads.clear()
    assert server.run(logic={"journal": str(folder)}).scores["puzzle_acc"] == 1
    assert len(server.payloads) == 20 - saved


@pytest.mark.parametrize("ending", ["well", "with a refusal", "in a later error"])
def test_the_spare_journal_is_kept_unless_the_run_ends_well(serve, monkeypatch, tmp_path, ending):
    at_exit = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        saving, "atexit", SimpleNamespace(register=lambda *call: at_exit.append(call))
    )
    monkeypatch.setattr(saving, "sys", SimpleNamespace())
    refused = IDS[1:2] if ending == "with a refusal" else []
    serve(lambda p: FILTERED if id_of(p) in refused else right(p)).run()
    if ending == "in a later error":
        saving.sys.last_value = OSError()
    for function, *arguments in at_exit:
        function(*arguments)
    assert any(tmp_path.glob("*/journal.sqlite")) is (ending != "well")


def test_a_server_that_comes_to_refuse_everything_stops_the_run(serve):
    broke = Raw(400, {"error": {"message": "Your credit balance is too low."}})
    server = serve(lambda payload: right(payload) if len(server.payloads) <= len(IDS) else broke)
    with pytest.raises(LogicError, match="credit balance"):
        server.run(f"{TASK}_self_verify")


def test_a_budget_that_is_too_large_is_not_sent_under_a_name_that_the_server_ignores(serve):
    large = Raw(400, {"error": {"message": "max_tokens=4096 cannot be greater than 2048"}})
    server = serve(lambda payload: large if "max_tokens" in payload else CutOff("Only sixteen"))
    with pytest.raises(LogicError, match="cannot be greater than 2048"):
        server.run()


def test_one_refusal_among_a_thousand_costs_one_item(serve, tmp_path, caplog):
    logic = {"count": 1000, "journal": str(tmp_path)}
    marked = puzzle_with_id("zebra-s0-3x3-500")["puzzle"]
    server = serve(lambda payload: FILTERED if marked in text_of(payload) else "No idea.")
    for requests in (1000, 1):
        server.payloads.clear()
        result = server.run(logic=logic | {"sizes": ["3x3"]}, bootstrap_iters=0)
        assert len(server.payloads) == requests
        assert Counter(result.responses) == {"No idea.": 999, "": 1}
        assert result.config["metadata"]["replies"]["refused"] == 1
    assert result.samples[500]["doc"]["replies"] == [{"tokens": None, "finish": "refused"}]
    assert "zebra-s0-3x3-500: HTTP 400: The prompt was filtered." in caplog.text


@pytest.mark.parametrize(
    "refusal",
    [
        FILTERED,
        413,
        choice({"content": None}, "content_filter"),
        choice({"content": None, "refusal": "I cannot help with that."}),
        Raw(400, {"message": "'max_tokens' is too large: the context holds 4096 tokens"}),
        500,
        429,
    ],
    ids=str,
)
def test_a_refused_problem_stays_in_the_denominator(serve, monkeypatch, refusal):
    monkeypatch.setattr(faults, "OUTAGE_SECONDS", 0.05)
    server = serve(lambda p: refusal if id_of(p) == IDS[3] else right(p), num_concurrent=1)
    result = server.run(logic={"count": 5, "max_refused": 0.2})
    assert result.scores["puzzle_acc"] == 4 / 5
    assert result.config["metadata"]["changed_parameters"] == {}


@pytest.mark.parametrize("method", ["_bon", "_self_verify", "_logiclm"])
def test_nothing_more_is_asked_of_a_refused_problem(serve, method):
    def script(payload):
        if id_of(payload) == IDS[3]:
            return FILTERED
        return loop_reply(id_of(payload), text_of(payload), first="good", then="good")

    server = serve(script)
    result = server.run(TASK + method, {"count": 5, "max_refused": 0.2, "samples": 2})
    assert result.scores["puzzle_acc"] == 4 / 5
    assert len({text_of(p) for p in server.payloads if id_of(p) == IDS[3]}) == 1


def test_a_refused_follow_up_leaves_the_earlier_answer_and_counts(serve, caplog):
    server = serve(lambda payload: FILTERED if len(payload["messages"]) > 1 else right(payload))
    result = server.run(f"{TASK}_self_verify", {"max_refused": 1})
    assert result.scores["puzzle_acc"] == 1
    assert result.config["metadata"]["replies"]["refused"] == len(IDS)
    assert "the server refused 20 requests" in caplog.text
    with pytest.raises(LogicError, match="past max_refused"):
        server.run(f"{TASK}_self_verify")


def test_too_many_refusals_stop_the_run(serve):
    server = serve(lambda payload: FILTERED if id_of(payload) in IDS[5:7] else right(payload))
    with pytest.raises(LogicError, match=r"2 of 20 .* max_refused .* The prompt was filtered"):
        server.run()
    assert server.run(logic={"max_refused": 0.1}).scores["puzzle_acc"] == 18 / 20


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_when_the_first_requests_all_fail_the_server_has_the_word(serve, status):
    server = serve(lambda _: Raw(status, {"error": {"message": "No model\n\x1b[2J of that name"}}))
    with pytest.raises(LogicError, match=rf"HTTP {status}: No model \[2J of that name"):
        server.run(logic={"max_refused": 1})
    assert len(server.payloads) < len(IDS)


def openai_error(name, words="is not supported with this model."):
    return {"error": {"message": f"Unsupported parameter: '{name}' {words}", "param": name}}


@pytest.mark.parametrize(
    ("name", "complaints", "changed"),
    [
        (
            "local-chat-completions",
            {
                "max_tokens": openai_error("max_tokens", "Use 'max_completion_tokens' instead."),
                "stop": openai_error("stop"),
                "temperature": openai_error("temperature"),
            },
            {"max_tokens": "max_completion_tokens", "until": None, "temperature": None},
        ),
        (
            "local-chat-completions",
            {"seed": [{"error": {"message": 'Invalid JSON payload. Unknown name "seed".'}}]},
            {"seed": None},
        ),
        (
            "openai-chat-completions",
            {
                name: {"message": {"detail": [{"loc": ["body", name], "msg": "Extra inputs"}]}}
                for name in ("seed", "max_completion_tokens")
            },
            {"seed": None, "max_completion_tokens": "max_tokens"},
        ),
        (
            "local-chat-completions",
            {"stop": {"error": {"metadata": {"raw": json.dumps(openai_error("stop"))}}}},
            {"until": None},
        ),
        (
            "anthropic-chat-completions",
            {"temperature": {"error": {"message": "`temperature` is deprecated for this model."}}},
            {"temperature": None},
        ),
    ],
)
def test_a_refused_parameter_is_dropped_or_renamed(
    serve, tmp_path, caplog, name, complaints, changed
):
    def script(payload):
        refused = [body for key, body in complaints.items() if key in payload]
        return Raw(400, refused[0]) if refused else right(payload)

    server = serve(script, name)
    first = server.run(logic={"journal": str(tmp_path)})
    assert first.scores["puzzle_acc"] == 1
    assert len(server.payloads) <= len(IDS) + 4 * len(complaints)
    assert 4096 in server.payloads[-1].values()
    assert caplog.text.count("The server refuses") == len(complaints)
    assert first.config["metadata"]["changed_parameters"] == changed
    temperature = None if "temperature" in changed else 0
    assert first.config["generation_kwargs"]["temperature"] == temperature
    assert first.samples[0]["arguments"][0][1]["temperature"] == temperature
    assert server.run(logic={"journal": str(tmp_path)}).config == first.config


@pytest.mark.parametrize("varied", [True, False])
def test_best_of_n_without_a_temperature_still_samples_or_stops(serve, varied):
    def script(payload):
        if "temperature" in payload:
            return Raw(400, openai_error("temperature"))
        return right(payload) + (f" {payload['seed']}" if varied else "")

    server = serve(script)
    if varied:
        assert server.run(f"{TASK}_bon", {"samples": 3}).scores["pass_at_n"] == 1
    else:
        with pytest.raises(LogicError, match="best-of-N cannot run"):
            server.run(f"{TASK}_bon", {"samples": 3})


def thinking_block(thought):
    return {"type": "thinking", "thinking": thought}


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("local", lambda t, a, end: choice({"content": a, "reasoning": t}, end)),
        ("local", lambda t, a, end: choice({"content": a, "reasoning_content": t}, end)),
        (
            "local",
            lambda t, a, end: choice(
                {
                    "content": [
                        thinking_block([{"type": "text", "text": t}]),
                        *([{"type": "text", "text": a}] if a else []),
                    ]
                },
                end,
            ),
        ),
        (
            "anthropic",
            lambda t, a, end: {
                "content": [
                    thinking_block(t),
                    {"type": "redacted_thinking", "data": "x"},
                    *([{"type": "text", "text": a}] if a else []),
                ],
                "stop_reason": {"stop": "end_turn", "length": "max_tokens"}[end],
            },
        ),
    ],
)
@pytest.mark.parametrize("model_args", [{}, {"think_end_token": "</think>"}])
def test_thinking_that_comes_apart_is_logged_and_not_graded(serve, name, shape, model_args):
    def script(payload):
        if id_of(payload) == IDS[0]:
            return shape(right(payload), None, "length")
        draft = grid_reply(puzzle_with_id(id_of(payload)), swap=True)
        return shape(f"A draft: {draft}", right(payload), "stop")

    result = serve(script, f"{name}-chat-completions", **model_args).run(limit=4)
    assert (result.scores["puzzle_acc"], result.scores["no_answer"]) == (3 / 4, 1 / 4)
    assert result.usage["truncated"] == 1 / 4
    assert result.responses[1].startswith("<think>A draft")


def test_a_think_end_token_that_never_shows_does_not_zero_the_run(serve, caplog):
    def script(payload):
        return CutOff(right(payload)) if id_of(payload) == IDS[0] else right(payload)

    result = serve(script, think_end_token="</think>").run(limit=4)
    assert result.scores["puzzle_acc"] == 3 / 4
    assert "no reply holds the think_end_token" in caplog.text


def test_hidden_thinking_counts_among_the_tokens_and_a_cut_prompt_is_noticed(serve, caplog):
    usage = {"prompt_tokens": 50, "completion_tokens": 10, "total_tokens": 160}
    result = serve(lambda _: choice({"content": "Hm."}, **usage)).run(limit=2)
    assert result.usage["output_tokens"] == 110
    assert "it has probably cut them" in caplog.text


def test_a_server_that_does_not_say_how_replies_end_gets_no_figures(serve):
    result = serve(lambda _: {"choices": [{"message": {"content": "Hm."}}]}).run(limit=2)
    assert result.usage == {"output_tokens": None, "truncated": None}


def test_the_users_headers_and_concurrency_are_kept(serve):
    together, lock, counts = threading.Barrier(3), threading.Lock(), Counter()

    def script(payload):
        with lock:
            counts["open"] += 1
            counts["most"] = max(counts["most"], counts["open"])
        together.wait(60)
        with lock:
            counts["open"] -= 1
        return "Hm."

    server = serve(script, num_concurrent=3, header={"X-Team": "logic"})
    server.run(f"{TASK}_bon", {"samples": 6}, limit=1)
    assert counts["most"] == 3
    assert {headers["X-Team"] for headers in server.headers} == {"logic"}


def test_a_conversation_goes_on_while_another_waits_for_its_first_reply(serve):
    refined = threading.Event()

    def script(payload):
        if id_of(payload) == IDS[0]:
            return "Late." if refined.wait(120) else 400
        reply = loop_reply(id_of(payload), text_of(payload), first="broken", then="good")
        if sum(id_of(earlier) == IDS[1] for earlier in server.payloads) == 2:
            refined.set()
        return reply

    server = serve(script)
    assert server.run(f"{TASK}_logiclm", limit=2).scores["puzzle_acc"] == 1 / 2


def test_the_order_in_which_replies_finish_changes_nothing(serve):
    tasks = ",".join(TASK + method for method in ("", "_bon", "_self_verify", "_logiclm_pp"))
    chance, orders, outputs = random.Random(0), set(), []

    def script(payload):
        time.sleep(chance.random() / 50)
        order.append(luck := zlib.crc32(json.dumps(payload).encode()))
        if luck % 23 == 0:
            return FILTERED
        plan = {
            step: ("good", "broken")[luck >> at & 1] for at, step in enumerate(("first", "then"))
        }
        reply = loop_reply(id_of(payload), text_of(payload), **plan)
        return CutOff(reply) if luck % 5 == 0 else reply

    server = serve(script, num_concurrent=8)
    for _ in range(10):
        order = []
        output = server.run(tasks, {"count": 5, "samples": 3, "rounds": 2, "max_refused": 1}).output
        orders.add(tuple(order))
        outputs.append([output[key] for key in ("results", "samples", "configs")])
    assert len(orders) == 10
    assert all(output == outputs[0] for output in outputs)


@pytest.mark.parametrize("name", ["api_key", "code", "sig", "accessToken"])
@pytest.mark.parametrize("status", [None, 400, 401, 500])
def test_no_key_reaches_a_message(serve, monkeypatch, caplog, name, status):
    monkeypatch.setattr(faults, "FIRST_REPLY_SECONDS", 0.01)
    said = "hush-query, sk-from-the-environment and hush-header are bad keys"
    server = serve(lambda _: Raw(status, {"error": said}))
    address = server.url if status else f"http://127.0.0.1:{free_port()}"
    model_args = server.chat | {"base_url": f"{address}/v1/chat/completions?{name}=hush-query"}
    headers = {"extra_headers": {"Authorization": "Bearer hush-header"}}
    with pytest.raises(LogicError) as stop:
        server.run(limit=1, model_args=model_args, gen_kwargs=headers)
    own = [r.getMessage() for r in caplog.records if r.name != "lm_eval.evaluator"]
    assert not re.search("hush|sk-from", " ".join([str(stop.value), *own]))


def test_a_header_in_gen_kwargs_is_sent_but_not_saved(serve):
    server = serve(right)
    result = server.run(limit=1, gen_kwargs={"extra_headers": {"api-key": "hush-header"}})
    assert "hush-header" in json.dumps(server.payloads)
    assert "hush" not in json.dumps([result.config, result.samples])


def test_what_cannot_be_served_is_said_before_any_request(serve, monkeypatch, data):
    server = serve(right, "openai-chat-completions")
    with pytest.raises(LogicError, match="add --apply_chat_template"):
        server.run(apply_chat_template=False)
    with pytest.raises(LogicError, match="n asks for several replies"):
        server.run(gen_kwargs="n=4")
    with pytest.raises(LogicError, match="gives no log-likelihoods"):
        server.run(f"{TASK},folio_loglikelihood", limit=1)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(LogicError, match="OPENAI_API_KEY"):
        server.run()
    assert not server.payloads
