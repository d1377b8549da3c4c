"""Solve a word problem by exact Gaussian elimination, whatever the order of its sentences.

Each relation's total is kept as a symbol, so a result shows which relations it rests on.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from lm_eval_tasks.solvers.mathgap.system import Holding, ProblemError, Sum, WordProblem

Number = int | Fraction
# A sum of holdings and of relations' totals, the latter by their index.
Row = dict[Holding | int, Number]


@dataclass(frozen=True)
class Solution:
    answer: Number
    needed: frozenset[int]
    """The places of the sentences without any one of which the answer would be open."""
    holdings: Mapping[Holding, Number]
    """Every holding that the text settles."""


def solve(problem: WordProblem) -> Solution:
    """The one answer.

    Raises `ProblemError` if it is open, if a sentence follows from the others or contradicts
    them, or if the facts force a negative holding or go against a stated direction.
    """
    solved = _eliminate(problem)

    def express(terms: Sum) -> Row:
        row: Row = {}
        for holding, times in terms.items():
            _add(row, solved.get(holding, {holding: 1}), times)
        return row

    def value(row: Row) -> Number | None:
        total: Number = 0
        for key, times in row.items():
            if not isinstance(key, int):
                return None
            total += times * problem.relations[key].total
        return total

    holdings = {key: held for key, row in solved.items() if (held := value(row)) is not None}
    for holding, held in holdings.items():
        if held < 0:
            raise ProblemError(f"{holding.person} would hold a negative amount, {held}")
    for difference in problem.positive:
        if (lead := value(express(difference))) is not None and lead <= 0:
            people = " and ".join(holding.person for holding in difference)
            raise ProblemError(f"the difference between {people} is not in the stated direction")
    asked = express(problem.asked)
    answer = value(asked)
    if answer is None:
        raise ProblemError("the facts leave the answer open")
    # The relations are independent, so no other combination of them gives the answer.
    needed = frozenset(problem.relations[key].sentence for key in asked if isinstance(key, int))
    return Solution(answer, needed, holdings)


def _eliminate(problem: WordProblem) -> dict[Holding, Row]:
    """One holding for each relation, in terms of totals and of holdings that stay free."""
    solved: dict[Holding, Row] = {}
    for index, relation in enumerate(problem.relations):
        row: Row = {index: -1}
        row.update(relation.terms.items())
        _substitute(row, solved)
        pivot = next((key for key in row if isinstance(key, Holding)), None)
        if pivot is None:
            sentence = problem.sentences[relation.sentence]
            raise ProblemError(f"{sentence!r} repeats or contradicts other sentences")
        lead = row.pop(pivot)
        scale = -lead if abs(lead) == 1 else -1 / Fraction(lead)
        solved[pivot] = {key: times * scale for key, times in row.items()}
    for row in reversed(solved.values()):
        _substitute(row, solved)
    return solved


def _substitute(row: Row, solved: Mapping[Holding, Row]) -> None:
    # A solved holding is expressed only in holdings solved after it, so this ends.
    while known := [key for key in row if isinstance(key, Holding) and key in solved]:
        for holding in known:
            if holding in row:
                _add(row, solved[holding], row.pop(holding))


def _add(row: Row, other: Row, times: Number) -> None:
    for key, coefficient in other.items():
        if total := row.get(key, 0) + times * coefficient:
            row[key] = total
        else:
            del row[key]
