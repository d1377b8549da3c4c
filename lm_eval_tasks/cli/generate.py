"""`lm-eval-logic generate`"""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.abilities import Scalable
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.questions.generated import SCALES, GeneratedQuestions
from lm_eval_tasks.benchmarks.zebra.generated import GeneratedZebra
from lm_eval_tasks.generators.mathgap import ALL_FAMILIES, FAMILIES
from lm_eval_tasks.recipe import setting_names
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.textfiles import writing
from lm_eval_tasks.training.held_out import tasks_testing_on
from lm_eval_tasks.training.rows import TRAINERS, training_rows, write_rows

_LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}  # separated by spaces or commas
_MATHGAP_KEYS = ("id", "family", "depth", "width", "problem", "reasoning_trace", "answer")
_QUESTION_KEYS = ("id", "level", "context", "question", "options", "answer", "program")
KEYS = {
    "zebralogic": ("id", "size", "puzzle", "solution"),
    "mathgap": _MATHGAP_KEYS,
    "mixed": (*_MATHGAP_KEYS, "level", "program"),
    "proofwriter": (*_QUESTION_KEYS, "reasoning_trace"),
    "folio": _QUESTION_KEYS,
    "ar_lsat": _QUESTION_KEYS,
}


def add_arguments(parser: ArgumentParser) -> None:
    benchmarks = parser.add_subparsers(required=True, metavar="BENCHMARK", dest="benchmark")
    zebra = benchmarks.add_parser("zebralogic", help="the puzzles of zebralogic_generated")
    zebra.add_argument("--sizes", help="such as 4x4 or 2x2-3x4 (default: 2x2-6x6)", **_LIST)
    _add_common(zebra, "size (default: 40)")

    math = benchmarks.add_parser("mathgap", help="MathGAP problems with worked solutions")
    math.add_argument("--family", choices=ALL_FAMILIES, help="default: the paper's five, in turn")
    math.add_argument("--levels", help="such as 6,8 or 6-10 (default: the task's)", **_LIST)
    math.add_argument("--order", help="canonical (default) or shuffled")
    math.add_argument("--distractors", type=int, help="irrelevant sentences per problem")
    math.add_argument("--numbers", help="lowest and highest stated number", **_LIST)
    _add_common(math, "level (default: 400; mixed: 40)")

    for dataset, scale in SCALES.items():
        command = benchmarks.add_parser(dataset, help=f"the questions of {dataset}_generated")
        command.add_argument(
            "--levels", help=f"{scale}, such as 6,8 or 6-10 (default: the task's)", **_LIST
        )
        _add_common(command, "level (default: the task's)")


def _add_common(command: ArgumentParser, count: str) -> None:
    command.add_argument("--count", type=int, help=f"problems per {count}")
    command.add_argument("--seed", type=int, help="default: 0")
    command.add_argument("--output", type=Path, help="default: standard output")
    command.add_argument(
        "--training",
        choices=TRAINERS,
        help="write rows for this trainer, with no test problems; Parquet if --output is *.parquet",
    )


def run(arguments: Namespace) -> int:
    benchmarks = _benchmarks(arguments)
    if arguments.training:
        write_rows(training_rows(benchmarks, arguments.training), arguments.output)
        return 0
    keys = KEYS["mixed" if vars(arguments).get("family") == "mixed" else arguments.benchmark]
    with writing(arguments.output) as output:
        if tasks := [task for benchmark in benchmarks for task in tasks_testing_on(benchmark)]:
            print(
                f"lm-eval-logic: this writes problems of the default test set of {', '.join(tasks)}"
                ", with their answers. To train, add --training trl or --training verl.",
                file=sys.stderr,
            )
        for problem in chain(*(benchmark.problems() for benchmark in benchmarks)):
            print(json.dumps({key: problem[key] for key in keys}), file=output)
    return 0


def _benchmarks(arguments: Namespace) -> list[Scalable]:
    names = setting_names()
    settings = Settings.read(
        {
            key: " ".join(value) if isinstance(value, list) else value
            for key, value in vars(arguments).items()
            if key in names and value is not None
        }
    )
    if arguments.benchmark == "zebralogic":
        return [GeneratedZebra(settings)]
    if arguments.benchmark == "mathgap":
        families = [arguments.family] if arguments.family else FAMILIES
        return [MathGap(settings, family) for family in families]
    return [GeneratedQuestions(settings, arguments.benchmark)]
