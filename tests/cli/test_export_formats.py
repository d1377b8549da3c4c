"""Exports for every method, read back by the programs that they are for."""

import json
from pathlib import Path

import pytest
import yaml
from huggingface_hub import ModelCard

from lm_eval_tasks.runs.exports.privacy import FILL_IN, public, public_name
from tests.runs.saving import KEY, printed, refusal, save, save_served
from tests.support.runs import BIN, FEW, execute
from tests.support.servers import model_server

TURNS = {
    "zebralogic": 1,
    "zebralogic_generated_bon": 1,
    "zebralogic_generated_checker_feedback": 2,
    "zebralogic_twins": 2,
    "proofwriter_frontier": 1,
    "folio_self_verify": 2,
    "folio_generated_loglikelihood": 0,
    "mathgap_transfer_oracle_verify": 2,
    "mathgap_mixed_logiclm": 3,
    "logic_fallacies_logiclm_pp": 3,
}
READ_LOGS = """
import json, sys
from inspect_ai.log import list_eval_logs, read_eval_log
found = {}
for log in map(read_eval_log, list_eval_logs(sys.argv[1])):
    replies = [[m for m in s.messages if m.role == "assistant"] for s in log.samples]
    found[log.eval.task] = {
        "scores": {score.name: score.metrics["mean"].value for score in log.results.scores},
        "turns": [len(own) for own in replies],
        "thinking": [m.content[0].reasoning for own in replies for m in own],
    }
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def every_method(data, tmp_path_factory):
    def script(request):
        return (-1.0, False) if isinstance(request.args[1], str) else "<think>Hm.</think>Answer: A"

    folder, settings = tmp_path_factory.mktemp("methods"), {"samples": 2, "rounds": 1}
    done = save(folder, "/home/ada/run/checkpoint-5", script, ",".join(TURNS), settings, limit=6)
    return folder, done.output["results"]


def exported(capsys, folder, kind, output, *more):
    said = printed(capsys, "export", folder, "--format", kind, "--output", output, *more)
    files = [output] if output.is_file() else [p for p in output.rglob("*") if p.is_file()]
    for path in files:
        assert not any(text in path.read_text() for text in (KEY, "/home", "127.0.0.1", "/tmp/"))
    return said


def test_every_eval_ever_validates_every_method(every_method, program, tmp_path, capsys):
    folder, results = every_method
    said = exported(capsys, folder, "eee", tmp_path)
    assert "FOLIO (Han et al.) is under CC BY-SA 4.0" in said.err
    files = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.json*"))
    assert len(files) == 2 * len(TURNS)
    execute([program("every_eval_ever"), "validate", *files], cwd=tmp_path)
    for path in tmp_path.rglob("*.json"):
        aggregate = json.loads(path.read_text())
        for result in aggregate["evaluation_results"]:
            task, metric = result["evaluation_result_id"].split("/")
            assert result["score_details"]["score"] == pytest.approx(
                results[task][f"{metric},none"]
            )
            assert result["evaluation_name"] == results[task]["alias"]
        lines = (tmp_path / aggregate["detailed_evaluation_results"]["file_path"]).read_text()
        turns = {json.loads(line)["evaluation"]["num_turns"] for line in lines.splitlines()}
        assert turns == {max(1, TURNS[task])}


def test_inspect_reads_every_method_with_its_scores_and_turns(
    every_method, program, tmp_path, capsys
):
    folder, results = every_method
    exported(capsys, folder, "inspect", tmp_path)
    python = Path(program("inspect")).with_name("python")
    logs = json.loads(execute([python, "-c", READ_LOGS, tmp_path]).stdout)
    assert len(logs) == len(TURNS)
    for task, turns in TURNS.items():
        log = logs[results[task]["alias"]]
        assert log["scores"] == pytest.approx(
            {k: results[task][f"{k},none"] for k in log["scores"]}
        )
        assert (log["turns"], log["thinking"]) == ([turns] * 6, ["Hm."] * turns * 6)


CARD = """\
---
# Ours.
license: mit
language: [no, en]
model-index:
- name: Ada
  results:
  - task: {type: text-generation}
    dataset: {name: GSM8K, type: gsm8k}  # by hand
    metrics: [{type: acc, value: 0.50, custom: yes}]
tags: [logic]
---
# Ada

Text.
"""


def test_a_card_is_merged_into_and_loses_nothing(every_method, tmp_path, capsys):
    folder, results = every_method
    (path := tmp_path / "README.md").write_text(CARD)
    exported(capsys, folder, "model-card", path)
    path.write_text(once := path.read_text() + "\n## Licence\n")
    exported(capsys, folder, "model-card", path, "--tasks", "zebralogic")
    text = path.read_text()
    assert sorted(text.splitlines()) == sorted(once.splitlines())
    for kept in ("# Ours.", "[no, en]", "# by hand", "0.50, custom: yes", "[logic]", "Text."):
        assert kept in text
    read = ModelCard(text).data.eval_results
    assert read[0].dataset_name == "GSM8K"
    for own in read[1:]:
        want = results[own.dataset_type]
        assert own.metric_value == pytest.approx(want[f"{own.metric_type},none"], abs=1e-6)
        assert own.dataset_name == want["alias"]
    assert "6 of 1,000 problems, greedy, 4096 new tokens" in text


@pytest.mark.parametrize("metadata", ["a: [", "- a", "model-index: 3", "model-index: [a]"])
def test_a_card_that_cannot_be_extended_stays_as_it_is(every_method, metadata, tmp_path, capsys):
    (path := tmp_path / "README.md").write_text(text := f"---\n{metadata}\n---\n")
    arguments = "--format=model-card", "--tasks=zebralogic", "--output", path
    assert "cannot be extended" in refusal(capsys, "export", every_method[0], *arguments)
    assert path.read_text() == text


def test_a_run_is_repeated_from_its_config_with_the_same_requests(tmp_path, capsys):
    task, settings = "zebralogic_generated_bon", FEW | {"samples": 2, "seed": 5}
    options = {"gen_kwargs": "top_p=0.9", "system_instruction": "Be brief.", "random_seed": 3}
    first = save_served(
        tmp_path / "a", lambda _: "No.", task, settings, samples={task: [3, 1]}, **options
    )
    said = exported(capsys, tmp_path / "a", "config", path := tmp_path / "run.yaml")
    assert "model_args.base_url" in said.err
    with model_server(lambda _: "No.") as server:
        path.write_text(path.read_text().replace(FILL_IN, server.chat["base_url"]))
        execute([BIN / "lm_eval", "run", "--config", path], cwd=tmp_path)
    (before,), (after,) = ((tmp_path / run).rglob("samples_*") for run in ("a", "runs"))
    requests = [
        [json.loads(s)["arguments"] for s in p.read_text().splitlines()] for p in (before, after)
    ]
    assert requests[0] == requests[1]
    assert len(requests[0]) == len(first.samples) == 2


@pytest.mark.parametrize("released", ["9cc4b6e"], indirect=True)
def test_a_config_of_the_last_release_asks_for_its_generator(released, tmp_path, capsys):
    results = [p for p in sorted(released.rglob("results_*")) if "_generated" in p.read_text()]
    configs = []
    for path in results:
        exported(capsys, path, "config", tmp_path / "run.yaml")
        configs += yaml.safe_load((tmp_path / "run.yaml").read_text())["metadata"]["logic"][
            "tasks"
        ].values()
    assert {own["generator"] for own in configs if "generator" in own} == {1}


def test_paths_and_addresses_are_left_out_and_public_names_kept():
    private = {
        "pretrained": "out/checkpoint-500",
        "tokenizer": "C:\\models\\a",
        "peft": "~/adapter",
        "base_url": "https://llm.example.com/v1",
        "host": "gpu7",
        "model": "/models/a.gguf",
        "cache_dir": "cache",
        "server": "10.0.0.7:8000",
    }
    assert public(private) == dict.fromkeys(private, FILL_IN)
    kept = {"pretrained": "org/a", "model": "x/org/a", "base_url": "https://api.openai.com/v1"}
    assert public(kept) == kept
    names = {
        "/a/b/step3/@main2": "step3@main2",
        "org/a@/x/lora": "org/a@lora",
        "llama3:8b": "llama3:8b",
    }
    assert {name: public_name(name) for name in names} == names


def test_a_subset_says_so_and_replaces_no_other_result(data, tmp_path, capsys):
    for name, logic in {"usual": {}, "easy": {"sizes": ["2x2"]}}.items():
        save(tmp_path / name, f"org/{name}", lambda _: "No.", "zebralogic", logic, limit=2)
        said = exported(capsys, tmp_path / name, "model-card", tmp_path / "README.md")
    assert "only the sizes 2x2" in said.err and "card's own name, org/usual" in said.err
    text = (tmp_path / "README.md").read_text()
    assert "| 2 of 1,000 problems, greedy" in text and "| 2 of 40 problems, sizes 2x2" in text


def test_paths_hide_under_other_keys_and_names():
    given = {"chat_template": "/home/ada/t.jinja", "model": "outputs/secret/checkpoint-500"}
    assert public(given) == dict.fromkeys(given, FILL_IN)
    given = {"chat_template": "{{ a }}\\n", "model": "accounts/fireworks/models/qwen3"}
    assert public(given) == given
    assert public_name("/home/ada@example.org/models/best") == "best"
