"""`lm-eval-logic rescore`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from tabulate import tabulate

from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.progress import progress
from lm_eval_tasks.runs.finding import find_run
from lm_eval_tasks.runs.grading import grade_tasks
from lm_eval_tasks.runs.groups import groups_of
from lm_eval_tasks.runs.reward_model import RewardModel
from lm_eval_tasks.runs.saved import Run, protect
from lm_eval_tasks.textfiles import writing

RUN_HELP = "an --output_path folder or a results file of lm_eval, or a ZeroEval result file"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="RUN", help=RUN_HELP)
    parser.add_argument("--json", action="store_true", help="print {task: {metric: value}}")
    parser.add_argument("--output", type=Path, help="also write that JSON to a file")
    add_grading_arguments(parser)


def add_grading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--tasks", nargs="+", default=[], help="only these tasks or groups")
    parser.add_argument(
        "--reward-model",
        metavar="NAME",
        help="a transformers sequence classifier that chooses among best-of-N samples",
    )
    parser.add_argument("--device", help="for the reward model (default: cuda if there is one)")


def task_names(arguments: Namespace) -> list[str]:
    return [name for names in arguments.tasks for name in names.split(",") if name]


def reward_model(arguments: Namespace, runs: Iterable[Run]) -> RewardModel | None:
    if not arguments.reward_model:
        return None
    if not any(task.method.samples > 1 for run in runs for task in run.tasks.values()):
        raise LogicError("--reward-model needs a best-of-N run, of a task that ends in _bon")
    return RewardModel(arguments.reward_model, arguments.device)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"lm-eval-logic: {printable(note)}", file=sys.stderr)


def run(arguments: Namespace) -> int:
    saved = find_run(arguments.path, task_names(arguments))
    protect([saved], arguments.output)
    reward = reward_model(arguments, [saved])
    tasks = progress(list(saved.tasks.values()), "grading tasks")
    graded = {task.name: grade_tasks([task], reward)[0][0] for task in tasks}
    for name, task in graded.items():
        warn([f"{name} is labelled: {task.title}"] if task.labels else [])
        warn(f"{task.title}: {note}" for note in (*task.notes(), *task.cautions()))
    warn(f"{name} is left out: it is not a task of lm-eval-logic" for name in saved.foreign)
    warn(reward.notes() if reward else ())
    graded |= groups_of(saved.groups, graded)

    document = json.dumps({name: task.totals() for name, task in graded.items()}, indent=2)
    if arguments.output:
        with writing(arguments.output) as file:
            print(document, file=file)
    rows = [
        (task.title, len(task.grades), metric, value)
        for task in graded.values()
        for metric, value in task.totals().items()
    ]
    table = tabulate(
        rows, ("task", "problems", "metric", "value"), floatfmt=".4f", missingval="n/a"
    )
    print(document if arguments.json else printable(table))
    return 0
