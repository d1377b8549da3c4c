"""Answer queries about constraints, or find their one solution."""

from collections.abc import Collection, Sequence

from lm_eval_tasks.solvers.programs.constraints import built_ins, terms
from lm_eval_tasks.solvers.programs.constraints.queries import Asker
from lm_eval_tasks.solvers.programs.constraints.signature import (
    BOOL,
    Function,
    Signature,
    undeclared,
)
from lm_eval_tasks.solvers.programs.constraints.tree import (
    Chain,
    Declaration,
    Definition,
    Expression,
    FunctionDeclaration,
    Name,
    SortDeclaration,
    Statement,
)
from lm_eval_tasks.solvers.programs.limits import CONSTRAINTS_WORK
from lm_eval_tasks.solvers.programs.smt import Theory
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict, Reason

Solution = dict[str, int | str | bool]


class Model:
    """The declarations, helpers and constraints of a program, ready for questions."""

    def __init__(self, statements: Sequence[tuple[Line, Statement]]) -> None:
        declarations = [(line, s) for line, s in statements if isinstance(s, Declaration)]
        declared = [declaration for _, declaration in declarations]
        taken = {d.name for d in declared if isinstance(d, FunctionDeclaration)}
        taken |= {
            m.text
            for d in declared
            if isinstance(d, SortDeclaration)
            for m in d.members
            if isinstance(m, Name)
        }
        constraints: list[tuple[Line, Expression]] = []
        self._helpers: dict[str, tuple[Line, Definition]] = {}
        for line, statement in statements:
            if isinstance(statement, Expression):
                constraints.append((line, statement))
            elif not isinstance(statement, Definition):
                continue
            elif statement.name in taken or _is_arithmetic(statement):
                constraints.append((line, Chain((statement.head, statement.body), ("==",))))
            else:
                self._add_helper(line, statement, taken, {d.name for d in declared})
        self._signature = Signature(declarations, (expression for _, expression in constraints))
        self._asker = Asker(self._signature, {name: d for name, (_, d) in self._helpers.items()})
        premises = [
            (line, self._asker.formula(expression, line)) for line, expression in constraints
        ]
        self._theory = Theory(self._signature.preamble(), premises, CONSTRAINTS_WORK, ground=True)

    def holding(self, queries: Sequence[tuple[Line, Expression]]) -> list[bool]:
        """Whether each query is true."""
        self._asker.theory = self._theory
        answers = [self._asker.answer(query, line) for line, query in queries]
        self._check("contradictory premises")
        return answers

    def solution(self, names: Collection[str] | None = None) -> Solution:
        """The only values that the named functions can have; by default, all functions."""
        self._check("no solution")
        functions = [
            f for f in self._signature.functions.values() if names is None or f.name in names
        ]
        if not functions:
            raise NoVerdict("syntax", "the program declares no function and has no options.")
        unknowns = {s: f.result is BOOL for f in functions for s in f.unknowns.values()}
        found = self._theory.values(unknowns)
        solution = _readable(functions, found)
        same = terms.all_of(terms.binary("=", symbol, value) for symbol, value in found.items())
        if not self._theory.allows(f"(not {same})"):
            return solution
        other = _readable(functions, self._theory.values(unknowns))
        open_ = [f"{k} can be {v} or {other[k]}" for k, v in solution.items() if other[k] != v]
        why = f"a constraint is missing or too weak. For example, {'; '.join(open_[:4])}."
        raise NoVerdict("several solutions", why)

    def _add_helper(
        self, line: Line, helper: Definition, taken: Collection[str], declared: Collection[str]
    ) -> None:
        if not all(isinstance(p, Name) and p.text not in taken for p in helper.parameters):
            raise undeclared("function", helper.name, declared).at(line)
        _, earlier = self._helpers.setdefault(helper.name, (line, helper))
        if earlier != helper or helper.name in declared:
            raise NoVerdict("syntax", f"`{helper.name}` is declared twice.", [line])

    def _check(self, reason: Reason) -> None:
        for name, helper in self._asker.unused.items():
            if not helper.parameters:  # it may have been meant as a constraint
                why = (
                    f"`{name}` is defined but never used. A constraint has no name, and uses `==`."
                )
                raise NoVerdict("syntax", why, [self._helpers[name][0]])
        if not self._theory.allows():
            raise NoVerdict(reason, "these constraints cannot all hold.", self._theory.conflict())


def _is_arithmetic(definition: Definition) -> bool:
    """Whether the left of `=` is a built-in number, as in `Abs(a - b) = 1`."""
    numeric = built_ins.key(definition.name) in ("abs", "count", "sum", "len")
    return numeric and not all(isinstance(part, Name) for part in definition.parameters)


def _readable(functions: Sequence[Function], found: dict[str, int | bool]) -> Solution:
    return {
        f"{function.name}({', '.join(map(str, arguments))})": (
            function.result.members[found[symbol]] if function.result.named else found[symbol]
        )
        for function in functions
        for arguments, symbol in function.unknowns.items()
    }
