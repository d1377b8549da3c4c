"""`lm-eval-logic export`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from lm_eval_tasks.cli.rescore import RUN_HELP, task_names, warn
from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.runs.exports import eee, inspect_log, model_card, zeroeval
from lm_eval_tasks.runs.exports.config import config_of
from lm_eval_tasks.runs.exports.privacy import public_name
from lm_eval_tasks.runs.exports.result import Result
from lm_eval_tasks.runs.finding import find_run
from lm_eval_tasks.runs.saved import Run, protect
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.textfiles import writing

FORMATS = ("zeroeval", "eee", "inspect", "model-card", "config")
_FOLDERS = ("eee", "inspect")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="RUN", help=f"{RUN_HELP}, with its samples")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default=FORMATS[0],
        help="for the ZebraLogic leaderboard (the default), Every Eval Ever, inspect view, a model "
        "card, or lm_eval run --config",
    )
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="PATH",
        help="a folder for eee and inspect, and otherwise a file. A model card is merged into",
    )
    parser.add_argument("--name", help="the model's public name, as org/model (default: the run's)")
    parser.add_argument("--tasks", nargs="+", default=[], help="read only these tasks of the run")
    parser.add_argument("--organization", default=eee.UNSPECIFIED, help="for eee: who ran it")
    parser.add_argument(
        "--relationship",
        choices=eee.RELATIONSHIPS,
        default="other",
        help="for eee: theirs to the model (default: other)",
    )


def run(arguments: Namespace) -> int:
    saved, output, kind = (
        find_run(arguments.path, task_names(arguments)),
        arguments.output,
        arguments.format,
    )
    protect([saved], output)
    if output.is_file() if kind in _FOLDERS else output.is_dir():
        wanted = "folder" if kind in _FOLDERS else "file"
        raise LogicError(f"--output {output}: the format {kind} needs a {wanted}")
    if kind == "config":
        _config(saved, output)
        return 0
    name = without_login(arguments.name) if arguments.name else public_name(saved.model)
    tasks = [zeroeval.official_task(saved)] if kind == "zeroeval" else saved.tasks.values()
    results = [Result.of(name, saved.engine, task) for task in tasks]
    if kind == "zeroeval":
        _zeroeval(saved, results[0], output)
    else:
        _publish(results, arguments)
    if kind != "model-card":
        warn(dict.fromkeys(f"the export holds the problems: {r.licence}" for r in results))
    return 0


def _config(saved: Run, output: Path) -> None:
    text, notes = config_of(saved)
    with writing(output) as file:
        file.write(text)
    warn(notes)
    print(printable(f"{output}: repeat the run with lm_eval run --config {output}"))


def _zeroeval(saved: Run, result: Result, output: Path) -> None:
    task, graded = result.task, result.graded
    entries = zeroeval.entries(saved, task, result.model)
    with writing(output) as file:
        print(json.dumps(entries, indent=2), file=file)
    warn([*graded.notes(), *zeroeval.departures(task), *zeroeval.gaps_in_the_file(task)])
    totals = graded.totals()
    scores = ", ".join(
        f"{key} {totals[key]:.2%}" for key in ("puzzle_acc", "cell_acc", "no_answer")
    )
    print(printable(f"{output}: {len(entries):,} puzzles by {result.model}; {scores}"))


def _publish(results: Sequence[Result], arguments: Namespace) -> None:
    output = arguments.output
    if arguments.format == "model-card":
        named, model = model_card.write(results, output), results[0].model
        if named.rpartition("/")[2] != model.rpartition("/")[2]:
            warn([f"the results of {model} now stand under the card's own name, {named}"])
        paths = [output] * len(results)
    elif arguments.format == "inspect":
        paths = [inspect_log.write(result, output) for result in results]
    else:
        submitter = {
            "source_organization_name": arguments.organization,
            "evaluator_relationship": arguments.relationship,
        }
        paths = [eee.write(result, output, submitter) for result in results]
        if "/" not in results[0].model or arguments.organization == eee.UNSPECIFIED:
            warn(["before you submit it, give --name DEVELOPER/MODEL and --organization"])
    for result, path in zip(results, paths, strict=True):
        warn(f"{result.graded.title}: {note}" for note in result.graded.notes())
        print(printable(f"{path}: {result.graded.title} by {result.model}"))
