"""From the lines of a program to the one option that holds, or else to the one solution."""

import re
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_uppercase

from lm_eval_tasks.solvers.programs.constraints.parser import parse_statement
from lm_eval_tasks.solvers.programs.constraints.queries import asks
from lm_eval_tasks.solvers.programs.constraints.solver import Model
from lm_eval_tasks.solvers.programs.constraints.tree import Expression
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Sections, Verdict

_USUAL_OPTIONS = 5
_ASSIGNMENT = re.compile(r"(\w+)(?:\s*,[\w\s,()\[\]]*)?\s*=(?![=>])")
_LABEL = re.compile(r"\(([A-Z])\)|([A-Z])(?:\)|$)")
_NAMED_OPTION = re.compile(r"(?i:option_?|choice_?)?([A-Za-z])\s*=(?![=>])\s*(.*)")


def solve(sections: Sections, *, options: int | None = None, given: Sequence[str] = ()) -> Verdict:
    supplied = [Line(0, code) for code in given]
    fixed = {name for line in supplied if (name := _declared(line))}
    last = list(map(_unnamed, sections["# Options"]))
    written = [line for line in _body(sections) + last if _declared(line) not in fixed]
    statements = {line: parse_statement(line) for line in supplied + written}
    expressions = {line: s for line, s in statements.items() if isinstance(s, Expression)}
    asked = [line for line in last if line in expressions]
    if any(asks(line.code) for line in asked):
        # What comes before the first option is the question's own condition.
        asked = asked[len(list(takewhile(_is_condition, asked))) :]
    asked = asked or [line for line in expressions if asks(line.code)]
    queries = {line: expressions[line] for line in asked}
    model = Model([(line, s) for line, s in statements.items() if line not in queries])
    _check_options(asked, (_USUAL_OPTIONS if asked else 0) if options is None else options)
    if asked:
        return _choose(model.holding(list(queries.items())), asked)
    solution = model.solution(fixed if given else None)
    return Verdict(solution=solution, message="The constraints have exactly one solution.")


def _body(sections: Sections) -> list[Line]:
    return sorted(sections[""] + sections["# Declarations"] + sections["# Constraints"])


def _unnamed(line: Line) -> Line:
    """`option_b = is_sat(...)` is that option, and no helper."""
    if (named := _NAMED_OPTION.fullmatch(line.code)) and asks(named[2]):
        return Line(line.number, named[2], f"({named[1].upper()})")
    return line


def _declared(line: Line) -> str | None:
    match = _ASSIGNMENT.match(line.code)
    return match[1] if match else None


def _is_condition(line: Line) -> bool:
    return not asks(line.code) and not _LABEL.match(line.gloss)


def _check_options(asked: Sequence[Line], expected: int) -> None:
    if not expected and asked:
        raise NoVerdict("syntax", "this problem has no options. Write constraints only.", asked)
    if len(asked) != expected:
        why = f"expected {expected} queries under `# Options`, one a line, but found {len(asked)}."
        raise NoVerdict("syntax", why)
    for letter, line in zip(ascii_uppercase, asked, strict=False):
        if (label := _LABEL.match(line.gloss)) and letter not in label.groups():
            why = f"option ({letter}) belongs here. Write one query for each option, in order."
            raise NoVerdict("syntax", why, [line])


def _choose(answers: Sequence[bool], lines: Sequence[Line]) -> Verdict:
    holding = [index for index, holds in enumerate(answers) if holds]
    letters = [ascii_uppercase[index] for index in holding]
    if len(holding) == 1:
        return Verdict(letters[0], message=f"Only option ({letters[0]}) holds.")
    advice = "Look for a missing or mistranslated constraint, and check the kind of query."
    if not holding:
        raise NoVerdict("no option holds", f"exactly one query must be true. {advice}")
    why = f"({'), ('.join(letters)}) are true, but exactly one must be. {advice}"
    raise NoVerdict("several options hold", why, [lines[index] for index in holding])
