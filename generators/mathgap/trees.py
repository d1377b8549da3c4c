"""Build proof trees with valid numbers in one pass.

A stated number is drawn first and the step's direction second, so nothing is ever drawn again.
Every derived number is a signed sum of distinct stated ones: it is at most the width times the
top of the range, and no cap has to be enforced.
"""

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.forms import (
    Comparison,
    CompEq,
    Container,
    PartWhole,
    ProofTree,
    Step,
    Transfer,
)


class Builder:
    """Builds one tree. It brings in a new person for every role, and counts them in `people`."""

    def __init__(self, draws: Draws, numbers: tuple[int, int]) -> None:
        self.draws = draws
        self.low, self.high = numbers
        self.people = 0

    def comparisons(self, depth: int) -> Step:
        held = self._container()
        step, held = self._compare(held, held, self._number())
        for _ in range(depth - 1):
            step, held = self._compare(step, held, self._number())
        return step

    def transfers(self, depth: int) -> Step:
        held = self._container()
        step, held = self._transfer(held, held)
        for _ in range(depth - 1):
            step, held = self._transfer(step, held)
        return step

    def part_whole(self, width: int) -> Step:
        parts = tuple(self._container() for _ in range(width))
        quantities = [part.quantity for part in parts]
        return Step(PartWhole(sum(quantities)), parts, " + ".join(map(str, quantities)))

    def nonlinear(self, depth: int) -> Step:
        return (self._derived_container if self.draws.coin() else self._difference)(depth)[0]

    def one_comp_eq(self) -> Step:
        """The comp-eq rule on stated facts alone."""
        held = self._container()
        gap = Comparison(self._person(), self._person(), self._number())
        return self._equate(held, held, gap, gap)[0]

    def _person(self) -> int:
        self.people += 1
        return self.people - 1

    def _number(self, avoid: int = 0) -> int:
        if not self.low <= avoid <= self.high:
            return self.draws.between(self.low, self.high)
        number = self.draws.between(self.low, self.high - 1)
        return number + (number >= avoid)

    def _container(self, avoid: int = 0) -> Container:
        return Container(self._person(), self._number(avoid))

    def _move(self, start: int, amount: int, avoid: int = 0) -> tuple[int, str]:
        """Add or subtract with equal chance, but always add rather than reach zero or `avoid`."""
        if self.draws.coin() and 0 < start - amount != avoid:
            return start - amount, f"{start} - {amount}"
        return start + amount, f"{start} + {amount}"

    def _compare(
        self, proof: ProofTree, held: Container, amount: int, avoid: int = 0
    ) -> tuple[Step, Container]:
        quantity, expression = self._move(held.quantity, amount, avoid)
        found = Container(self._person(), quantity)
        return Step(found, (proof, Comparison(*_ranked(found, held), amount)), expression), found

    def _transfer(self, proof: ProofTree, held: Container) -> tuple[Step, Container]:
        amount, other = self._number(), self._person()
        quantity, expression = self._move(held.quantity, amount)
        sender, receiver = (other, held.agent) if quantity > held.quantity else (held.agent, other)
        found = Container(held.agent, quantity)
        return Step(found, (proof, Transfer(sender, receiver, amount)), expression), found

    def _equate(
        self,
        proof: ProofTree,
        held: Container,
        gap_proof: ProofTree,
        gap: Comparison,
        avoid: int = 0,
    ) -> tuple[Step, Container]:
        quantity, expression = self._move(held.quantity, gap.quantity, avoid)
        found = Container(self._person(), quantity)
        premises = (proof, gap_proof, CompEq(*_ranked(found, held), gap))
        return Step(found, premises, expression), found

    def _holding(self, depth: int, avoid: int = 0) -> tuple[ProofTree, Container]:
        if depth:
            return self._derived_container(depth, avoid)
        held = self._container(avoid)
        return held, held

    def _derived_container(self, depth: int, avoid: int = 0) -> tuple[Step, Container]:
        """A holding other than `avoid`.

        The amount comes first, so that the premise can avoid the one value from which adding it
        would land on `avoid`. Adding is then always allowed.
        """
        if depth == 1:
            amount = self._number()
            return self._compare(*self._holding(0, avoid - amount), amount, avoid)
        gap_proof, gap = self._difference(depth - 1)
        return self._equate(*self._holding(depth - 1, avoid - gap.quantity), gap_proof, gap, avoid)

    def _difference(self, depth: int) -> tuple[Step, Comparison]:
        """Two holdings that differ, since nobody says "0 more than"."""
        left_proof, left = self._holding(depth - 1)
        right_proof, right = self._holding(depth - 1, avoid=left.quantity)
        less, more = sorted((left.quantity, right.quantity))
        gap = Comparison(*_ranked(left, right), more - less)
        return Step(gap, (left_proof, right_proof), f"{more} - {less}"), gap


def _ranked(one: Container, other: Container) -> tuple[int, int]:
    """The richer of two people, then the poorer."""
    return (one.agent, other.agent) if one.quantity > other.quantity else (other.agent, one.agent)


def nonlinear_width(depth: int) -> int:
    """The width under a container root. A comparison root has as many leaves or one fewer."""
    container = comparison = 2
    for _ in range(depth - 1):
        container, comparison = container + comparison + 1, 2 * container
    return container
