"""`lm-eval-logic export`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lm_eval_tasks.cli.rescore import task_names, warn
from lm_eval_tasks.errors import printable
from lm_eval_tasks.runs.exports import zeroeval as submission
from lm_eval_tasks.runs.finding import find_run
from lm_eval_tasks.runs.grading import grade_tasks
from lm_eval_tasks.runs.saved import protect
from lm_eval_tasks.secrets import without_login
from lm_eval_tasks.textfiles import writing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="RUN", help="a full run of zebralogic, with its samples")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="<model>.json")
    parser.add_argument("--name", help="the model's name in the file (default: the run's)")
    parser.add_argument("--tasks", nargs="+", default=[], help="read only this task of the run")


def run(arguments: Namespace) -> int:
    saved = find_run(arguments.path, task_names(arguments))
    protect([saved], arguments.output)
    task, name = submission.official_task(saved), without_login(arguments.name or saved.model)
    entries = submission.entries(saved, task, name)
    (graded,), _ = grade_tasks([task])
    with writing(arguments.output) as file:
        print(json.dumps(entries, indent=2), file=file)
    warn([*graded.notes(), *submission.departures(task), *submission.gaps_in_the_file(task)])
    totals = graded.totals()
    scores = ", ".join(
        f"{key} {totals[key]:.2%}" for key in ("puzzle_acc", "cell_acc", "no_answer")
    )
    print(printable(f"{arguments.output}: {len(entries):,} puzzles by {name}; {scores}"))
    return 0
