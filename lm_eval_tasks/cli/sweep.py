"""`lm-eval-logic sweep`"""

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lm_eval_tasks.cli.compare import report
from lm_eval_tasks.cli.rescore import task_names, warn
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.arguments import Pairs
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import check_names
from lm_eval_tasks.reports.comparison import compare
from lm_eval_tasks.runs.checkpoints import expand
from lm_eval_tasks.runs.finding import labelled
from lm_eval_tasks.runs.sweep import PLACEHOLDER, Sweep
from lm_eval_tasks.settings import Settings, logic_in

_AS_IN_THE_HARNESS: dict[str, Any] = {"nargs": "+", "action": Pairs, "default": {}}


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(passed_on=[])
    parser.usage = "%(prog)s CHECKPOINT... --tasks TASKS --output DIR [options] [lm_eval options]"
    parser.epilog = "Name the checkpoints first. Any other option is passed on to lm_eval."
    parser.add_argument(
        "checkpoints",
        nargs="+",
        metavar="CHECKPOINT",
        help="a folder, a model's name, or a pattern such as 'run/checkpoint-*'",
    )
    parser.add_argument("--tasks", "-t", nargs="+", required=True, help="as for lm_eval")
    parser.add_argument(
        "--output",
        "--output_path",
        "-o",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets a folder for each checkpoint, the journal and report.html",
    )
    parser.add_argument("--model", "-M", default="vllm", help="the back end (default: vllm)")
    parser.add_argument(
        "--model_args",
        "-a",
        help=f"as for lm_eval, less the checkpoint; or with {PLACEHOLDER} in its place",
        **_AS_IN_THE_HARNESS,
    )
    parser.add_argument("--metadata", help="as for lm_eval", **_AS_IN_THE_HARNESS)
    parser.add_argument("--launcher", help="what runs `-m lm_eval`, such as 'accelerate launch'")


def run(arguments: Namespace) -> int:
    checkpoints, sweep = expand(arguments.checkpoints), _sweep(arguments)
    sweep.check(checkpoints)
    runs, broken = [], []
    for number, checkpoint in enumerate(checkpoints, 1):
        name = f"[{number}/{len(checkpoints)}] {sweep.folder(checkpoint).name}"
        try:
            fingerprint = sweep.fingerprint(checkpoint)
            finished = sweep.finished(checkpoint, fingerprint)
            warn([f"{name}: {'already finished, skipped' if finished else 'running'}"])
            runs.append(finished or sweep.evaluate(checkpoint, fingerprint))
        except (LogicError, OSError) as error:
            broken.append(f"{name} failed: {error}")
            warn(broken[-1:])
    try:
        if runs:
            page = sweep.output / "report.html"
            report(compare(labelled(runs), notes=broken), [page])
            warn([f"the report is {page}"])
    finally:
        warn(
            [f"{len(broken)} of {len(checkpoints)} checkpoints failed:", *broken] if broken else []
        )
    return 1 if broken else 0


def _sweep(arguments: Namespace) -> Sweep:
    if any(option.partition("=")[0] in ("--config", "-C") for option in arguments.passed_on):
        raise LogicError("a sweep would override parts of --config: give its settings as options")
    output, metadata = arguments.output.expanduser(), dict(arguments.metadata)
    settings = Settings.for_task("", logic_in(metadata))
    check_names(settings.given)
    if not settings.of(RunOptions).journal:
        journal = str(output.resolve() / "journal")
        metadata["logic"] = {**metadata.get("logic", {}), "journal": journal}
    options = ["--tasks", ",".join(task_names(arguments)), "--metadata", json.dumps(metadata)]
    try:
        launcher = shlex.split(arguments.launcher or "") or [sys.executable]
    except ValueError as error:
        raise LogicError(f"--launcher: {error}") from None
    options += arguments.passed_on
    return Sweep(output, arguments.model, arguments.model_args, options, launcher)
