"""What follows in a game with no case split: each rule on its own, and head counts, to a fixpoint.

A person's domain is an integer, with a bit for each slot that is still open to them.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from lm_eval_tasks.generators.ar_lsat.search import Board
from lm_eval_tasks.generators.ar_lsat.statements import Form, Rule, Statement

Domains = list[int]


class Claim(NamedTuple):
    """At least so many of the statements have the truth value that stands beside them."""

    parts: tuple[tuple[Statement, bool], ...]
    least: int = 1

    @classmethod
    def of_rule(cls, rule: Rule) -> "Claim":
        return cls(((rule.then, True), *([(rule.premise, False)] if rule.premise else [])))

    @classmethod
    def all_of(cls, statements: Sequence[Statement], truth: bool = True) -> "Claim":
        return cls(tuple((statement, truth) for statement in statements), len(statements))

    def denied(self) -> "Claim":
        parts = tuple((statement, not truth) for statement, truth in self.parts)
        return Claim(parts, len(parts) - self.least + 1)


class Step(NamedTuple):
    cause: Literal["claim", "full", "short"]
    number: int
    """Of the claim, or of the slot that takes no more people or needs all that it can get."""
    uses: Sequence[int]
    """The people whose domains it rests on."""
    person: int | None
    """None in a contradiction."""
    domain: int = 0


class _Reach(dict[int, int]):
    """For a domain of one person, the slots that a statement leaves to the other."""

    def __init__(self, rows: Sequence[int]) -> None:
        self._rows = rows

    def __missing__(self, domain: int) -> int:
        reach = 0
        for slot in slots_in(domain):
            reach |= self._rows[slot]
        self[domain] = reach
        return reach


class Propagator:
    def __init__(self, board: Board, claims: Sequence[Claim]) -> None:
        self.board, self.claims = board, claims
        self._one_each = board.slots == board.people
        self._compiled = list(map(self._compile, claims))

    def everything(self) -> Domains:
        return [(1 << self.board.slots) - 1] * self.board.people

    def settle(
        self, domains: Domains, assumed: Claim | None = None, steps: list[Step] | None = None
    ) -> bool:
        """Narrow the domains in place. False if a contradiction shows. `assumed` is claim -1."""
        claims = list(enumerate(self._compiled))
        if assumed:
            claims.insert(0, (-1, self._compile(assumed)))
        before = None
        while before != domains:
            before = domains[:]
            for number, (parts, least) in claims:
                open_ = [part for part in parts if part[2][domains[part[0]]] & domains[part[1]]]
                if len(open_) > least:
                    continue
                uses = [] if steps is None else [p for part in parts for p in part[:2]]
                if len(open_) < least:
                    return _fail(steps, Step("claim", number, uses, None))
                for a, b, forth, back in open_:
                    for one, other, reach in ((b, a, forth), (a, b, back)):
                        if (narrowed := domains[one] & reach[domains[other]]) != domains[one]:
                            if not narrowed:
                                return _fail(steps, Step("claim", number, uses, None))
                            domains[one] = narrowed
                            if steps is not None:
                                steps.append(Step("claim", number, uses, one, narrowed))
            if before == domains and not self._count_heads(domains, steps):
                return False
        return True

    def _count_heads(self, domains: Domains, steps: list[Step] | None) -> bool:
        for slot, (least, most) in enumerate(self.board.sizes):
            bit = 1 << slot
            able = [person for person, domain in enumerate(domains) if domain & bit]
            sure = domains.count(bit)
            if sure < most and len(able) > least:
                continue
            full = sure > most or (sure == most and len(able) >= least)
            cause: Literal["full", "short"] = "full" if full else "short"
            uses = [p for p, d in enumerate(domains) if (d == bit if full else not d & bit)]
            if sure > most or len(able) < least:
                return _fail(steps, Step(cause, slot, uses, None))
            for person in able:
                if domains[person] != bit:
                    domains[person] = domains[person] ^ bit if full else bit
                    if steps is not None:
                        steps.append(
                            Step(cause, slot, [*uses, *[person] * full], person, domains[person])
                        )
        return True

    def _compile(self, claim: Claim) -> tuple[list[tuple[int, int, _Reach, _Reach]], int]:
        slots, apart = self.board.slots, self._one_each
        return [
            (a, b, *_reaches(form, number, truth, slots, apart))
            for (form, a, b, number), truth in claim.parts
        ], claim.least


def slots_in(domain: int) -> Iterator[int]:
    return (slot for slot in range(domain.bit_length()) if domain >> slot & 1)


def _fail(steps: list[Step] | None, step: Step) -> bool:
    if steps is not None:
        steps.append(step)
    return False


@cache
def _reaches(
    form: Form, number: int, truth: bool, slots: int, apart: bool
) -> tuple[_Reach, _Reach]:
    def fits(p: int, q: int) -> bool:
        possible = p == q if form.people == "one" else not (apart and p == q)
        return possible and form.holds(p, q, number) == truth

    every = range(slots)
    return (
        _Reach([sum(1 << q for q in every if fits(p, q)) for p in every]),
        _Reach([sum(1 << p for p in every if fits(p, q)) for q in every]),
    )
