"""`lm-eval-logic gate`"""

import json
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from lm_eval_tasks.cli.rescore import RUN_HELP, task_names
from lm_eval_tasks.errors import LogicError, printable
from lm_eval_tasks.reports.formats.terminal import WIDTH, as_table
from lm_eval_tasks.reports.model.gate import BASELINE, CANDIDATE, Check, Gate, gate_of
from lm_eval_tasks.reports.sections import summary
from lm_eval_tasks.reports.tables import Table, counted, interval, listed, number
from lm_eval_tasks.runs.finding import find_run
from lm_eval_tasks.stats.gate import MAX_PROBLEMS

STATUS = {"pass": 0, "fail": 1, "undecided": 3}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("baseline", metavar="BASELINE", help=RUN_HELP)
    parser.add_argument("candidate", metavar="CANDIDATE", help="the run that is to replace it")
    parser.add_argument(
        "--margin",
        type=float,
        default=1.0,
        metavar="POINTS",
        help="the loss that is acceptable, in percentage points (default: 1)",
    )
    parser.add_argument("--each", action="store_true", help="every benchmark must pass too")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--tasks", nargs="+", default=[], help="only these tasks or groups")
    parser.epilog = "The status is 0 for pass, 1 for fail, 3 for undecided and 2 for bad input."


def run(arguments: Namespace) -> int:
    if not 0 <= arguments.margin < 100:
        raise LogicError(f"--margin is in points, from 0 to below 100, not {arguments.margin:g}")
    paths = (arguments.baseline, arguments.candidate)
    baseline, candidate = (find_run(path, task_names(arguments)) for path in paths)
    gate = gate_of(baseline, candidate, arguments.margin / 100, each=arguments.each)
    models = {BASELINE: baseline.label, CANDIDATE: candidate.label}
    if arguments.json:
        text = json.dumps(_record(gate, models), indent=2)
    else:
        text = printable("\n\n".join(filter(None, _paragraphs(gate, models))))
    try:
        print(text, flush=True)
    except BrokenPipeError:  # which other commands take for success
        raise LogicError(f"the output was closed; the verdict is {gate.verdict}") from None
    return STATUS[gate.verdict]


def _record(gate: Gate, models: dict[str, str]) -> dict[str, Any]:
    def figures(check: Check) -> dict[str, Any]:
        scores = {label: score.value for label, score in check.scores.items()}
        return {
            "verdict": check.verdict,
            "difference": check.difference._asdict(),
            "scores": scores,
        }

    overall, *benchmarks = gate.checks
    return {
        **figures(overall),
        "verdict": gate.verdict,
        "margin": overall.margin,
        "runs": models,
        "benchmarks": {check.name: figures(check) for check in benchmarks},
        "changes": {task.name: task.changes[CANDIDATE].counts for task in overall.tasks},
        "more_problems": gate.more_problems,
        "settings": dict(gate.settings()),
        "reason": " ".join(_reasons(gate)),
        "flags": summary.warnings(gate.comparison),
    }


def _paragraphs(gate: Gate, models: dict[str, str]) -> Iterator[str]:
    problems = counted(gate.comparison.overall.problems, "problem")
    yield f"== {models[CANDIDATE]} against the baseline {models[BASELINE]}, on {problems}"
    rows = [
        [
            check.name,
            *(number(check.scores[label].value) for label in (BASELINE, CANDIDATE)),
            interval(check.difference, sign="+", digits=2),
            f"{sum(len(task.changes[CANDIDATE].fixed) for task in check.tasks):,}",
            f"{sum(len(task.changes[CANDIDATE].regressed) for task in check.tasks):,}",
            check.verdict,
        ]
        for check in gate.checks
    ]
    header = ["", BASELINE, CANDIDATE, "difference", "fixed", "regressed", "verdict"]
    legend = "Percentages. The difference is the candidate's, and each of its bounds is 95% sure."
    if gate.comparison.overall.repeats_problems:
        legend += "\nA problem is fixed or regressed once for each task that asks it."
    yield f"{as_table(Table('', header, rows))}\n{legend}"
    yield "\n".join(textwrap.fill(f"! {flag}", WIDTH) for flag in summary.warnings(gate.comparison))
    said = f"{gate.verdict.upper()}: {' '.join(_reasons(gate))}"
    yield textwrap.fill(said, WIDTH, break_on_hyphens=False, break_long_words=False)


def _reasons(gate: Gate) -> Iterator[str]:
    points = 100 * gate.checks[0].margin
    margin = f"{points:g} point{'s' * (points != 1)}"
    names = [check.name for check in gate.checks if check.verdict == gate.verdict]
    if gate.verdict != "undecided":
        lost = "less" if gate.verdict == "pass" else "more"
        yield f"The candidate is shown to have lost {lost} than {margin} on {listed(names)}."
    elif gate.doubts:
        yield f"The runs may not have had the same test ({'; '.join(gate.doubts)})."
    elif any(check.hangs_on_refusals for check in gate.checks):
        yield "Prompts that the server refused could change the verdict. A rerun with the journal"
        yield "asks only those."
    else:
        yield f"The candidate may or may not have lost {margin} on {listed(names)}."
        if gate.more_problems is None:
            yield f"It is so near the margin that {MAX_PROBLEMS:,} problems would not tell."
            return
        yield f"If the difference holds, about {gate.more_problems:,} more problems would decide."
        yield f"Run both models again: {'; '.join(_ways(dict(gate.settings())))}."


def _ways(settings: Mapping[str, Mapping[str, int | None]]) -> Iterator[str]:
    """A run has one --limit for all its tasks."""
    limits = [given["limit"] for given in settings.values() if "limit" in given]
    if limits:
        is_enough = len(limits) == len(settings) and None not in limits
        yield f"with --limit {max(filter(None, limits))}" if is_enough else "with no --limit"
    for task, given in settings.items():
        if "count" in given:
            yield f"{task} with --metadata logic.tasks.{task}.count={given['count']}"
        elif not given:
            yield f"{task} has too few, so add a generated task, whose count gives any number"
