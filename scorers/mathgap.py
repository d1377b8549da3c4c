"""Grade a reply to a MathGAP problem, and say why a wrong one failed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.scorers.grades import NO_ANSWER, Grade, Metric, Score, Share, outcome_of
from lm_eval_tasks.scorers.number.equations import Equation, read_equations
from lm_eval_tasks.scorers.number.numbers import Number, ending, last_number, value_of
from lm_eval_tasks.scorers.number.plain import plain_text
from lm_eval_tasks.scorers.number.proof_steps import first_missed_step
from lm_eval_tasks.scorers.number.stated_number import stated_number
from lm_eval_tasks.scorers.replies import Reply
from lm_eval_tasks.scorers.thinking import answer_text
from lm_eval_tasks.text.run_on import Opening, openings

ACC_LENIENT = Metric("acc_lenient")
ERRORS = ("arithmetic_error", "logic_error", "other_error")
# The error analysis reads this many characters, and more for each step of the proof.
# The last number is read from the whole reply.
MAX_ANALYSED_LENGTH = 100_000
ANALYSED_PER_STEP = 1000

FIRST_LINE = re.compile(r"\s*.*")
QUESTION_END = re.compile(r"\?|\bA:")
DIGITS = re.compile(r"\d+")
ENDING_LENGTH = 200
# How a finished reply ends: on a full stop (not a list number's), or on what reads as a result.
ENDING = re.compile(
    r"(?:(?<!\n\d)(?<!\n\d\d)[.!?。][\"'”)]?[^\w\n:(]{0,4}"
    r"|(?:^|\n|=|####|(?i:answer)(?: is)?:?) ?-?\d[\d,]*(?:\.\d+)?(?: [a-z]+){0,4}\)?"
    r"|\b(?:So|Therefore|Thus|Hence)\b[^.\n=+-]+ -?\d[\d,]*(?: [a-z]+){1,4})\Z"
)
BOXED_ENDING = re.compile(r"\\boxed\{[^\n]+\}[\s$*\\\])]*\Z")


def metrics(levels: Iterable[int]) -> tuple[Metric, ...]:
    return (
        Metric("acc"),
        ACC_LENIENT,
        NO_ANSWER,
        *(Metric(f"acc_level_{level}", pooled=True) for level in levels),
        *(Metric(error, higher_is_better=False) for error in ERRORS),
    )


def read_number(reply: str, problem: Mapping[str, Any]) -> Number | None:
    """The reply's last number, which is the paper's reading. The gold is not needed."""
    number = _last_number(answer_text(reply), problem.get("problem"))
    return value_of(number) if number else None


def grade_readings(reply: str, problem: Mapping[str, Any]) -> Grade:
    """Grade a reply by its last number, and leniently by the answer that it states."""
    answer, statement = answer_text(reply), problem.get("problem")
    number = _last_number(answer, statement)
    value = value_of(number) if number else None
    gold = gold_number(problem)
    right = value is not None and value == gold
    stated = stated_number(_before_next_problem(answer, statement), statement)
    scores = {
        "acc": float(right),
        "acc_lenient": float(stated is not None and stated == gold),
        "no_answer": float(number is None),
    }
    return Grade(scores, outcome_of(reply, answered=number is not None, right=right), answer=value)


def grade_number(
    reply: str,
    problem: Mapping[str, Any],
    levels: Iterable[int] = (),
    *,
    cut_off: bool | None = None,
) -> Grade:
    """Grade a reply as `grade_readings` does, and say why a wrong one failed.

    The problem needs only `answer`. Its `level`, `steps` and `problem` are used if it has them.
    `cut_off` says whether a reply that is a bare string hit its budget. If nobody knows, its last
    words have to tell.
    """
    grade = grade_readings(reply, problem)
    right = grade.right
    error = missed = None
    if not right and grade.scores["acc_lenient"]:
        error = "other_error"  # its fault is the number that it ends on, not its reasoning
    elif not right:
        answer = answer_text(reply)
        text, ran_on = _own_part(plain_text(answer), problem.get("problem"))
        steps = problem.get("steps", ())
        analysed = _first_sentences(text, MAX_ANALYSED_LENGTH + ANALYSED_PER_STEP * len(steps))
        equations = list(read_equations(analysed))
        reply = Reply.of(reply, cut_off)
        boxed = reply.cut_off is None and BOXED_ENDING.search(answer[-ENDING_LENGTH:])
        error = _error(Reply(text, finish="stop" if ran_on or boxed else reply.finish), equations)
        missed = first_missed_step(analysed, equations, steps)
    scores: dict[str, Score] = {
        **grade.scores,
        **{f"acc_level_{n}": Share.when(n == problem.get("level"), right) for n in levels},
        **{name: float(name == error) for name in ERRORS},
    }
    return replace(grade, scores=scores, notes={"first_missed_step": missed})


def gold_number(problem: Mapping[str, Any]) -> Number:
    """A user's problem may have "42", "1/3", or 0.1, which no float equals."""
    answer = problem["answer"]
    try:
        return answer if type(answer) in (int, Fraction) else Fraction(str(answer))
    except (ValueError, ZeroDivisionError):
        raise LogicError(f"the problem's answer {answer!r:.60} is not a number") from None


def _last_number(answer: str, statement: str | None) -> re.Match[str] | None:
    may_run_on = "Q" in answer
    text, _ = _own_part(plain_text(answer if may_run_on else ending(answer)), statement)
    return last_number(text)


def _before_next_problem(answer: str, statement: str | None) -> str:
    """The reply up to any new problem. A heading over the given problem starts no new one."""
    text, _ = _own_part(answer, statement)
    first = DIGITS.search(text)
    given = set(DIGITS.findall(statement or ""))
    for opening in openings(text):
        if first and opening.start > first.start() and opening.heading in ("Question", "Problem"):
            line = FIRST_LINE.match(text, opening.end)
            if line and set(DIGITS.findall(line[0])) - given:
                return text[: opening.start]
    return text


def _own_part(text: str, statement: str | None) -> tuple[str, bool]:
    """The reply without a restated question or a run-on one, and whether it ran on."""
    question = _first_question(text)
    if question and not DIGITS.search(text, 0, question.start):
        end = QUESTION_END.search(text, question.end)
        quoted = text[question.end : end.start() if end else None]
        if statement is None:
            restated = not any(map(str.isalpha, text[: question.start]))
        else:
            restated = set(DIGITS.findall(quoted)) <= set(DIGITS.findall(statement))
        if restated:
            text = text[end.end() :] if end else text[question.end :].partition("\n")[2]
            question = _first_question(text)
    return (text[: question.start], True) if question else (text, False)


def _first_question(text: str) -> Opening | None:
    return next((opening for opening in openings(text) if opening.heading == "Q"), None)


def _first_sentences(text: str, length: int) -> str:
    """The whole sentences and lines among the first `length` characters."""
    if len(text) <= length:
        return text
    return text[: max(text.rfind(". ", 0, length), text.rfind("\n", 0, length)) + 1]


def _error(text: Reply, equations: Sequence[Equation]) -> str:
    """The kind of a wrong reply."""
    cut_off = text.cut_off
    cut = cut_off is not False and bool(equations) and _stops_inside_result(text, equations[-1])
    if not all(equation.holds for equation in (equations[:-1] if cut else equations)):
        return "arithmetic_error"
    if cut_off is None:
        cut_off = cut or not ENDING.search(text, max(0, len(text) - ENDING_LENGTH))
    return "logic_error" if equations and not cut_off else "other_error"


def _stops_inside_result(text: str, last: Equation) -> bool:
    """Whether the text stops as "14 + 17 = 3" does, on the first digits of the right result."""
    written = text.rpartition("=")[2].strip().replace(",", "")
    return not last.holds and bool(written) and str(last.left.value).startswith(written)
