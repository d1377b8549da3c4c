"""`lm-eval-logic generate`"""

import json
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path
from typing import Any

from lm_eval_tasks.benchmarks.base import Benchmark
from lm_eval_tasks.benchmarks.mathgap import MathGap
from lm_eval_tasks.benchmarks.zebralogic_generated import GeneratedZebra
from lm_eval_tasks.generators.mathgap import FAMILIES
from lm_eval_tasks.recipe import setting_names
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.textfiles import writing

_LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}  # separated by spaces or commas
KEYS = {
    "zebralogic_generated": ("id", "size", "puzzle", "solution"),
    "mathgap": ("id", "family", "depth", "width", "problem", "reasoning_trace", "answer"),
}


def add_arguments(parser: ArgumentParser) -> None:
    benchmarks = parser.add_subparsers(required=True, metavar="BENCHMARK")
    zebra = benchmarks.add_parser("zebralogic", help="the puzzles of zebralogic_generated")
    zebra.set_defaults(benchmark="zebralogic_generated")
    zebra.add_argument("--sizes", type=_texts, help="such as 4x4 (default: 2x2 to 6x6)", **_LIST)

    math = benchmarks.add_parser("mathgap", help="MathGAP problems with worked solutions")
    math.set_defaults(benchmark="mathgap")
    math.add_argument("--family", choices=FAMILIES, help="default: all five, one after the other")
    math.add_argument("--levels", type=integers, help="default: the paper's", **_LIST)
    math.add_argument("--order", help="canonical (default) or shuffled")
    math.add_argument("--distractors", type=int, help="irrelevant sentences per problem")
    math.add_argument("--numbers", type=integers, help="lowest and highest stated number", **_LIST)

    for command, count in ((zebra, "size (default: 40)"), (math, "level (default: 400)")):
        command.add_argument("--count", type=int, help=f"problems per {count}")
        command.add_argument("--seed", type=int, help="default: 0")
        command.add_argument("--output", type=Path, help="default: standard output")


def run(arguments: Namespace) -> int:
    settings = Settings.read(
        {
            key: list(chain(*value)) if isinstance(value, list) else value
            for key, value in vars(arguments).items()
            if key in setting_names() and value is not None
        }
    )
    benchmarks: list[Benchmark]
    if arguments.benchmark == "mathgap":
        families = [arguments.family] if arguments.family else FAMILIES
        benchmarks = [MathGap(settings, family) for family in families]
    else:
        benchmarks = [GeneratedZebra(settings)]
    with writing(arguments.output) as output:
        for problem in chain(*(benchmark.problems() for benchmark in benchmarks)):
            print(json.dumps({key: problem[key] for key in KEYS[arguments.benchmark]}), file=output)
    return 0


def _texts(argument: str) -> list[str]:
    return argument.split(",")


def integers(argument: str) -> list[int]:
    return list(map(int, _texts(argument)))
