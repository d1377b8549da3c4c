"""Output folders that the real harness writes, and the command line on them."""

import json
import random
from pathlib import Path

from lm_eval.loggers import EvaluationTracker

from lm_eval_tasks.cli.main import main
from lm_eval_tasks.data import files
from tests.support.runs import right, run, wrong
from tests.support.servers import model_server

SMALL = {"sizes": ["2x2", "3x3"], "count": 10}
USAGE = ("input_tokens", "output_tokens", "truncated")
KEY = "sk-not-for-anyone-1234"


def save(folder, name, model, task="zebralogic_generated", logic=SMALL, model_args=(), **options):
    """As `lm_eval --log_samples --output_path folder` for a model of that name."""
    tracker = EvaluationTracker(output_path=str(folder))
    named = {"pretrained": name} if name else {}
    arguments = {**named, "api_key": KEY, "token": KEY, **dict(model_args)}
    done = run(
        model,
        task,
        logic,
        model_args=arguments,
        evaluation_tracker=tracker,
        bootstrap_iters=0,
        **options,
    )
    samples = done.output.pop("samples")
    tracker.save_results_aggregated(results=done.output, samples=samples)
    for leaf in done.output["configs"]:
        tracker.save_results_samples(task_name=leaf, samples=samples[leaf])
    return done


def save_served(folder, script, task, logic, **options):
    """Of the model "mock" behind a chat API, whose address holds a key."""
    with model_server(script) as server:
        arguments = server.chat | {"base_url": f"{server.chat['base_url']}?code={KEY}"}
        model = "local-chat-completions"
        return save(
            folder, None, model, task, logic, arguments, apply_chat_template=True, **options
        )


def solver(share, seed=0):
    """A model that solves about this share of the generated puzzles."""
    draws = random.Random(seed)
    return lambda request: (right if draws.random() < share else wrong)(request)


def official():
    return {row["id"]: row for row in files.read_rows("zebralogic/grid_mode.parquet")}


def only(folder, pattern):
    (path,) = Path(folder).rglob(pattern)
    return path


def edit_results(folder, change):
    results = json.loads((path := only(folder, "results_*")).read_text())
    change(results)
    path.write_text(json.dumps(results))


def edit_first_sample(folder, change):
    first, rest = (path := only(folder, "samples_*")).read_text().split("\n", 1)
    change(sample := json.loads(first))
    path.write_text(f"{json.dumps(sample)}\n{rest}")


def printed(capture, *arguments, status=0):
    capture.readouterr()
    ended = main(list(map(str, arguments)))
    output = capture.readouterr()
    assert ended == status, output.err
    return output


def refusal(capture, *arguments):
    return printed(capture, *arguments, status=2).err


def rescored(capture, *arguments):
    """Less tokens and truncation, as the `scores` of a run are."""
    tasks = json.loads(printed(capture, "rescore", *arguments, "--json").out)
    return {name: {k: v for k, v in own.items() if k not in USAGE} for name, own in tasks.items()}


def reported(capture, scratch, *arguments):
    printed(capture, "compare", *arguments, "--output", scratch / "report.json")
    return json.loads((scratch / "report.json").read_text())


def compared(capture, scratch, *arguments):
    return reported(capture, scratch, *arguments)["tasks"]
