"""Decide whether a conclusion, its negation or neither follows from the premises."""

import re
from collections.abc import Sequence

from lm_eval_tasks.solvers.programs.fol import shallow
from lm_eval_tasks.solvers.programs.fol.encoding import Encoding, Statement
from lm_eval_tasks.solvers.programs.fol.tree import Compound, Constant, Formula, Not
from lm_eval_tasks.solvers.programs.limits import FOL_WORK, MODEL_SIZES
from lm_eval_tasks.solvers.programs.smt import Theory, undecided
from lm_eval_tasks.solvers.programs.verdict import NoVerdict

_SET = re.compile(r"∈\s*(\w+)")
_PREDICATE = re.compile(r"\b(\w+) ?\([^(),]+\)")


def decide(premises: Sequence[Statement], conclusion: Statement) -> bool | None:
    """True if the conclusion follows, False if its negation does, and None if neither does."""
    if _before_true(conclusion[1]):
        why = "`→ True` is an answer. Write only the statement that is asked about."
        raise NoVerdict("syntax", why, [conclusion[0]])
    truth = _decide(premises, conclusion)
    if unclear := [line for line, formula in premises if _before_true(formula)]:
        asserted = [(line, _before_true(formula) or formula) for line, formula in premises]
        if _decide(asserted, conclusion) != truth:
            why = "a formula that ends in `→ True` always holds. To assert it, leave that out."
            raise NoVerdict("syntax", why, unclear)
    return truth


def _before_true(formula: Formula) -> Formula | None:
    """`Bird(pip) → True` says nothing, but a model may mean that `Bird(pip)` is true."""
    match formula:
        case Compound("→", (*parts, Constant(True))):
            return parts[0] if len(parts) == 1 else Compound("→", tuple(parts))
    return None


def _decide(premises: Sequence[Statement], conclusion: Statement) -> bool | None:
    statements = [*premises, conclusion]
    _check_sets(statements)
    encoding = Encoding(statements)
    # Nearly every program takes a small part of the budget, and one that does not is most often
    # one on which Z3 builds an endless model although there is a small one.
    quick = _theory(encoding, FOL_WORK // 10)
    allowed = []
    for holds in (True, False):
        theory, goal = quick, _goal(encoding, holds)
        found = theory.may_allow(goal)
        if found is None and _has_shallow_proof(statements, encoding.constants, holds):
            found = False
        if found is None and _has_small_model(statements, holds):
            found = True
        for patterns in (False, True):
            if found is None:
                theory = _theory(encoding, FOL_WORK, patterns=patterns)
                found = theory.may_allow(goal)
        if found is None:
            raise undecided()
        allowed.append(found)
    if not any(allowed):
        raise NoVerdict("contradictory premises", "these cannot all be true.", theory.conflict())
    return None if all(allowed) else allowed[0]


def _check_sets(statements: Sequence[Statement]) -> None:
    """In `∀x ∈ People`, a set that is no predicate elsewhere may mean everything."""
    if not (bounded := [line for line, _ in statements if "∈" in line.code]):
        return
    codes = (_SET.sub("", line.code) for line, _ in statements)
    predicates = {name.casefold() for code in codes for name in _PREDICATE.findall(code)}
    for line in bounded:
        for name in _SET.findall(line.code):
            if name.casefold() not in predicates:
                why = (
                    f"nothing says what is in `{name}`. Write a predicate, as in `{name}(x) → ...`."
                )
                raise NoVerdict("syntax", why, [line])


def _has_small_model(statements: Sequence[Statement], holds: bool) -> bool:
    """A model shows that formulas can hold together. That none is found shows nothing."""
    for size in MODEL_SIZES:
        try:
            encoding = Encoding(statements, size)
            if _theory(encoding, FOL_WORK // 2).allows(_goal(encoding, holds)):
                return True
        except NoVerdict:  # too much work, and a larger size would take more
            break
    return False


def _has_shallow_proof(statements: Sequence[Statement], names: set[str], holds: bool) -> bool:
    """Not where the guards could change what is read as a name, or the scope of a free variable."""
    lines, (*premises, conclusion) = zip(*statements, strict=True)
    formulas = shallow.guarded(premises, conclusion if holds else Not(conclusion), names)
    encoding = Encoding(list(zip(lines, formulas, strict=True)))
    if encoding.has_free_variables or encoding.constants != names:
        return False
    theory = Theory(encoding.declarations, encoding.statements, FOL_WORK, models=False)
    return theory.may_allow("true") is False


def _theory(encoding: Encoding, work: int, *, patterns: bool = True) -> Theory:
    return Theory(encoding.declarations, encoding.statements[:-1], work, patterns=patterns)


def _goal(encoding: Encoding, holds: bool) -> str:
    _, conclusion = encoding.statements[-1]
    return conclusion if holds else f"(not {conclusion})"
