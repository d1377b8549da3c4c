"""Parse the command line, run a subcommand, and report a user's mistake in one line."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from lm_eval_tasks import __version__
from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.interrupts import is_interrupt, report_interrupt

COMMANDS = {
    "path": "print the task folder, for lm_eval --include_path",
    "data": "fill a folder with the published problems, for a machine with no network",
    "generate": "write fresh problems as JSON Lines",
    "solve": "solve a zebra puzzle or a logic program",
    "rescore": "score saved replies again, with no model",
    "compare": "say which run is best, and whether the difference is real",
    "gate": "say whether a new model has lost less than a margin, with a status for CI",
    "sweep": "run the same tasks on many checkpoints, then compare them",
    "export": "write a run for a leaderboard, a viewer, a model card or a repeat",
}


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(20_000)  # at 700, collecting takes a twentieth of a report's time
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except BaseException as error:
        if is_interrupt(error):
            return report_interrupt()
        if not isinstance(error, (LogicError, OSError)):
            raise
        print(f"lm-eval-logic: {printable(str(error))}", file=sys.stderr)
        return 2
    return status


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="lm-eval-logic", description="Tools for the logic tasks of lm-evaluation-harness."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:  # some commands import a lot
            module = importlib.import_module(f"lm_eval_tasks.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments, rest = parser.parse_known_args(argv)
    if "passed_on" in arguments:
        arguments.passed_on = rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    status: int = arguments.run(arguments)
    return status
