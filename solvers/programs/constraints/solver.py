"""Find the one option that holds or, for a program without options, the one solution."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from lm_eval_tasks.solvers.programs.constraints import terms
from lm_eval_tasks.solvers.programs.constraints.grounding import Grounder
from lm_eval_tasks.solvers.programs.constraints.parser import parse_declaration, parse_expression
from lm_eval_tasks.solvers.programs.constraints.signature import BOOL, Function, Signature
from lm_eval_tasks.solvers.programs.constraints.tree import Call, Expression, Items
from lm_eval_tasks.solvers.programs.layout import Sections, read_sections
from lm_eval_tasks.solvers.programs.limits import CONSTRAINTS_WORK
from lm_eval_tasks.solvers.programs.smt import Theory
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Reason, Verdict

_USUAL_OPTIONS = 5
_ASSIGNMENT = re.compile(r"(\w+)\s*=(?![=>])")
_LEADING_LABEL = re.compile(r"\(?([A-Z])[).:]\s+")
_GLOSS_LABEL = re.compile(r"\(([A-Z])\)|([A-Z])(?:\)|$)")
_QUERY = re.compile(r"\bis_(?:sat|unsat|valid|exception|accurate_list)\(")


@dataclass(frozen=True)
class _Query:
    possible: tuple[str, ...] = ()
    impossible: tuple[str, ...] = ()
    excepted: bool = False

    def holds(self, theory: Theory) -> bool:
        met = all(map(theory.allows, self.possible)) and not any(
            map(theory.allows, self.impossible)
        )
        return met != self.excepted


def solve(sections: Sections, *, options: int | None = None, given: str = "") -> Verdict:
    supplied = [Line(0, line.code) for line in _body(read_sections(given, "constraints"))]
    fixed = {_declared(line) for line in supplied} - {None}
    lines = supplied + [line for line in _body(sections) if _declared(line) not in fixed]
    asked = sections["# Options"] or [line for line in lines if _QUERY.search(line.code)]
    declarations = [(line, parse_declaration(line)) for line in lines if _declared(line)]
    others = {*asked, *(line for line, _ in declarations)}
    stated = [line for line in lines if line not in others]
    constraints = [(line, parse_expression(line)) for line in stated]
    signature = Signature(declarations, (expression for _, expression in constraints))
    grounder = Grounder(signature)
    premises = [(line, grounder.formula(expression, line)) for line, expression in constraints]
    _check_count(asked, (_USUAL_OPTIONS if asked else 0) if options is None else options)
    queries = [
        _query(_option(letter, line), line, grounder)
        for letter, line in zip(ascii_uppercase, asked, strict=False)
    ]
    theory = Theory(signature.preamble(), premises, CONSTRAINTS_WORK, ground=True)
    if not theory.allows():
        reason: Reason = "contradictory premises" if asked else "no solution"
        raise NoVerdict(reason, "these constraints cannot all hold.", theory.conflict())
    if asked:
        return _choose(theory, queries, asked)
    return _solution(
        theory, [f for f in signature.functions.values() if not given or f.name in fixed]
    )


def _body(sections: Sections) -> list[Line]:
    return sorted(sections[""] + sections["# Declarations"] + sections["# Constraints"])


def _declared(line: Line) -> str | None:
    match = _ASSIGNMENT.match(line.code)
    return match[1] if match else None


def _check_count(asked: Sequence[Line], expected: int) -> None:
    if not expected and asked:
        raise NoVerdict("syntax", "this problem has no options. Write constraints only.", asked)
    if len(asked) != expected:
        why = f"expected {expected} queries under `# Options`, one a line, but found {len(asked)}."
        raise NoVerdict("syntax", why)


def _option(letter: str, line: Line) -> Expression:
    leading = _LEADING_LABEL.match(line.code)
    label = leading or _GLOSS_LABEL.match(line.gloss)
    if label and letter not in label.groups():
        why = f"option ({letter}) belongs here. Write one query for each option, in order."
        raise NoVerdict("syntax", why, [line])
    return parse_expression(line._replace(code=line.code[leading.end() :]) if leading else line)


def _query(expression: Expression, line: Line, grounder: Grounder) -> _Query:
    match expression:
        case Call("is_sat", (condition,)):
            return _Query(possible=(grounder.formula(condition, line),))
        case Call("is_unsat", (condition,)):
            return _Query(impossible=(grounder.formula(condition, line),))
        case Call("is_valid", (condition,)):
            return _Query(impossible=(f"(not {grounder.formula(condition, line)})",))
        case Call("is_accurate_list", (Items(items),)):
            listed = tuple(grounder.formula(item, line) for item in items)
            return _Query(listed, (terms.text(terms.negation(terms.any_of(listed))),))
        case Call("is_exception" | "Not", (inner,)):
            query = _query(inner, line, grounder)
            return _Query(query.possible, query.impossible, not query.excepted)
    why = (
        "an option must be is_sat(condition), is_unsat(condition), is_valid(condition), "
        "is_accurate_list([conditions]), or is_exception around one of these."
    )
    raise NoVerdict("syntax", why, [line])


def _choose(theory: Theory, queries: Sequence[_Query], lines: Sequence[Line]) -> Verdict:
    holding = [index for index, query in enumerate(queries) if query.holds(theory)]
    letters = [ascii_uppercase[index] for index in holding]
    if len(holding) == 1:
        return Verdict(letters[0], message=f"Only option ({letters[0]}) holds.")
    advice = "Look for a missing or mistranslated constraint, and check the kind of query."
    if not holding:
        raise NoVerdict("no option holds", f"exactly one query must be true. {advice}")
    why = f"({'), ('.join(letters)}) are true, but exactly one must be. {advice}"
    raise NoVerdict("several options hold", why, [lines[index] for index in holding])


def _solution(theory: Theory, functions: Sequence[Function]) -> Verdict:
    if not functions:
        raise NoVerdict("syntax", "the program declares no function and has no options.")
    unknowns = {s: f.result is BOOL for f in functions for s in f.unknowns.values()}
    found = theory.values(unknowns)
    solution = _readable(functions, found)
    same = terms.all_of(terms.binary("=", symbol, value) for symbol, value in found.items())
    if not theory.allows(f"(not {same})"):
        return Verdict(solution=solution, message="The constraints have exactly one solution.")
    other = _readable(functions, theory.values(unknowns))
    open_ = [f"{k} can be {v} or {other[k]}" for k, v in solution.items() if other[k] != v]
    why = f"a constraint is missing or too weak. For example, {'; '.join(open_[:4])}."
    raise NoVerdict("several solutions", why)


def _readable(
    functions: Sequence[Function], found: dict[str, int | bool]
) -> dict[str, int | str | bool]:
    return {
        f"{function.name}({', '.join(map(str, arguments))})": (
            function.result.members[found[symbol]] if function.result.named else found[symbol]
        )
        for function in functions
        for arguments, symbol in function.unknowns.items()
    }
