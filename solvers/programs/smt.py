"""Z3 behind a budget of work.

Formulas are SMT-LIB text, which Z3 reads far faster than its Python API builds terms. Every symbol
in that text is one that we numbered: nothing that a model wrote reaches Z3.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import z3

from lm_eval_tasks.solvers.programs.limits import MAX_CONFLICTS
from lm_eval_tasks.solvers.programs.verdict import Line, NoVerdict

_ASSUMPTION_WORK = 20  # what passing one to Z3 costs, which Z3 does not count


@contextmanager
def memory_errors() -> Iterator[None]:
    """Z3 has one exception for running out of memory and for being misused, which is a bug."""
    try:
        yield
    except z3.Z3Exception as error:
        if "memory" in str(error) or "bad_alloc" in str(error):
            raise MemoryError from error
        raise


def undecided() -> NoVerdict:
    why = "the solver could not decide the program within its budget. Simplify it."
    return NoVerdict("limit reached", why)


class Theory:
    """Numbered premises in a context of their own, so earlier programs cannot steer the search."""

    def __init__(
        self,
        preamble: str,
        premises: Sequence[tuple[Line, str]],
        work: int,
        *,
        ground: bool = False,
        patterns: bool = True,
        models: bool = True,
    ) -> None:
        self._context = z3.Context()
        # The default solver picks among tactics by the clock.
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(ctrl_c=False)
        if ground:  # several times as fast on large puzzles
            self._solver.set("arith.solver", 2, "relevancy", 0)
        if not patterns:  # instances that match a pattern can make new matches without end
            self._solver.set(ematching=False)
        if not models:  # only a contradiction is of interest
            self._solver.set(mbqi=False)
        self._work = work
        self._solver.from_string(preamble)
        self._switches = 0
        self._premises = [(line, self._switch(formula)) for line, formula in premises]

    def allows(self, formula: str = "true") -> bool:
        """Whether the premises and a formula can hold together."""
        allowed = self.may_allow(formula)
        if allowed is None:
            raise undecided()
        return allowed

    def may_allow(self, formula: str) -> bool | None:
        """The same, or None if the budget does not settle it."""
        switches = [switch for _, switch in self._premises]
        result = self._check([*switches, self._switch(formula)])
        return None if result == z3.unknown else bool(result == z3.sat)

    def values(self, unknowns: Mapping[str, bool]) -> dict[str, int | bool]:
        """The last solution found, for symbols that are each mapped to whether it is Boolean."""
        model = self._solver.model()
        return {
            symbol: z3.is_true(model.eval(z3.Bool(symbol, self._context), True))
            if boolean
            else model.eval(z3.Int(symbol, self._context), True).as_long()
            for symbol, boolean in unknowns.items()
        }

    def conflict(self) -> list[Line]:
        """Premises that contradict each other, none of them needless if the budget lasts."""
        kept = self._premises
        if self._check([switch for _, switch in kept]) == z3.unsat:
            core = {switch.get_id() for switch in self._solver.unsat_core()}
            kept = [premise for premise in kept if premise[1].get_id() in core]
        for premise in kept[::-1]:
            others = [other for other in kept if other is not premise]
            if self._check([switch for _, switch in others]) == z3.unsat:
                kept = others
        return [line for line, _ in kept]

    def _switch(self, formula: str) -> z3.BoolRef:
        self._switches += 1
        name = f"on{self._switches}"
        self._solver.from_string(f"(declare-const {name} Bool)(assert (=> {name} {formula}))")
        return z3.Bool(name, self._context)

    def _check(self, switches: Sequence[z3.BoolRef]) -> z3.CheckSatResult:
        work, conflicts = self._left()
        if work <= 0 or conflicts <= 0:
            return z3.unknown
        self._solver.set(rlimit=work, max_conflicts=conflicts)
        result = self._solver.check(*switches)
        self._work -= len(switches) * _ASSUMPTION_WORK
        if result == z3.unknown and "memory" in self._solver.reason_unknown():
            raise MemoryError
        return result

    def _left(self) -> tuple[int, int]:
        statistics = self._solver.statistics()
        counted = statistics.keys()
        work, conflicts = (
            int(statistics.get_key_value(key)) if key in counted else 0
            for key in ("rlimit count", "conflicts")
        )
        return self._work - work, MAX_CONFLICTS - conflicts
