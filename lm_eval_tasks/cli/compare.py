"""`lm-eval-logic compare`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from lm_eval_tasks.cli.rescore import RUN_HELP, add_grading_arguments, reward_model, task_names
from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.reports.formats import latex, markdown, problems, records, terminal
from lm_eval_tasks.reports.model.comparison import Comparison
from lm_eval_tasks.reports.sections.race import compare_with_races
from lm_eval_tasks.runs.finding import find_runs
from lm_eval_tasks.runs.saved import protect
from lm_eval_tasks.textfiles import writing


def _as_html(comparison: Comparison) -> str:
    from lm_eval_tasks.reports.formats.page import as_html  # only the page needs matplotlib

    return as_html(comparison)


FORMATS: dict[str, Callable[[Comparison], str]] = {
    ".html": _as_html,
    ".md": markdown.as_markdown,
    ".csv": records.as_csv,
    ".json": records.as_json,
    ".tex": latex.as_latex,
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="RUN", help=f"{RUN_HELP}; LABEL=RUN names it")
    parser.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=f"also write a {', '.join(FORMATS)} file; may be repeated",
    )
    parser.add_argument(
        "--details", action="store_true", help="also print each task's scores and differences"
    )
    parser.add_argument(
        "--average-seeds",
        action="store_true",
        help="average the runs of one model that differ only in their sampling seed",
    )
    parser.add_argument(
        "--baseline",
        metavar="LABEL",
        help="count the problems that each run fixed and broke against this one (default: compare "
        "the two leaders)",
    )
    parser.add_argument(
        "--problems",
        type=Path,
        metavar="FILE",
        help=f"write a row for each run and problem to a {', '.join(problems.SUFFIXES)} file",
    )
    parser.add_argument(
        "--published", action="store_true", help="rank runs of zebralogic among published ones"
    )
    parser.add_argument("--metric", help="the one that decides, in the tasks that have it")
    parser.add_argument(
        "--intersect", action="store_true", help="score only the problems that all runs share"
    )
    add_grading_arguments(parser)


def run(arguments: Namespace) -> int:
    runs = find_runs(arguments.paths, task_names(arguments), average_seeds=arguments.average_seeds)
    for output in arguments.output:
        if output.suffix.lower() not in FORMATS:
            raise LogicError(f"--output {output}: the name must end in {', '.join(FORMATS)}")
        protect(runs, output)
    if arguments.problems and arguments.problems.suffix.lower() not in problems.SUFFIXES:
        raise LogicError(f"--problems: the name must end in {', '.join(problems.SUFFIXES)}")
    if arguments.problems and arguments.problems.resolve() in map(Path.resolve, arguments.output):
        raise LogicError(f"--problems and --output both name {arguments.problems}")
    protect(runs, arguments.problems)
    reward = reward_model(arguments, runs)
    comparison = compare_with_races(
        runs,
        metric=arguments.metric,
        intersect=arguments.intersect,
        reward=reward,
        baseline=arguments.baseline,
        published=arguments.published,
    )
    if arguments.problems:
        problems.write_problems(runs, arguments.problems)
    report(comparison, arguments.output, details=arguments.details)
    return 0


def report(comparison: Comparison, outputs: Sequence[Path], *, details: bool = False) -> None:
    write_reports(comparison, outputs)  # first: a reader that closes the pipe ends the command
    print(printable(terminal.as_text(comparison, details=details)), end="")


def write_reports(comparison: Comparison, outputs: Sequence[Path]) -> None:
    for output in outputs:
        content = FORMATS[output.suffix.lower()](comparison)
        with writing(output) as file:
            file.write(content)
