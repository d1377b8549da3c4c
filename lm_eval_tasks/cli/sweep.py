"""`lm-eval-logic sweep`"""

import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lm_eval_tasks.cli.compare import report
from lm_eval_tasks.cli.rescore import task_names, warn
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.arguments import Pairs
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import check_names
from lm_eval_tasks.reports.model.comparison import compare
from lm_eval_tasks.reports.sections.race import compare_with_races
from lm_eval_tasks.runs.checkpoints import expand
from lm_eval_tasks.runs.finding import labelled
from lm_eval_tasks.runs.saved import Run
from lm_eval_tasks.settings import Settings, logic_in, scoped
from lm_eval_tasks.sweeps.passed_on import PassedOn
from lm_eval_tasks.sweeps.race import Race
from lm_eval_tasks.sweeps.sweep import PLACEHOLDER, Sweep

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
    parser.add_argument(
        "--race",
        action="store_true",
        help="ask growing shares of the problems, and drop checkpoints that are shown to be worse",
    )


def run(arguments: Namespace) -> int:
    checkpoints, sweep = expand(arguments.checkpoints), _sweep(arguments)
    sweep.prepare(checkpoints)
    try:
        if arguments.race:
            race = Race(sweep, checkpoints, lambda line: warn([line]))
            race.run()
            runs, broken, count = list(race.runs.values()), race.failures, len(race.names)
        else:
            (runs, broken), count = _run_each(sweep, checkpoints), len(checkpoints)
    except KeyboardInterrupt:
        warn(["interrupted: the same command carries on from here"])
        return 128 + signal.SIGINT
    try:
        if runs:
            page = sweep.output / "report.html"
            comparing = compare_with_races if arguments.race else compare
            report(comparing(labelled(runs), notes=broken), [page])
            warn([f"the report is {page}"])
    finally:
        warn([f"{len(broken)} of {count} checkpoints failed:", *broken] if broken else [])
    return 1 if broken else 0


def _run_each(sweep: Sweep, checkpoints: Sequence[str]) -> tuple[list[Run], list[str]]:
    runs, broken = [], []
    for number, checkpoint in enumerate(checkpoints, 1):
        name = f"[{number}/{len(checkpoints)}] {sweep.folder(checkpoint).name}"
        try:
            fingerprint = sweep.fingerprint(checkpoint).digest
            finished = sweep.finished(checkpoint, fingerprint)
            warn([f"{name}: {'already finished, skipped' if finished else 'running'}"])
            runs.append(finished or sweep.evaluate(checkpoint, fingerprint))
        except (LogicError, OSError) as error:
            broken.append(f"{name} failed: {error}")
            warn(broken[-1:])
    return runs, broken


def _sweep(arguments: Namespace) -> Sweep:
    output, metadata = arguments.output.expanduser(), dict(arguments.metadata)
    settings = Settings.for_task("", logic := logic_in(metadata))
    check_names([*settings.given, *(name for own in scoped(logic).values() for name in own)])
    if not settings.of(RunOptions).journal:
        journal = str(output.resolve() / "journal")
        metadata["logic"] = {**metadata.get("logic", {}), "journal": journal}
    try:
        launcher = shlex.split(arguments.launcher or "") or [sys.executable]
    except ValueError as error:
        raise LogicError(f"--launcher: {error}") from None
    options = PassedOn(task_names(arguments), metadata, arguments.passed_on)
    return Sweep(output, arguments.model, arguments.model_args, options, launcher)
