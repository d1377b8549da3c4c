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
STEPS_FOR_A_TWIST = 6
"""Beyond the first three."""


class TimedGrower(Grower):
    def __init__(self, draws: Draws, cast: Cast, numbers: tuple[int, int]) -> None:
        super().__init__(draws, cast, numbers)
        self._twists: list[Callable[[Holding], Holding]] = [
            self._rewind,
            self._revisit,
            self._exchange,
        ]
        self._early: list[tuple[Fact, Fact, Fact]] = []
        """The facts of each rewind, in the order in which they are told."""

    def tree(self, steps: int) -> Tree:
        self._early = []
        tree = super().tree(steps)
        told = list(tree.facts)
        for first, transfer, last in self._early:
            for fact, later in ((transfer, last), (first, transfer)):
                told.remove(fact)
                told.insert(self._draws.between(0, told.index(later)), fact)
        return tree._replace(facts=told)

    def _longest_root_branch(self, steps: int) -> int:
        """It leaves the room for every twist."""
        spare = steps - 1 - min(len(self._twists), (steps - 1) // TWIST_STEPS) * TWIST_STEPS
        return min(super()._longest_root_branch(steps), spare)

    def _grow(self, held: Holding, steps: int) -> Holding:
        if held is not self._start or steps < TWIST_STEPS:
            return super()._grow(held, steps)
        draws = self._draws
        twists = draws.sample(self._twists, min(len(self._twists), steps // TWIST_STEPS))
        more = (steps - TWIST_STEPS * len(twists)) // STEPS_FOR_A_TWIST
        twists += [draws.pick(self._twists) for _ in range(more)]
        gaps = [0] * (len(twists) + 1)
        spare = steps - TWIST_STEPS * len(twists)
        # Every tree rests on the opening fact, so that never changes hands.
        if twists[0] != self._rewind and spare:
            gaps[0], spare = 1, spare - 1
        elif twists[0] != self._rewind:
            others = [twist for twist in twists if twist != self._rewind]
            twists = [self._rewind, *others][: len(twists)]
        for _ in range(spare):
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
        """A holding is needed both before and after a transfer."""
        lines, steps = len(self._lines), self._steps
        while True:
            compared, changed = self._compare(held, held.item), self._transfer(held, 1)
            assert changed
            if not self._is_large(held):
                return self._joined(compared, changed, subtract=False)
            if compared.quantity != changed.quantity:
                return self._joined(compared, changed, subtract=True)
            del self._lines[lines:]
            self._steps = steps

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
