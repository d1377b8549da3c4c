"""The solver-in-the-loop scorer: a program and its problem in, a verdict and a grade out."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.scorers.zebra import gold_grid
from lm_eval_tasks.solvers.programs import (
    Language,
    Program,
    Verdict,
    limits,
    read_program,
    solve_program,
    truth_letters,
)
from lm_eval_tasks.solvers.programs.verdict import NoVerdict
from lm_eval_tasks.solvers.programs.zebra import solution_rows, zebra_declarations, zebra_premises
from lm_eval_tasks.solvers.workers import Lost, run_jobs
from lm_eval_tasks.solvers.zebra import cached_puzzle

__all__ = ["ProgramGrade", "score_program", "score_programs", "truth_letters", "zebra_declarations"]

_LOST = {
    Lost.CRASHED: NoVerdict(
        "solver crashed", "it may have run out of memory. Simplify it."
    ).verdict,
    Lost.TIMED_OUT: NoVerdict("time limit", "the solver did not finish. Simplify it.").verdict,
}
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProgramGrade:
    verdict: Verdict
    rows: list[list[str]] | None = None
    """For a solved zebra puzzle, the values in each house in the order of the attributes."""
    right: bool | None = None
    """None if the problem has no gold answer."""


def score_program(
    text: str,
    problem: Mapping[str, Any],
    language: Language,
    *,
    prompt: str = "",
    cut_off: bool | None = None,
) -> ProgramGrade:
    """Solve and grade the program in a reply, in this process.

    The problem has `options` and perhaps `answer`, or a zebra `puzzle` and perhaps `solution`.
    For equations it needs only a numeric `answer`. `prompt` holds the worked examples that the
    model was shown, and `cut_off` is whether the reply hit its token budget, if that is known.
    """
    context = problem.get("context", "") if "puzzle" not in problem else None
    program = read_program(
        answer_text(text), language, prompt=prompt, problem=context, cut_off=cut_off
    )
    return grade_program(program, problem)


def grade_program(program: Program, problem: Mapping[str, Any]) -> ProgramGrade:
    """`score_program` for a program that has been read."""
    language = program.language
    if "puzzle" not in problem:
        options = None if language == "equations" else problem["options"]
        return _grade(solve_program(program, options=options), problem)
    if language != "constraints":
        raise LogicError(f"a zebra puzzle takes a constraints program, not {language!r}")
    given = zebra_premises(cached_puzzle(problem["puzzle"]))
    return _grade(solve_program(program, options=0, given=given), problem)


def score_programs(jobs: Sequence[tuple[str, Mapping[str, Any], Language]]) -> list[ProgramGrade]:
    """`score_program` for each job, spread over the cores, within a time and a memory limit."""
    results = run_jobs(
        score_program,
        [(text, dict(problem), language) for text, problem, language in jobs],
        seconds=limits.WORKER_SECONDS,
        memory=limits.WORKER_MEMORY,
    )
    return [
        lost_program(result, problem) if isinstance(result, Lost) else result
        for result, (_, problem, _) in zip(results, jobs, strict=True)
    ]


def lost_program(why: Lost, problem: Mapping[str, Any]) -> ProgramGrade:
    """The grade of a program whose worker did not come back."""
    verdict = _LOST[why]
    logger.warning("No verdict for %s: %s", problem.get("id", "a program"), verdict.reason)
    return _grade(verdict, problem)


def _grade(verdict: Verdict, problem: Mapping[str, Any]) -> ProgramGrade:
    if "puzzle" not in problem:
        gold = problem.get("answer")
        return ProgramGrade(verdict, right=None if gold is None else _is_gold(verdict.answer, gold))
    rows = None
    if verdict.solution is not None:
        rows = solution_rows(cached_puzzle(problem["puzzle"]), verdict.solution)
    if problem.get("solution") is None:
        return ProgramGrade(verdict, rows)
    cells = [[value.lower().strip() for value in row] for row in rows or []]
    return ProgramGrade(verdict, rows, cells == gold_grid(problem))


def _is_gold(answer: str | None, gold: object) -> bool:
    if answer is None or answer.isalpha():
        return answer == gold
    return Fraction(answer) == Fraction(str(gold))
