"""Show that a claim cannot hold: by propagation, and by cases where that is not enough."""

from collections.abc import Sequence
from typing import NamedTuple

from lm_eval_tasks.generators.ar_lsat.propagation import (
    Claim,
    Domains,
    Propagator,
    Step,
    slots_in,
)

MAX_NESTING = 3
MAX_CASES = 24
SPLITS_TRIED = 6


class Refutation(NamedTuple):
    steps: Sequence[Step]
    """Only those that are needed. Without cases, the last is a contradiction."""
    person: int = 0
    cases: Sequence[tuple[int, "Refutation"]] = ()
    """For each slot that is left to the person."""


class _TooLong(Exception):
    pass


def refute(propagator: Propagator, claim: Claim) -> Refutation | None:
    """None if it takes too many cases to be worth reading."""
    try:
        return _Search(propagator, claim).refute(propagator.everything(), MAX_NESTING)[0]
    except _TooLong:
        return None


class _Search:
    def __init__(self, propagator: Propagator, claim: Claim) -> None:
        self._propagator, self._claim, self._cases = propagator, claim, 0

    def refute(self, domains: Domains, nesting: int) -> tuple[Refutation, set[int]]:
        """With the people whose domains, as they were given, it rests on."""
        steps: list[Step] = []
        if not self._propagator.settle(domains, self._claim, steps):
            needed = set(steps[-1].uses)
            return Refutation([*_needed(steps[:-1], needed), steps[-1]]), needed
        person = self._best_split(domains)
        self._cases += domains[person].bit_count()
        if not nesting or self._cases > MAX_CASES:
            raise _TooLong
        cases, needed = [], {person}
        for slot in slots_in(domains[person]):
            case, used = self.refute(_with(domains, person, slot), nesting - 1)
            cases.append((slot, case))
            needed |= used
        return Refutation(_needed(steps, needed), person, cases), needed

    def _best_split(self, domains: Domains) -> int:
        """The person with the fewest cases that stay open, of those with the fewest cases."""
        open_ = sorted((d.bit_count(), p) for p, d in enumerate(domains) if d.bit_count() > 1)
        best = (len(domains) + 1, 0)
        for size, person in open_:
            if size > open_[min(SPLITS_TRIED, len(open_)) - 1][0]:
                break
            cases = (_with(domains, person, slot) for slot in slots_in(domains[person]))
            left = sum(self._propagator.settle(case, self._claim) for case in cases)
            if not left:
                return person
            best = min(best, (left, person), key=lambda one: one[0])
        return best[1]


def _with(domains: Domains, person: int, slot: int) -> Domains:
    return [*domains[:person], 1 << slot, *domains[person + 1 :]]


def _needed(steps: Sequence[Step], people: set[int]) -> list[Step]:
    """Going backwards, it leaves in `people` those whose earlier domains are needed."""
    kept = []
    for step in reversed(steps):
        if step.person in people:
            people.discard(step.person)
            people.update(step.uses)
            kept.append(step)
    return kept[::-1]
