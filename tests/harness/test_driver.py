import json
from contextlib import closing
from queue import SimpleQueue
from types import SimpleNamespace

import pytest
from lm_eval.utils import sanitize_list

from lm_eval_tasks import __version__
from lm_eval_tasks.engine.diagnostics import progress
from lm_eval_tasks.errors import LogicError
from tests.support.runs import FEW, Scripted, right, run, wrong

TASK = "zebralogic_generated"


class Limited(Scripted):
    """Has a context, at one token per word."""

    def __init__(self, script, max_length):
        super().__init__(script)
        self.max_length = max_length

    def tok_encode(self, text):
        return text.split()


def sent(logic=FEW, **options):
    model = Scripted(right)
    run(model, TASK, logic, **options)
    return model.requests[0].args


def test_all_problems_go_in_one_greedy_call_without_their_gold():
    model = Scripted(right)
    result = run(model, TASK, FEW)
    assert [len(call) for call in model.calls] == [4]
    assert [request.doc for request in model.requests] == [
        {"id": s["doc"]["id"]} for s in result.samples
    ]
    greedy = {"until": [], "max_gen_toks": 4096, "do_sample": False, "temperature": 0.0}
    assert all(request.args[1] == greedy for request in model.requests)
    assert result.responses == list(map(right, model.requests))
    assert [s["arguments"][0] for s in result.samples] == [r.args for r in model.requests]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("temperature=0.7", {"do_sample": True, "temperature": 0.7}),
        ("do_sample=true", {"do_sample": True, "temperature": 1.0}),
        ("do_sample=false,temperature=0.7", {"do_sample": False, "temperature": 0.0}),
        ("do_sample=true,temperature=0", {"do_sample": False, "temperature": 0.0}),
        ("max_tokens=9,top_p=0.5,until=END", {"max_gen_toks": 9, "top_p": 0.5, "until": ["END"]}),
    ],
)
def test_gen_kwargs_are_made_consistent(given, expected):
    assert sent(gen_kwargs=given)[1].items() >= expected.items()


@pytest.mark.parametrize("given", ["max_gen_toks=0", "max_gen_toks=lots", "temperature=-1"])
def test_senseless_gen_kwargs_are_refused(given):
    with pytest.raises(LogicError, match=given.partition("=")[0]):
        sent(gen_kwargs=given)


def test_system_instruction_and_chat_template():
    plain = sent()[0]
    assert sent(system_instruction="Be brief.")[0] == f"Be brief.\n\n{plain}"
    chat = sent(system_instruction="Be brief.", apply_chat_template=True)[0]
    assert chat == f"<|system|>Be brief.<|user|>{plain}<|assistant|>"


def test_limit_and_unsorted_samples():
    ids = [sample["doc"]["id"] for sample in run(right, TASK, FEW).samples]
    assert [s["doc"]["id"] for s in run(right, TASK, FEW, limit=0.5).samples] == ids[:2]
    chosen = run(right, TASK, FEW, samples={TASK: [3, 0]}).samples
    assert [(s["doc_id"], s["doc"]["id"]) for s in chosen] == [(3, ids[3]), (0, ids[0])]
    for bad in ([4], [-1], [1, 1]):
        with pytest.raises(LogicError, match="--samples"):
            run(right, TASK, FEW, samples={TASK: bad})


def test_use_cache(tmp_path):
    run(right, TASK, FEW, use_cache=str(tmp_path / "cache"))
    again = Scripted(wrong)
    assert run(again, TASK, FEW, use_cache=str(tmp_path / "cache")).scores["puzzle_acc"] == 1
    assert not again.calls


def test_cache_requests_never_scores_stale_prompts(tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path))
    for seed in (1, 2):
        result = run(right, TASK, FEW | {"seed": seed}, cache_requests=True)
        assert all(s["doc"]["puzzle"] in s["arguments"][0][0] for s in result.samples)
    assert not list(tmp_path.iterdir())


def test_predict_only_keeps_the_replies():
    result = run(lambda _: "Hello", TASK, FEW, predict_only=True)
    assert (result.responses, result.scores) == (["Hello"] * 4, {"bypass": None})


def test_the_results_record_what_was_in_force_and_no_key():
    config = run(right, TASK, FEW, model_args={"api_key": "sk-hush"}).config
    metadata = config["metadata"]
    assert metadata["logic"] == {**FEW, "seed": 0, "thinking": False, "journal": None}
    assert (metadata["plugin_version"], len(metadata["data_sha256"])) == (__version__, 64)
    assert config["generation_kwargs"]["max_gen_toks"] == 4096
    assert "sk-hush" not in json.dumps(config)


@pytest.mark.parametrize(
    "logic",
    [{"cuont": 1}, {"count": 0}, {"count": True}, {"count": "3"}, {"sizes": 4}, {"sizes": []},
     {"sizes": ["big"]}, {"sizes": ["4x4", "4*4"]}, {"sizes": ["1x4"]}, {"seed": -1},
     {"thinking": "yes"}],
)  # fmt: skip
def test_a_bad_setting_is_named(logic):
    with pytest.raises(LogicError, match=next(iter(logic))):
        run(right, TASK, logic)


def test_idle_and_misplaced_settings_draw_a_warning(caplog):
    run(right, TASK, FEW | {"rounds": 2}, model_args={"sizes": ["2x2"]})
    assert "No task of this run uses the setting rounds." in caplog.text
    assert 'Ignoring sizes: settings go under "logic"' in caplog.text


def test_num_fewshot_is_refused():
    with pytest.raises(LogicError, match="prompt is fixed"):
        run(right, TASK, FEW, num_fewshot=2)


def test_the_budget_is_lowered_to_fit_with_one_warning(caplog):
    model = Limited(right, 1000)
    result = run(model, f"{TASK},{TASK}_self_verify", FEW)
    for prompt, kwargs in (request.args for request in model.requests):
        room = 1000 - len(prompt.split())
        assert 0.93 * room < kwargs["max_gen_toks"] <= room
    budgets = [sample["arguments"][0][1]["max_gen_toks"] for sample in result.samples]
    assert result.config["metadata"]["budget"] == {
        "requested": 4096, "lowest": min(budgets), "highest": max(budgets), "lowered_prompts": 4,
    }  # fmt: skip
    assert caplog.text.count("Raise max_length") == 1


def test_a_prompt_that_does_not_fit_stops_the_run_before_any_reply():
    model = Limited(right, 300)
    with pytest.raises(LogicError, match=r"6x6-0 takes .* Raise max_length"):
        run(model, TASK, {"sizes": ["2x2", "6x6"], "count": 1})
    assert not model.calls


def test_a_chat_model_without_its_template_draws_a_warning(caplog):
    model = Scripted(right)
    model.tokenizer = SimpleNamespace(chat_template="{{ messages }}")
    run(model, TASK, FEW, apply_chat_template=True)
    assert "--apply_chat_template" not in caplog.text
    run(model, TASK, FEW)
    assert "--apply_chat_template is not set" in caplog.text


def test_a_lone_surrogate_cannot_spoil_the_samples_file():
    assert run(lambda _: "a\ud800b", TASK, FEW).responses[0].encode() == b"a?b"


def test_the_last_reply_of_a_batch_is_shown_while_the_next_batch_runs(monkeypatch):
    written = SimpleQueue()
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    monkeypatch.setattr(progress, "print", lambda line, **_: written.put(line), raising=False)
    with closing(progress.Progress(16)) as display:
        for count in range(1, 9):
            display.done = display.generated = count
            display.show(16 - count)
        lines = iter(lambda: written.get(timeout=60), None)
        assert any("8/16 problems, 8 replies, about" in line for line in lines)


def test_one_line_of_progress_without_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 3600)
    run(right, f"{TASK},{TASK}_self_verify", FEW)
    _plan, line = [line for line in capsys.readouterr().err.splitlines() if "Logic tasks" in line]
    assert line.startswith("Logic tasks: 8/8 problems, 12 replies, took ")


def test_a_bar_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    run(right, TASK, FEW)
    assert "\rLogic tasks: 100%|" in capsys.readouterr().err


def test_saving_a_response_does_not_copy_it():
    (sample,) = run(right, TASK, FEW, limit=1).samples
    assert sanitize_list(sample["resps"])[0][0] is sample["resps"][0][0]
