"""The queries of options. Each is answered where it stands, so they combine like conditions."""

import re
from collections.abc import Sequence

from lm_eval_tasks.solvers.programs.constraints import terms
from lm_eval_tasks.solvers.programs.constraints.built_ins import key
from lm_eval_tasks.solvers.programs.constraints.grounding import Grounder, Scope
from lm_eval_tasks.solvers.programs.constraints.signature import BOOL
from lm_eval_tasks.solvers.programs.constraints.terms import Term, all_of, any_of, negation
from lm_eval_tasks.solvers.programs.constraints.tree import Call, Chain, Expression, Items
from lm_eval_tasks.solvers.programs.constraints.values import Value, truth
from lm_eval_tasks.solvers.programs.smt import Theory
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

_KINDS = {
    "sat": "sat satisfiable possible",
    "unsat": "unsat unsatisfiable impossible",
    "valid": "valid necessary required must must_be",
    "list": "accurate_list",
    "exception": "exception",
    "<": "min minimum",
    ">": "max maximum",
}
_QUERIES = {key(f"is_{word}"): kind for kind, words in _KINDS.items() for word in words.split()}
_CALLED = re.compile(r"\b([Ii]s\w+)\(")
_HOW = (
    "an option must be is_sat(condition), is_unsat(condition), is_valid(condition), "
    "is_accurate_list([conditions]), or is_exception around one of these."
)


def asks(code: str) -> bool:
    """Whether a line calls a query, as `is_sat(...)` or `isSat(...)` does."""
    return any(key(name) in _QUERIES for name in _CALLED.findall(code))


class Asker(Grounder):
    """A grounder that knows the queries too, once it has the theory of the constraints."""

    theory: Theory | None = None
    _asked = 0

    def answer(self, option: Expression, line: Line) -> bool:
        asked = self._asked
        holds = self.condition(option, line)
        if isinstance(holds, str) or asked == self._asked:
            raise NoVerdict("syntax", _HOW, [line])
        return bool(holds)

    def call(self, name: str, arguments: Sequence[Expression], scope: Scope) -> Value:
        if name[0] in "Ii" and key(name) in _QUERIES and not self.defines(name):
            holds = self._ask(_QUERIES[key(name)], arguments, scope)
            self._asked += 1
            return Value(BOOL, holds)
        return super().call(name, arguments, scope)

    def _ask(self, kind: str, arguments: Sequence[Expression], scope: Scope) -> bool:
        match kind, arguments:
            case "exception", [inner]:
                asked = self._asked
                holds = truth(self.value(inner, scope))
                if asked < self._asked and not isinstance(holds, str):
                    return not holds
            case "list", [Items(items)]:
                listed = [self._argument(item, scope) for item in items]
                return all(map(self._allows, listed)) and not self._allows(negation(any_of(listed)))
            case "sat" | "unsat" | "valid", [_, *_]:
                condition = all_of(self._argument(argument, scope) for argument in arguments)
                allowed = self._allows(negation(condition) if kind == "valid" else condition)
                return allowed == (kind == "sat")
            case "<" | ">", [Chain((Call() as quantity, bound), ("==",))] | [quantity, bound]:
                at, beyond = (
                    self._argument(Chain((quantity, bound), (s,)), scope) for s in ("==", kind)
                )
                return self._allows(at) and not self._allows(beyond)
        raise NoVerdict("syntax", _HOW)

    def _argument(self, condition: Expression, scope: Scope) -> Term:
        asked = self._asked
        term = truth(self.value(condition, scope))
        # In `is_valid(Implies(a, is_sat(b)))`, the inner query would know nothing of `a`.
        if asked < self._asked and isinstance(term, str):
            raise NoVerdict("syntax", "a query cannot stand inside a condition.")
        return term

    def _allows(self, condition: Term) -> bool:
        if self.theory is None:
            raise NoVerdict("syntax", "a query belongs under `# Options`.")
        return self.theory.allows(terms.text(condition))
