"""List a game's solutions with a SAT solver.

Only facts come out of here: whether there are over so many solutions, all of them, and whether a
rule is needed. So no problem depends on the order in which the solver finds things.
"""

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from pysat.card import CardEnc, EncType
from pysat.solvers import Solver

from lm_eval_tasks.generators.ar_lsat.statements import Arrangement, Rule, Statement, partners


class Board(NamedTuple):
    people: int
    sizes: tuple[tuple[int, int], ...]
    """The fewest and the most people in each slot."""

    @property
    def slots(self) -> int:
        return len(self.sizes)


class Search:
    def __init__(self, board: Board) -> None:
        self._at, clauses, top = _empty_board(board)
        self._solver = Solver(name="minisat22", bootstrap_with=clauses)
        self._variables = count(top + 1)
        self._slots = board.slots
        self._only_new = next(self._variables)
        self._switches: dict[Rule, int] = {}
        self._literals: dict[Statement, int] = {}
        self.solutions: list[Arrangement] = []
        """Those found so far: all of them, once `has_over` has said no."""

    def __enter__(self) -> "Search":
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def add(self, rule: Rule) -> None:
        switch = self._switches[rule] = next(self._variables)
        self._solver.add_clause([-switch, *(-literal for literal in self._breaking(rule))])
        self.solutions = list(filter(rule.holds, self.solutions))

    def has_over(self, most: int) -> bool:
        assumed = [self._only_new, *self._switches.values()]
        placings = self._at[-1][-1]
        while len(self.solutions) <= most:
            if not self._solver.solve(assumed):
                return False
            true = [literal for literal in self._solver.get_model()[:placings] if literal > 0]
            self.solutions.append(tuple([(literal - 1) % self._slots for literal in true]))
            self._solver.add_clause([-self._only_new, *[-literal for literal in true]])
        return True

    def needed(self, rules: Sequence[Rule]) -> list[Rule]:
        """The rules without those that the rest imply."""
        kept = list(rules)
        for rule in rules:
            if self.follows(rule, [other for other in kept if other != rule]):
                kept.remove(rule)
        return kept

    def follows(self, rule: Rule, others: Sequence[Rule]) -> bool:
        """From some of the rules that were added."""
        switches = map(self._switches.__getitem__, others)
        return not self._solver.solve([-self._only_new, *switches, *self._breaking(rule)])

    def _breaking(self, rule: Rule) -> list[int]:
        return [-self._literal(rule.then), *([self._literal(rule.premise)] if rule.premise else [])]

    def _literal(self, statement: Statement) -> int:
        """A variable that is true exactly when the statement is."""
        if statement not in self._literals:
            form, a, b, number = statement
            literal = self._literals[statement] = next(self._variables)
            true = [set(slots) for slots in partners(form, number, self._slots)]
            slots = range(self._slots)
            for p in slots:
                for sign, holds in ((-1, True), (1, False)):
                    after = [self._at[b][q] for q in slots if (q in true[p]) == holds]
                    self._solver.add_clause([sign * literal, -self._at[a][p], *after])
                    before = [self._at[a][q] for q in slots if (p in true[q]) == holds]
                    self._solver.add_clause([sign * literal, -self._at[b][p], *before])
        return self._literals[statement]


@cache
def _empty_board(board: Board) -> tuple[list[list[int]], list[list[int]], int]:
    """The variable of each person and slot, the clauses of the sizes, and the last variable."""
    at = [
        [person * board.slots + slot + 1 for slot in range(board.slots)]
        for person in range(board.people)
    ]
    limits = [(row, 1, 1) for row in at]
    limits += [([row[slot] for row in at], *size) for slot, size in enumerate(board.sizes)]
    clauses, top = [], at[-1][-1]
    for literals, least, most in limits:
        encoding = EncType.pairwise if most == 1 else EncType.seqcounter
        for encode, bound in ((CardEnc.atleast, least), (CardEnc.atmost, most)):
            formula = encode(literals, bound, top_id=top, encoding=encoding)
            clauses += formula.clauses
            top = max(top, formula.nv)
    return at, clauses, top
