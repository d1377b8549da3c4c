"""Streams, settings as typed, a server's hiccups, token budgets, and what is said early."""

import itertools
import json
import re
import sys
import time
from collections import Counter

import pytest

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.backends import streams
from tests.harness.serving import IDS, TASK, choice, id_of, right
from tests.runs.saving import compared, printed, save_served
from tests.support.runs import execute
from tests.support.servers import CutOff, Raw, Stream, events_of

THINKING = [{"type": "thinking", "thinking": "Hm, ünï…"}]


def chat_events(payload):
    return list(events_of(choice({"content": right(payload)}, completion_tokens=5)))


@pytest.mark.parametrize("name", ["local", "anthropic"])
@pytest.mark.parametrize("end", [0, 1])
def test_a_streamed_run_logs_what_an_unstreamed_one_does(serve, name, end):
    def script(payload):
        if name == "local":
            message = {"reasoning_content": "Hm, ünï…", "content": right(payload)}
            body = choice(message, ("stop", "length")[end], prompt_tokens=700, completion_tokens=9)
        else:
            usage = {"input_tokens": 500, "cache_read_input_tokens": 200, "output_tokens": 9}
            body = {
                "content": [*THINKING, {"type": "text", "text": right(payload)}],
                "usage": usage,
            }
            body["stop_reason"] = ("end_turn", "max_tokens")[end]
        return Stream(events_of(body)) if payload["stream"] else body

    server = serve(script, f"{name}-chat-completions")
    streamed, whole = server.run(limit=3), server.run(limit=3, gen_kwargs="stream=False")
    assert [payload["stream"] for payload in server.payloads] == [True] * 3 + [False] * 3
    assert "stream_options" not in server.payloads[-1]
    assert streamed.responses == whole.responses
    assert streamed.responses[0].startswith("<think>Hm, ünï…")
    assert [s["doc"] for s in streamed.samples] == [s["doc"] for s in whole.samples]
    assert streamed.usage == {"output_tokens": 9, "truncated": end}
    assert streamed.input_tokens == 700


def test_a_reply_that_takes_three_times_the_time_out_is_sent_for_once(serve):
    def slowly(events):
        for _ in range(60):
            time.sleep(0.1)
            yield ": still thinking\n\n"
        yield from events

    server = serve(lambda payload: Stream(slowly(chat_events(payload))), timeout=2)
    assert server.run(limit=1).scores["puzzle_acc"] == len(server.payloads) == 1


@pytest.mark.parametrize(
    "rest",
    [
        [None],
        [],
        ['data: {"choi'],
        [{"error": {"message": "Overloaded"}}],
        ['event: error\ndata: {"message": "The engine died"}\n\n', "data: [DONE]\n\n"],
    ],
    ids=str,
)
def test_a_stream_that_breaks_is_asked_again(serve, rest):
    def script(payload):
        events = chat_events(payload)
        return Stream(events[:1] + rest if len(server.payloads) == 1 else events)

    server = serve(script)
    assert (server.run(limit=1).scores["puzzle_acc"], len(server.payloads)) == (1, 2)


def test_a_whole_reply_counts_though_its_connection_then_breaks(serve):
    server = serve(lambda payload: Stream([*chat_events(payload), None]))
    assert server.run(limit=1).scores["puzzle_acc"] == len(server.payloads) == 1


def test_switching_streaming_off_asks_nothing_again(serve, tmp_path):
    server = serve(right)
    for typed in ({}, {"stream": False}):
        server.run(logic={"journal": str(tmp_path)}, limit=1, gen_kwargs=typed)
    assert len(server.payloads) == 1


def test_a_stop_string_that_anthropic_would_not_get_is_refused(serve):
    with pytest.raises(LogicError, match="white space"):
        serve(right, "anthropic-chat-completions").run(limit=1, gen_kwargs={"until": ["\n\n"]})


def test_a_reply_that_only_drips_ends_at_its_deadline(serve, monkeypatch):
    monkeypatch.setattr(streams, "DEADLINE_TIMEOUTS", 0.001)
    server = serve(lambda _: Stream(time.sleep(0.01) or ": ping\n\n" for _ in itertools.count()))
    with pytest.raises(LogicError, match=r"deadline .* raise timeout"):
        server.run(limit=1)
    assert len(server.payloads) == 1


@pytest.mark.parametrize("name", ["stream", "stream_options"])
def test_a_server_that_does_not_stream_is_asked_without(serve, name):
    refusal = Raw(400, {"error": {"message": "You must be verified for this.", "param": name}})
    result = serve(lambda payload: refusal if name in payload else right(payload)).run(limit=3)
    assert result.scores["puzzle_acc"] == 1
    assert result.config["metadata"]["changed_parameters"] == {}


@pytest.mark.parametrize(
    ("typed", "name", "field"),
    [
        ({"reasoning_effort": "max"}, "reasoning_effort", "reasoning_effort"),
        ({"thinking": {"type": "enabled"}}, "thinking", None),
        ({"temperature": 0.6}, "temperature", "temperature"),
        ({"do_sample": False}, "temperature", "temperature"),
        ({"until": ["END"]}, "stop", None),
        ({"seed": 7}, "seed", "seed"),
        ({"stream": True}, "stream", "stream"),
    ],
)
def test_a_typed_setting_is_never_dropped(serve, typed, name, field):
    refusal = Raw(400, {"error": {"message": f"Unsupported value of '{name}'", "param": field}})
    server = serve(lambda payload: refusal if name in payload else right(payload))
    with pytest.raises(LogicError, match=f"Unsupported value of '{name}'"):
        server.run(gen_kwargs=typed)
    assert all(name in payload for payload in server.payloads)


def test_what_the_harness_would_change_is_sent_as_typed_or_stops_the_run(serve):
    server = serve(right, "openai-chat-completions", model="Qwen2.5")
    server.run(limit=1, gen_kwargs={"until": [*"^~|@%"], "seed": 7})
    assert (server.payloads[0]["stop"], server.payloads[0]["seed"]) == ([*"^~|@%"], 7)
    with pytest.raises(LogicError, match=r"would send temperature 1.0, and not 0.6"):
        server.run(gen_kwargs="temperature=0.6")


def test_a_passing_refusal_with_the_word_stop_drops_nothing(serve):
    passing = Raw(400, {"error": {"message": "We had to stop unexpectedly; please try again."}})
    server = serve(lambda p: passing if len(server.payloads) == 1 else right(p), num_concurrent=1)
    assert server.run(limit=3).scores["puzzle_acc"] == 1
    assert all("stop" in payload for payload in server.payloads)


def test_each_problem_and_sample_has_its_own_seed(serve):
    server = serve(right)
    server.run(f"{TASK}_bon", {"samples": 3})
    assert len({payload["seed"] for payload in server.payloads}) == 3 * len(IDS)


def test_a_budget_that_is_ignored_is_sent_under_its_other_name_or_flagged(serve, caplog):
    def script(payload):
        tokens = payload.get("max_tokens", 900) if keeps_it else 900
        return choice({"content": "So"}, "length", completion_tokens=tokens)

    server, keeps_it = serve(script, "openai-chat-completions", num_concurrent=1), True
    assert server.run(limit=3, gen_kwargs="max_gen_toks=50").usage["output_tokens"] == 50
    assert len(server.payloads) == 4
    keeps_it = False
    server.run(limit=3, gen_kwargs="max_gen_toks=50")
    assert "3 replies are longer than their token budget" in caplog.text


def test_azure_keeps_its_connections_and_time_out():
    from lm_eval.models.openai_completions import OpenAIChatCompletion

    from lm_eval_tasks.harness.backends import connect

    class AzureOpenaiChatCompletionsLM(OpenAIChatCompletion):
        api_key = "key"

    model = AzureOpenaiChatCompletionsLM()  # which passes nothing on, as the harness's does
    assert connect(model, {"num_concurrent": 8, "timeout": 900}).capacity == 8
    assert model.timeout == 900


@pytest.mark.parametrize(
    ("response", "address", "options", "said"),
    [
        (choice({"content": None}, "tool_calls"), "/v1/chat/completions", {}, "called a tool"),
        (200, "/v1/chat/completions", {"gen_kwargs": {"tools": []}}, "run no tool calls"),
        (200, "/v1/responses", {}, "cannot use the Responses API"),
        (
            Raw(404, {"error": "Only supported in v1/responses"}),
            "/v1/chat/completions",
            {},
            "proxy",
        ),
        (404, "/v1", {}, "append /chat/completions"),
        (404, "/", {}, "append /v1/chat/completions"),
        (200, "/v1/chat/completions", {"gen_kwargs": "until=5"}, "until takes a text"),
        (200, "/v1/chat/completions", {"limit": -3}, "--limit takes"),
    ],
)
def test_what_cannot_work_stops_early_and_says_why(serve, response, address, options, said):
    server = serve(lambda _: response)
    with pytest.raises(LogicError, match=said):
        server.run(model_args=server.chat | {"base_url": server.url + address}, **options)
    assert len(server.payloads) <= 3


@pytest.mark.parametrize("usage", [{}, {"completion_tokens": 0}])
def test_a_response_with_no_text_and_no_tokens_is_never_a_wrong_answer(serve, usage):
    tries = Counter()

    def script(payload):
        tries[name := id_of(payload)] += 1
        is_void = name == IDS[0] or (name == IDS[1] and tries[name] == 1)
        return choice({"content": None}, **usage) if is_void else right(payload)

    result = serve(script).run()
    assert result.scores["puzzle_acc"] == 19 / 20
    assert result.samples[0]["doc"]["replies"] == [{"tokens": None, "finish": "refused"}]


def test_a_model_that_ends_at_once_is_not_asked_again(serve):
    server = serve(lambda _: choice({"content": ""}, completion_tokens=1))
    assert (server.run(limit=2).scores["no_answer"], len(server.payloads)) == (1, 2)


@pytest.mark.parametrize(
    "shape",
    [
        lambda answer: {"reasoning": answer, "content": None},
        lambda answer: {"reasoning": "Hm.", "content": f"{answer}\n</think>"},
        lambda answer: {"content": f"{answer}</think>\n"},
    ],
)
def test_an_answer_that_is_lost_in_the_thinking_draws_a_warning(serve, caplog, shape):
    serve(lambda payload: choice(shape(right(payload)), completion_tokens=9)).run(limit=2)
    assert re.search("2 of 2 replies have nothing after .* reasoning parser", caplog.text)


def by_length(payload):
    """Puzzle N takes 100 (N + 1) tokens."""
    needed = 100 * (IDS.index(id_of(payload)) + 1)
    if needed > payload["max_tokens"]:
        return choice({"content": "Let me"}, "length", completion_tokens=payload["max_tokens"])
    return choice({"content": right(payload)}, completion_tokens=needed)


@pytest.mark.parametrize(("temperature", "again"), [(0, 15), (1, 20)])
def test_a_larger_budget_asks_only_the_cut_off_replies_if_greedy(
    serve, tmp_path, caplog, temperature, again
):
    def score(budget):
        server.payloads.clear()
        options = {"max_gen_toks": budget, "temperature": temperature}
        return server.run(logic={"journal": str(tmp_path)}, gen_kwargs=options).scores["puzzle_acc"]

    server = serve(by_length)
    assert score(550) == 5 / 20
    assert (score(1000), len(server.payloads)) == (10 / 20, again)
    assert ("would favour short replies" in caplog.text) == bool(temperature)
    assert score(250) == 2 / 20


def test_one_run_gives_the_score_within_each_budget(tmp_path, capsys):
    logic = {"sizes": ["2x2"], "count": 20}
    save_served(tmp_path / "a", by_length, TASK, logic, gen_kwargs="max_gen_toks=1500")
    curve = compared(capsys, tmp_path, tmp_path / "a")[TASK]["by_budget"]["mock"]
    solved = {int(budget): round(20 * share["value"]) for budget, share in curve.items()}
    assert solved == {16: 0, 32: 0, 64: 0, 128: 1, 256: 2, 512: 5, 1024: 10, 1500: 15}


def test_a_long_run_of_zebralogic_shows_its_score_at_the_leaderboards_budget(
    data, tmp_path, capsys
):
    script = lambda _: choice({"content": "Hm."}, completion_tokens=5000)  # noqa: E731
    save_served(tmp_path, script, "zebralogic", {}, limit=2, gen_kwargs="max_gen_toks=9000")
    assert "the leaderboard's 4,096 tokens: mock 0.0" in printed(capsys, "compare", tmp_path).out


def test_the_size_of_a_run_and_its_truncation_are_said_before_it_is_spent(serve, capsys, caplog):
    said = []
    server = serve(lambda _: said.append(caplog.text) or CutOff("So"), num_concurrent=1)
    server.run(f"{TASK}_self_verify", {"rounds": 2})
    announced = "20 requests and up to 40 follow-ups, for at most 245,760 output tokens."
    assert f"Logic tasks: {announced}" in capsys.readouterr().err
    assert "uses one connection" in said[0]
    assert re.search("8 of the first 8 replies were cut off .* max_gen_toks", said[9])
    assert "resume with the setting journal=" in caplog.text


def test_output_that_cannot_be_written_fails_the_run_and_keeps_its_replies(serve, tmp_path):
    def script(payload):
        (tmp_path / "out").touch()  # where a folder was to be made
        return right(payload)

    server = serve(script)
    command = [sys.executable, "-m", "tests.support.lm_eval_quickly", "--tasks", TASK, "-L", 1]
    command += [
        "-M",
        "local-chat-completions",
        "-a",
        json.dumps(server.chat),
        "-o",
        tmp_path / "out",
    ]
    command += ["--apply_chat_template", "--metadata", "logic.sizes=2x2"]
    done = execute(command, check=False, env={"TMPDIR": str(tmp_path)})
    assert done.returncode == 1
    assert "Without --log_samples" in done.stderr
    assert "the results were not written" in done.stderr.splitlines()[-1]
    assert "puzzle_acc" in done.stdout
    assert any(tmp_path.glob("*/journal.sqlite"))
    assert "is not a folder that may be written to" in execute(command, check=False).stderr
    assert len(server.payloads) == 1
