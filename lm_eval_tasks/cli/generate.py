"""`lm-eval-logic generate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.textfiles import writing


def add_arguments(parser: ArgumentParser) -> None:
    benchmarks = parser.add_subparsers(required=True, metavar="BENCHMARK")
    zebra = benchmarks.add_parser("zebralogic", help="the puzzles of zebralogic_generated")
    zebra.add_argument("--sizes", nargs="+", help="houses by attributes (default: 2x2 to 6x6)")
    zebra.set_defaults(benchmark="zebralogic_generated", keys=("id", "size", "puzzle", "solution"))
    for command in (zebra,):
        command.add_argument("--count", type=int, help="problems per size or level")
        command.add_argument("--seed", type=int, help="default: 0")
        command.add_argument("--output", type=Path, help="default: standard output")


def run(arguments: Namespace) -> int:
    given = {
        k: v for k, v in vars(arguments).items() if k in Settings.model_fields and v is not None
    }
    if "sizes" in given:
        given["sizes"] = ",".join(given["sizes"]).split(",")
    recipe = {"benchmark": arguments.benchmark, "method": "single_turn"}
    problems = build_method(recipe, Settings.read(given)).benchmark.problems()
    with writing(arguments.output) as output:
        for problem in problems:
            print(json.dumps({key: problem[key] for key in arguments.keys}), file=output)
    return 0
