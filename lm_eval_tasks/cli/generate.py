"""`lm-eval-logic generate`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from lm_eval_tasks.benchmarks.datasets import Dataset, families
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.textfiles import writing
from lm_eval_tasks.training.held_out import tasks_testing_on
from lm_eval_tasks.training.rows import TRAINERS, training_rows, write_rows

_SETTING = "setting."
"""Before a setting's name in the parsed arguments, so that it can clash with none of ours."""


def add_arguments(parser: ArgumentParser) -> None:
    benchmarks = parser.add_subparsers(required=True, metavar="BENCHMARK", dest="benchmark")
    for family, datasets in families().items():
        names = ", ".join(dataset.name for dataset in datasets)
        command = benchmarks.add_parser(
            family, help=f"the problems of {names}", conflict_handler="resolve"
        )
        with suppress(LogicError):  # a broken package says so when it is asked for
            for name, field in datasets[0].benchmark_class.setting_fields().items():
                command.add_argument(f"--{name.replace('_', '-')}", **_flag(name, field))
        if len(datasets) > 1:
            usual = ", ".join(d.recipe["family"] for d in datasets if d.by_default)
            choices = [dataset.recipe["family"] for dataset in datasets]
            command.add_argument("--family", choices=choices, help=f"default: {usual}, in turn")
        command.add_argument("--output", type=Path, help="default: standard output")
        command.add_argument(
            "--training",
            choices=TRAINERS,
            help="write rows for this trainer, with no test problems; Parquet if --output is "
            "*.parquet",
        )


def run(arguments: Namespace) -> int:
    chosen = vars(arguments).get("family")
    datasets = [
        dataset
        for dataset in families()[arguments.benchmark]
        if (dataset.recipe["family"] == chosen if chosen else dataset.by_default)
    ]
    settings = Settings.read(
        {
            key.removeprefix(_SETTING): " ".join(value) if isinstance(value, list) else value
            for key, value in vars(arguments).items()
            if key.startswith(_SETTING) and value is not None
        }
    )
    if arguments.training:
        write_rows(training_rows(datasets, settings, arguments.training), arguments.output)
    else:
        _write_problems(datasets, settings, arguments.output)
    return 0


def _write_problems(datasets: Sequence[Dataset], settings: Settings, path: Path | None) -> None:
    built = [(dataset, dataset.build(settings)) for dataset in datasets]
    with writing(path) as output:
        if tasks := [task for pair in built for task in tasks_testing_on(*pair)]:
            print(
                f"lm-eval-logic: this writes problems of the default test set of {', '.join(tasks)}"
                ", with their answers. To train, add --training trl or --training verl.",
                file=sys.stderr,
            )
        for dataset, benchmark in built:
            for problem in benchmark.problems():
                row = {key: problem[key] for key in dataset.keys or problem if key in problem}
                print(json.dumps(row), file=output)


def _flag(name: str, field: FieldInfo) -> dict[str, Any]:
    default = field.default if isinstance(field.default, (int, str)) else "the task's"
    about = "; ".join(filter(None, [field.description, f"default: {default}"]))
    flag = {"dest": _SETTING + name, "metavar": name.upper(), "help": about.replace("%", "%%")}
    if any(isinstance(rule, BeforeValidator) for rule in field.metadata):  # it reads text itself
        return flag | {"nargs": "+", "action": "extend"}
    return flag | {"type": field.annotation if field.annotation in (int, str) else _value}


def _value(text: str) -> Any:
    """JSON such as `0.5`, `true` or `[1, 2]`, or else a word."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return tuple(value) if isinstance(value, list) else value
