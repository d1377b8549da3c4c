"""Decide whether a conclusion, its negation or neither follows from the premises."""

import re
from functools import reduce

from lm_eval_tasks.solvers.programs.fol.parser import parse_formula
from lm_eval_tasks.solvers.programs.fol.tree import (
    Atom,
    Compound,
    Equal,
    Formula,
    Not,
    Quantified,
    Term,
)
from lm_eval_tasks.solvers.programs.layout import Sections, only_statement
from lm_eval_tasks.solvers.programs.limits import FOL_WORK
from lm_eval_tasks.solvers.programs.smt import Theory
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Verdict

_VARIABLE = re.compile(r"[u-z]\d*")
_ANSWERS = frozenset(["true", "false", "unknown", "uncertain"])
_OPERATORS = {"∧": "and", "∨": "or", "⊕": "xor", "→": "=>", "∀": "forall", "∃": "exists"}


def solve(sections: Sections) -> Verdict:
    encoder = _Encoder()
    premises = [(line, encoder.statement(line)) for line in sections[""] + sections["Premises:"]]
    conclusion = encoder.statement(only_statement(sections, "Conclusion:"))
    if not premises:
        raise NoVerdict("syntax", "the program has no formulas under the heading `Premises:`.")
    theory = Theory(encoder.declarations(), premises, FOL_WORK)
    can_hold, can_fail = theory.allows(conclusion), theory.allows(f"(not {conclusion})")
    if can_hold and can_fail:
        return Verdict("C", message="Neither the conclusion nor its negation follows.")
    if can_hold:
        return Verdict("A", message="The conclusion follows from the premises.")
    if can_fail:
        return Verdict("B", message="The negation of the conclusion follows from the premises.")
    raise NoVerdict("contradictory premises", "these cannot all be true.", theory.conflict())


class _Encoder:
    """Write formulas as SMT-LIB over one sort. A symbol is a name, an arity and a result."""

    def __init__(self) -> None:
        self._symbols: dict[tuple[str, int, str], tuple[str, Line]] = {}
        self._variables: dict[str, str] = {}
        self._free: dict[str, None] = {}
        self._line = Line(0, "")

    def statement(self, line: Line) -> str:
        """The line's formula, closed universally."""
        self._line, self._free = line, {}
        body = self._formula(parse_formula(line), frozenset())
        binders = "".join(f"({variable} U)" for variable in self._free)
        return f"(forall ({binders}) {body})" if binders else body

    def declarations(self) -> str:
        for (name, arity, result), (_, line) in self._symbols.items():
            if arity and result == "U" and (name, arity, "Bool") in self._symbols:
                why = f"`{name}` is a predicate, so it cannot be an argument or a side of `=`."
                raise NoVerdict("sort mismatch", why, [line])
        return "(declare-sort U 0)" + "".join(
            f"(declare-fun {symbol} ({'U ' * arity}) {result})"
            for (_, arity, result), (symbol, _) in self._symbols.items()
        )

    def _formula(self, formula: Formula, bound: frozenset[str]) -> str:
        match formula:
            case Atom(name, ()) if name in bound or name.lower() in _ANSWERS:
                raise NoVerdict("syntax", f"`{name}` is not a formula.", [self._line])
            case Atom(name, arguments):
                return self._apply(name, arguments, "Bool", bound)
            case Equal(left, right):
                return f"(= {self._term(left, bound)} {self._term(right, bound)})"
            case Not(body):
                return f"(not {self._formula(body, bound)})"
            case Compound(connective, parts):
                texts = [self._formula(part, bound) for part in parts]
                if connective == "↔":
                    return reduce("(= {} {})".format, texts)
                return f"({_OPERATORS[connective]} {' '.join(texts)})"
            case Quantified(quantifier, name, body):
                text = self._formula(body, bound | {name})
                return f"({_OPERATORS[quantifier]} (({self._variable(name)} U)) {text})"

    def _term(self, term: Term, bound: frozenset[str]) -> str:
        if term.arguments or not (term.name in bound or _VARIABLE.fullmatch(term.name)):
            return self._apply(term.name, term.arguments, "U", bound)
        variable = self._variable(term.name)
        if term.name not in bound:
            self._free[variable] = None
        return variable

    def _variable(self, name: str) -> str:
        return self._variables.setdefault(name, f"v{len(self._variables)}")

    def _apply(
        self, name: str, arguments: tuple[Term, ...], result: str, bound: frozenset[str]
    ) -> str:
        fresh = (f"s{len(self._symbols)}", self._line)
        symbol, _ = self._symbols.setdefault((name, len(arguments), result), fresh)
        texts = [self._term(argument, bound) for argument in arguments]
        return f"({symbol} {' '.join(texts)})" if texts else symbol
