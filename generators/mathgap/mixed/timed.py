"""Proof trees in which time matters, a transfer counts for both parties, and facts come early."""

from collections.abc import Callable

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.mathgap.mixed.trees import (
    HOLDER,
    ITEMS,
    Cast,
    Fact,
    Finding,
    Form,
    Grower,
    Holding,
    Tree,
    ranked,
)

TWIST_STEPS = 3
"""Each of the three twists takes so many."""
STEPS_FOR_A_TWIST = 5


class TimedGrower(Grower):
    def __init__(self, draws: Draws, cast: Cast, numbers: tuple[int, int]) -> None:
        super().__init__(draws, cast, numbers)
        self._twists: list[Callable[[Holding], Holding]] = [
            self._rewind,
            self._exchange,
            self._revisit,
        ]
        self._wanted = 0
        self._early: list[tuple[Fact, Fact, Fact]] = []
        """The facts of each rewind, in the order in which they are told."""

    def tree(self, steps: int) -> Tree:
        self._early, self._wanted = [], steps // STEPS_FOR_A_TWIST
        tree = super().tree(steps)
        told = list(tree.facts)
        for first, transfer, last in self._early:
            for fact, later in ((transfer, last), (first, transfer)):
                told.remove(fact)
                told.insert(self._draws.between(0, told.index(later)), fact)
        return tree._replace(facts=told)

    def _longest_root_branch(self, steps: int) -> int:
        """It leaves the room for every twist."""
        longest = super()._longest_root_branch(steps)
        return min(longest, steps - 2 - self._wanted * TWIST_STEPS) if self._wanted else longest

    def _grow(self, held: Holding, steps: int) -> Holding:
        if held is not self._start or not self._wanted:
            return super()._grow(held, steps)
        draws = self._draws
        more = [draws.pick(self._twists) for _ in range(self._wanted - len(self._twists))]
        twists = draws.shuffled(self._twists[: self._wanted] + more)
        gaps = [0] * (len(twists) + 1)
        # Every tree rests on the opening fact, so that never changes hands.
        gaps[0] = int(twists[0] != self._rewind)
        for _ in range(steps - TWIST_STEPS * len(twists) - gaps[0]):
            gaps[draws.below(len(gaps))] += 1
        for twist, gap in zip(twists, gaps, strict=False):
            if gap:
                held = self._compare(super()._grow(held, gap - 1), self._movable_item())
            held = twist(held)
        return super()._grow(held, gaps[-1])

    def _rewind(self, held: Holding) -> Holding:
        """What someone has after a transfer is found first, and what they had before is needed."""
        item, amount = self._movable_item(), self._number()
        quantity, expression = self._move(held, amount)
        now = Holding(self._cast.someone(item, [held]), item, quantity, 1, held.depth + 1)
        last = Fact("comparison", ranked(now, held), amount)
        self._derive(last, now, expression)

        quantity, expression = self._move(now, amount := self._number())
        before = Holding(now.person, item, quantity, 0, now.depth + 1)
        other = Holding(self._cast.someone(item, [now]), item, 0)
        form: Form = "gets" if now.quantity > quantity else "gives"
        self._lines.append(transfer := Fact(form, (now, before, other), amount))
        self._conclude(Finding("earlier", (before,), expression, quantity))

        found = self._compare(before, item)
        first = self._lines[-2]
        assert isinstance(first, Fact)
        self._early.append((first, transfer, last))
        return found

    def _revisit(self, held: Holding) -> Holding:
        """A holding is needed both before and after a transfer. A difference would cancel it."""
        if self._is_large(held):
            return self._exchange(held)
        compared, changed = self._compare(held, held.item), self._transfer(held, 1)
        assert changed
        return self._joined(compared, changed, subtract=False)

    def _exchange(self, held: Holding) -> Holding:
        """Both parties' holdings are needed after it. Their sum would not show the transfer."""
        lines = len(self._lines)
        while True:
            giver, taker = ranked(held, self._container(held.item, [held]))
            amount = self._draws.between(self._low, min(self._high, giver.quantity - 1))
            if self._low < giver.quantity and giver.quantity - taker.quantity != 2 * amount:
                break
            del self._lines[lines:]
        gave, took = (
            old._replace(quantity=old.quantity + gain, changes=old.changes + 1, depth=old.depth + 1)
            for old, gain in ((giver, -amount), (taker, amount))
        )
        fact = Fact("exchange", (gave, giver, taker, took), amount)
        self._derive(fact, gave, f"{giver.quantity} - {amount}")
        self._conclude(Finding("container", (took,), f"{taker.quantity} + {amount}", took.quantity))
        return self._joined(gave, took, subtract=True)

    def _joined(self, one: Holding, other: Holding, *, subtract: bool) -> Holding:
        person = self._cast.someone(one.item, [one, other])
        return self._whole_or_part([one, other], person, subtract=subtract)

    def _movable_item(self) -> int:
        item = self._cast.spare_item()
        return self._draws.pick(ITEMS[1:]) if item == HOLDER else item
