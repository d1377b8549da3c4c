"""`lm-eval-logic sweep`"""

import json
import os
import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lm_eval_tasks.cli.compare import report, write_reports
from lm_eval_tasks.cli.rescore import task_names, warn
from lm_eval_tasks.engine.journal import FILE_NAME, Journal
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness.arguments import Pairs
from lm_eval_tasks.options import RunOptions
from lm_eval_tasks.recipe import check_names
from lm_eval_tasks.runs.assignment import WORK
from lm_eval_tasks.settings import Settings, logic_in, scoped
from lm_eval_tasks.sweeps import layouts
from lm_eval_tasks.sweeps.checkpoints import expand
from lm_eval_tasks.sweeps.display import Display
from lm_eval_tasks.sweeps.entries import Entries
from lm_eval_tasks.sweeps.folder import ASIDE
from lm_eval_tasks.sweeps.passed_on import PassedOn
from lm_eval_tasks.sweeps.race import Race
from lm_eval_tasks.sweeps.results import Results
from lm_eval_tasks.sweeps.scheduler import Plan, Scheduler
from lm_eval_tasks.sweeps.scrubbing import scrub
from lm_eval_tasks.sweeps.slots import Slot, device_slots, job_slots
from lm_eval_tasks.sweeps.sweep import Sweep
from lm_eval_tasks.sweeps.trackers import TRACKERS, check_trackers
from lm_eval_tasks.sweeps.watch import POLL_SECONDS, Watcher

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
        help=f"as for lm_eval, less the checkpoint; or with {layouts.PLACEHOLDER} in its place",
        **_AS_IN_THE_HARNESS,
    )
    parser.add_argument("--metadata", help="as for lm_eval", **_AS_IN_THE_HARNESS)
    parser.add_argument("--launcher", help="what runs `-m lm_eval`, such as 'accelerate launch'")
    parser.add_argument(
        "--race",
        action="store_true",
        help="stop each checkpoint as soon as another is shown to be better",
    )
    slots = parser.add_mutually_exclusive_group()
    slots.add_argument(
        "--devices", help="a checkpoint on each GPU of 0,1,2 or each pair of 0+1,2+3"
    )
    slots.add_argument("--jobs", type=int, metavar="N", help="so many checkpoints at a time")
    parser.add_argument("--watch", action="store_true", help="take checkpoints as they are saved")
    parser.add_argument(
        "--idle", type=float, metavar="MINUTES", help="end --watch after so long with nothing new"
    )
    parser.add_argument(
        "--report-to",
        type=lambda names: list(dict.fromkeys(filter(None, map(str.strip, names.split(","))))),
        default=[],
        metavar="NAME,...",
        help=f"log curves against the step to {', '.join(TRACKERS)}",
    )
    parser.add_argument("--wandb_args", help="for wandb.init", **_AS_IN_THE_HARNESS)


def run(arguments: Namespace) -> int:
    if arguments.idle is not None and not (arguments.watch and arguments.idle >= 0):
        raise LogicError("--idle takes the minutes after which --watch ends")
    check_trackers(arguments.report_to)
    watcher = Watcher(arguments.checkpoints, arguments.idle) if arguments.watch else None
    checkpoints = expand(arguments.checkpoints, may_be_none=arguments.watch)
    sweep, slots = _with_slots(_sweep(arguments), arguments, several=len(checkpoints) > 1)
    display = Display()
    for checkpoint in checkpoints:
        sweep.check(checkpoint)
    plan = Race(sweep, watching=arguments.watch) if arguments.race else Plan(sweep)
    with _holding(sweep, display):
        plan.enter(watcher.poll() if watcher else checkpoints)
        results = Results(sweep.output, plan.entries, display.say)
        try:
            with results.tracking(arguments.report_to, arguments.wandb_args):
                _follow(Scheduler(sweep, plan, slots, display), plan, watcher, results, sweep)
        except KeyboardInterrupt:
            warn(["interrupted: the same command carries on from here"])
            return 128 + signal.SIGINT
        broken = _failures(plan.entries)
        try:
            if comparison := results.comparison(broken):
                report(comparison, [page := sweep.output / "report.html"])
                warn([f"the report is {page}"])
        finally:
            unfinished = watcher.unfinished if watcher else {}
            warn(f"{checkpoint} was not taken: {why}" for checkpoint, why in unfinished.items())
            count = f"{len(broken)} of {len(plan.entries)} checkpoints failed:"
            warn([count, *broken] if broken else [])
    if watcher and not plan.entries:
        raise LogicError(f"no checkpoint was saved as {' or '.join(arguments.checkpoints)}")
    return 1 if broken else 0


def _follow(
    scheduler: Scheduler, plan: Plan, watcher: Watcher | None, results: Results, sweep: Sweep
) -> None:
    scheduler.review(list(plan.entries))
    with scheduler.running():
        results.log_curves()
        while scheduler.busy or (watcher and not watcher.is_idle):
            if scheduler.wait(POLL_SECONDS):
                sweep.save_hashes()
                results.log_curves()
                if watcher:
                    watcher.wake()
                    with suppress(LogicError, OSError):  # a result was replaced meanwhile
                        if comparison := results.comparison(_failures(plan.entries)):
                            write_reports(comparison, [sweep.output / "report.html"])
            if watcher and (found := watcher.poll()):
                scheduler.admit(found)


def _failures(entries: Entries) -> list[str]:
    return [f"{entry.name} failed: {entry.failure}" for entry in entries if entry.failure]


@contextmanager
def _holding(sweep: Sweep, display: Display) -> Iterator[None]:
    """One sweep at a time has the output folder. Its workers take no lock."""
    sweep.output.mkdir(parents=True, exist_ok=True)
    lock = FileLock(sweep.output / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        display.say(f"another sweep is using {sweep.output}: this one starts when that has ended")
        lock.acquire()
    try:
        for draft in (*sweep.output.glob(f"*/{WORK}/new"), *sweep.output.glob(f"{ASIDE}/*/new")):
            scrub(draft)  # of a sweep that was killed
        journal = Path(logic_in(sweep.options.selection.metadata)["journal"]).expanduser()
        if (journal / FILE_NAME).exists():
            with Journal(journal):  # brings it up to date for the workers, who only read it
                pass
        sweep.load_hashes()
        yield
    finally:
        sweep.save_hashes()
        lock.release()


def _with_slots(sweep: Sweep, arguments: Namespace, *, several: bool) -> tuple[Sweep, list[Slot]]:
    if arguments.devices is not None:
        return sweep, device_slots(arguments.devices)
    if arguments.jobs is not None:
        return sweep, job_slots(arguments.jobs)
    replicas = sweep.model_args.get("data_parallel_size", 1)
    is_here = not arguments.launcher and "RAY_ADDRESS" not in os.environ
    if not (layouts.is_vllm(sweep.model) and is_here and (several or arguments.watch)):
        return sweep, job_slots(1)
    each = sweep.model_args.get("tensor_parallel_size", 1)
    if not (isinstance(replicas, int) and isinstance(each, int) and replicas > 1):
        return sweep, job_slots(1)
    gpus = [str(at) for at in range(replicas * each)]
    devices = ",".join("+".join(gpus[at : at + each]) for at in range(0, len(gpus), each))
    warn([f"data_parallel_size is run as --devices {devices}, which loads each checkpoint once"])
    return replace(sweep, replicas_are_slots=True), device_slots(devices)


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
    rest = list(arguments.passed_on)
    if arguments.wandb_args and "wandb" not in arguments.report_to:  # a run for each checkpoint
        rest += ["--wandb_args", json.dumps(arguments.wandb_args)]
    options = PassedOn(task_names(arguments), metadata, rest)
    return Sweep(output, arguments.model, arguments.model_args, options, launcher)
