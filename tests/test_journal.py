import multiprocessing
import os
import random
import resource
import shutil
import sqlite3
import threading
import time
import zlib
from contextlib import closing

import pytest
from lm_eval.models.huggingface import HFLM
from sqlitedict import SqliteDict

from lm_eval_tasks.engine.backend import Completion
from lm_eval_tasks.engine.journal import Journal
from lm_eval_tasks.errors import LogicError
from tests.support.engines import save_tiny_checkpoint, script_hf
from tests.support.runs import FEW, Scripted, Templated, right, run
from tests.support.servers import model_server

TASK = "zebralogic_generated"


def deterministic(payload):
    return f"reply {zlib.crc32(repr((payload['messages'], payload['seed'])).encode())}"


def test_a_run_killed_ten_times_gives_the_results_of_an_unbroken_one(tmp_path):
    tasks, concurrent = [f"{TASK}_bon", f"{TASK}_self_verify"], 4
    logic = {"sizes": ["2x2"], "count": 30, "samples": 4, "rounds": 3}
    chance, doom = random.Random(0), {}
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        [
            "tests.support.runs",
            "lm_eval.models.openai_completions",
            "lm_eval_tasks.harness.task",
            "torch",
        ]
    )

    def script(payload):
        if len(server.payloads) >= doom.get("at", float("inf")) and doom.pop("at", None):
            threading.Timer(chance.uniform(0, 0.01), doom["process"].kill).start()
        return deterministic(payload)

    with model_server(script) as server:
        options = {"model_args": server.chat | {"num_concurrent": concurrent}}
        options["apply_chat_template"] = True
        arguments = ("local-chat-completions", ",".join(tasks))
        unbroken = run(*arguments, logic, **options).output
        needed = len(server.payloads)
        server.payloads.clear()

        logic["journal"] = str(tmp_path)
        for _ in range(10):
            process = processes.Process(target=run, args=(*arguments, logic), kwargs=options)
            doom.update(process=process, at=len(server.payloads) + chance.randint(1, 16))
            process.start()
            process.join()
            assert process.exitcode == -9
        before_last = len(server.payloads)
        resumed = run(*arguments, logic, **options).output
    assert resumed["results"] == unbroken["results"]
    assert resumed["samples"] == unbroken["samples"]
    assert (
        len(server.payloads) - before_last
        < needed
        <= len(server.payloads)
        <= needed + 10 * concurrent
    )


def test_raising_samples_generates_only_the_new_ones(tmp_path):
    with model_server(deterministic) as server:

        def samples(count):
            server.payloads.clear()
            logic = FEW | {"samples": count, "journal": str(tmp_path)}
            options = {"model_args": server.chat, "apply_chat_template": True}
            return run("local-chat-completions", f"{TASK}_bon", logic, **options).transcripts[0][
                "samples"
            ]

        eight, sixteen = samples(8), samples(16)
        assert len(server.payloads) == 4 * 8
    assert sixteen[:8] == eight
    assert len(set(sixteen)) == 16


@pytest.mark.parametrize(
    ("model_args", "options", "asked_again"),
    [
        ({"api_key": "sk-other", "auth_token": "other", "num_concurrent": 2}, {}, 0),
        ({"model": "other"}, {}, 4),
        ({"revision": "other"}, {}, 4),
        ({}, {"gen_kwargs": "top_p=0.5"}, 4),
        ({}, {"system_instruction": "Be brief."}, 4),
    ],
)
def test_the_key_holds_what_affects_output_and_no_secret(
    tmp_path, model_args, options, asked_again
):
    with model_server(deterministic) as server:
        for arguments, more in (({"api_key": "sk-hush"}, {}), (model_args, options)):
            server.payloads.clear()
            logic, more = FEW | {"journal": str(tmp_path)}, {"apply_chat_template": True, **more}
            run("local-chat-completions", TASK, logic, model_args=server.chat | arguments, **more)
    assert len(server.payloads) == asked_again
    assert b"sk-" not in (tmp_path / "journal.sqlite").read_bytes()


@pytest.mark.parametrize("date", ['strftime_now("%d %B %Y")', "strftime_now( '%Y-%m-%d' )"])
def test_a_template_that_writes_the_date_resumes_on_another_day(tmp_path, monkeypatch, date):
    def run_in(zone, heading="Today"):
        model = Templated(right, f"{heading}: {{{{ {date} }}}} {{{{ messages[0].content }}}}")
        try:
            with monkeypatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                run(model, TASK, FEW | {"journal": str(tmp_path)}, apply_chat_template=True)
        finally:
            time.tzset()
        return model.prompts

    west, east = "WEST+12", "EAST-14"  # 26 hours apart
    first = run_in(west)
    assert len(first) == 4
    assert run_in(east) == []
    other = run_in(east, heading="Date")
    assert len(other) == 4
    assert other[0].removeprefix("Date") != first[0].removeprefix("Today")


@pytest.mark.parametrize("store", ["journal", "use_cache"])
def test_another_checkpoint_at_the_same_path_gets_none_of_the_replies(tmp_path, store):
    path, weights = tmp_path / "model", tmp_path / "model/model.safetensors"
    logic = FEW | {"journal": str(path)} if store == "journal" else FEW
    options = {"use_cache": str(tmp_path / "cache")} if store == "use_cache" else {}

    def replies(text):
        lm = script_hf(HFLM(str(path), device="cpu"), lambda _: text)
        return set(run(lm, TASK, logic, **options).responses)

    save_tiny_checkpoint(path)
    first = weights.stat()
    assert replies("first") == replies("again") == {"first"}
    shutil.copyfile(
        save_tiny_checkpoint(tmp_path / "other", seed=1) + "/model.safetensors", weights
    )
    os.utime(weights, ns=(first.st_atime_ns, first.st_mtime_ns))
    assert replies("second") == {"second"}


def test_a_model_trained_in_memory_gets_none_of_its_earlier_replies(tmp_path):
    lm = HFLM(save_tiny_checkpoint(tmp_path / "model"), device="cpu")
    logic = FEW | {"journal": str(tmp_path / "journal")}
    run(script_hf(lm, lambda _: "before"), TASK, logic)
    lm.model.lm_head.weight.data[0, 0] += 1
    assert run(script_hf(lm, lambda _: "after"), TASK, logic).responses == ["after"] * 4


def test_one_cache_file_serves_each_server_its_own_replies(tmp_path):
    options = {"use_cache": str(tmp_path / "cache"), "apply_chat_template": True}
    with model_server(lambda _: "one") as one, model_server(lambda _: "two") as two:
        for server, reply in [(one, "one"), (two, "two")] * 2:
            result = run("local-chat-completions", TASK, FEW, model_args=server.chat, **options)
            assert (set(result.responses), len(server.payloads)) == ({reply}, 4)


def test_a_custom_back_end_is_known_by_its_nested_files_or_draws_a_warning(tmp_path, caplog):
    logic = FEW | {"journal": str(tmp_path / "journal")}
    (weights := tmp_path / "model/iter_1/model.distcp").parent.mkdir(parents=True)
    for text in ("old", "new"):
        weights.write_text(text)
        model, named = Scripted(lambda _: weights.read_text()), {"load": str(tmp_path / "model")}
        assert set(run(model, TASK, logic, model_args=named).responses) == {text}
    assert "has no name" not in caplog.text
    run(right, TASK, logic)
    assert "has no name" in caplog.text


@pytest.mark.parametrize("cached", [False, True])
def test_empty_replies_are_asked_for_again(tmp_path, cached):
    logic = FEW | {"journal": str(tmp_path)}
    options = {"use_cache": str(tmp_path / "cache") if cached else None}
    run(
        lambda request: "" if "2x2" in request.doc["id"] else right(request), TASK, logic, **options
    )
    model = Scripted(right)
    assert run(model, TASK, logic, **options).scores["puzzle_acc"] == 1
    assert ["2x2" in request.doc["id"] for request in model.requests] == [True, True]


def test_a_full_disk_is_named_and_what_was_saved_stays(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with (
        Journal(tmp_path) as journal,
        pytest.raises(LogicError, match=r"cannot be written.*disk is full"),
    ):
        journal.save({b"old": Completion("kept")}, "model")
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
        try:
            journal.save({b"new": Completion("x" * 1_000_000)}, "model")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with Journal(tmp_path) as journal:
        assert (journal.find(b"old"), journal.find(b"new")) == (Completion("kept"), None)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"junk" + content[4:],
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"precious 7", b"precious 8"),
        lambda content: content.replace(b"precious 7", b"precious \xff"),
    ],
)
def test_a_damaged_journal_is_named_and_left_alone(tmp_path, damage):
    replies = {bytes([n]): Completion(f"precious {n}" * 50) for n in range(100)}
    with Journal(tmp_path) as journal:
        journal.save(replies, "model")
    path = tmp_path / "journal.sqlite"
    path.write_bytes(damaged := damage(path.read_bytes()))
    with (
        pytest.raises(LogicError, match=r"journal.sqlite is damaged"),
        Journal(tmp_path) as journal,
    ):
        list(map(journal.find, replies))
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("pragma", "complaint"), [("user_version", "version 4"), ("application_id", "not a journal")]
)
def test_another_format_is_refused(tmp_path, pragma, complaint):
    with Journal(tmp_path), closing(sqlite3.connect(tmp_path / "journal.sqlite")) as db:
        db.execute(f"PRAGMA {pragma} = 4")
    with pytest.raises(LogicError, match=complaint):
        Journal(tmp_path)


def test_loglikelihoods_are_journalled(tmp_path):
    task, logic = "proofwriter_generated_loglikelihood", {"journal": str(tmp_path), "count": 2}
    scores = {" A": -1.25, " B": float("-inf"), " C": -0.1}
    model = Scripted(lambda request: (scores[request.args[1]], False))
    first = run(model, task, logic, limit=2)
    more = run(model, task, logic, limit=3)
    assert len(model.requests) == 3 * len(scores)
    assert more.responses[:2] == first.responses
    assert more.transcripts[0]["loglikelihoods"] == {"A": -1.25, "C": -0.1}


def test_a_cache_of_the_first_release_is_still_read(tmp_path):
    options = {"use_cache": str(tmp_path / "cache")}
    first = run(right, TASK, FEW, **options)
    with SqliteDict(str(tmp_path / "cache_rank0.db"), autocommit=True) as cache:
        cache.update({key: reply["text"] for key, reply in cache.items()})
    assert run(lambda _: "other", TASK, FEW, **options).responses == first.responses


@pytest.mark.parametrize(
    ("model_id", "model", "asked"), [(None, "mock", 4), ("step-7", "mock", 0), ("step-7", "new", 4)]
)
def test_model_id_follows_a_model_to_another_address(tmp_path, caplog, model_id, model, asked):
    logic = FEW | {"journal": str(tmp_path), "model_id": model_id}
    with model_server(deterministic) as old, model_server(deterministic) as new:
        for model_args in (old.chat, new.chat | {"model": model}):
            options = {"model_args": model_args, "apply_chat_template": True}
            run("local-chat-completions", TASK, logic, **options)
    assert len(new.payloads) == asked
    assert caplog.text.count("holds only another model's replies") == bool(asked)


def test_model_id_follows_a_checkpoint_to_another_path_but_not_to_other_weights(tmp_path):
    logic = FEW | {"journal": str(tmp_path / "journal"), "model_id": "mine"}
    for name, seed, reply in (("a", 0, "a"), ("b", 0, "a"), ("c", 1, "c")):
        lm = HFLM(save_tiny_checkpoint(tmp_path / name, seed), device="cpu")
        assert run(script_hf(lm, lambda _, name=name: name), TASK, logic).responses[0] == reply


def test_hf_saves_each_batch_as_it_ends(tmp_path):
    lm, logic = HFLM(save_tiny_checkpoint(tmp_path / "model"), device="cpu"), FEW.copy()
    logic["journal"], replies = str(tmp_path / "journal"), ["early"] * 3
    with pytest.raises(IndexError):
        run(script_hf(lm, lambda _: replies.pop()), TASK, logic)
    assert sorted(run(script_hf(lm, lambda _: "late"), TASK, logic).responses) == [
        *["early"] * 3,
        "late",
    ]
