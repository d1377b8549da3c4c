"""Grow proof trees that mix all the rules, over one set of people and items.

A tree is kept as the lines of its worked solution: each premise comes before its conclusion. Here
that is also the order of time; `timed` adds the steps for which it is not.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from lm_eval_tasks.generators.draws import Draws

HOLDER = 0
"""The item that holds the others, such as baskets. It never changes hands: its contents might."""
ITEMS = (HOLDER, 1, 2, 3)
MAX_BRANCH = 5
"""The most steps behind one of a step's further premises."""
DIVISORS_TRIED = 12
PEOPLE_TRIED = 16

Form = Literal[
    "container", "comparison", "gives", "gets", "exchange", "rate", "partwhole", "comp_eq"
]


class Holding(NamedTuple):
    """A person has `quantity` of an item, after `changes` transfers of it."""

    person: int
    item: int
    quantity: int
    changes: int = 0
    depth: int = 0


class Fact(NamedTuple):
    form: Form
    holdings: tuple[Holding, ...]
    """The richer before the poorer, the whole before its parts, and contents before holders.

    A transfer has the new holding, the old one, and the other party's, which nothing settles. An
    exchange has the giver's new and old holding, and the taker's old and new one.
    """
    number: int = 0


class Finding(NamedTuple):
    """The conclusion of a step, which the sum `expression` gives."""

    form: Literal["container", "earlier", "comparison", "partwhole"]
    holdings: tuple[Holding, ...]
    expression: str
    quantity: int


Line = Fact | Finding


class Tree(NamedTuple):
    lines: list[Line]
    """Those after the opening fact. The last is the root."""
    depth: int
    facts: list[Fact]
    """In the order in which they are told."""


class Cast:
    """Hands out pairs of a person and an item, each once, so that no two facts can conflict."""

    def __init__(self, draws: Draws, people: int) -> None:
        self._draws = draws
        self.people = people
        self._free = [list(range(people)) for _ in ITEMS]
        self.taken: set[tuple[int, int]] = set()
        self._in_tree: set[int] = set()

    def start_tree(self) -> None:
        self._in_tree = set()

    def spare_item(self) -> int:
        return max(self._draws.shuffled(ITEMS), key=lambda item: len(self._free[item]))

    def someone(self, item: int, unlike: Sequence[Holding] = ()) -> int:
        """By choice a person new to this tree, so that every tree comes to name nearly everyone."""
        free, barred = self._free[item], {holding.person for holding in unlike}
        places = self._draws.sample(range(len(free)), min(PEOPLE_TRIED, len(free)))
        places = [place for place in places if free[place] not in barred]
        if not places:
            for people in self._free:
                people.append(self.people)
            self.people += 1
            places = [-1]
        place = min(places, key=lambda place: free[place] in self._in_tree)
        free[place], free[-1] = free[-1], free[place]
        person = free.pop()
        if (person, item) in self.taken:  # by a rate, which has no choice of person
            return self.someone(item, unlike)
        self.taken.add((person, item))
        self._in_tree.add(person)
        return person


class Grower:
    """Each rule takes a known holding and the steps left. It gives None where it does not fit."""

    def __init__(self, draws: Draws, cast: Cast, numbers: tuple[int, int]) -> None:
        self._draws, self._cast = draws, cast
        self._low, self._high = numbers
        self._lines: list[Line] = []
        self._steps = 0
        self._rated: set[int] = set()
        """Those whose holders are already said to be full of something."""
        self._rules: tuple[Callable[[Holding, int], Holding | None], ...] = (
            *[self._comparison, self._transfer] * 2,
            *[self._rate] * 4,
            self._part_whole,
            self._comp_eq,
        )
        self._start = self._container(draws.pick(ITEMS))
        self.opening = Fact("container", (self._start,), self._start.quantity)
        """The one fact that all trees rest on, which ties the irrelevant ones to the real one."""

    def tree(self, steps: int) -> Tree:
        """Its root is a holding two times in three, and otherwise a difference or a total."""
        self._cast.start_tree()
        self._lines, self._steps = [], 0
        if self._draws.below(3):
            return self._tree(self._grow(self._start, steps).depth)
        branch = self._draws.between(0, self._longest_root_branch(steps))
        held = self._grow(self._start, steps - 1 - branch)
        other = self._branch(branch, held.item, [held])
        if self._draws.coin():
            self._difference(held, other)
        else:
            total = held.quantity + other.quantity
            self._conclude(Finding("partwhole", (held, other), _sum([held, other]), total))
        return self._tree(max(held.depth, other.depth) + 1)

    def _tree(self, depth: int) -> Tree:
        return Tree(self._lines, depth, [line for line in self._lines if isinstance(line, Fact)])

    def _longest_root_branch(self, steps: int) -> int:
        return min(MAX_BRANCH, (steps - 1) // 2)

    def _grow(self, held: Holding, steps: int) -> Holding:
        end = self._steps + steps
        while self._steps < end:
            held = self._draws.pick(self._rules)(held, end - self._steps) or held
        return held

    def _branch(self, steps: int, item: int, unlike: Sequence[Holding]) -> Holding:
        """A holding of `item` that takes `steps` steps, with a person and a number of its own."""
        lines, done = len(self._lines), self._steps
        while True:
            if steps:
                held = self._grow(self._container(self._cast.spare_item()), steps - 1)
                by_rate = self._rate(held, 1, item)
                held = by_rate or self._compare(held, item, unlike)
            else:
                held = self._container(item, unlike)
            if all(held.person != o.person for o in unlike) and (
                held.quantity != unlike[-1].quantity
            ):
                return held
            del self._lines[lines:]
            self._steps = done

    def _container(self, item: int, unlike: Sequence[Holding] = ()) -> Holding:
        held = Holding(self._cast.someone(item, unlike), item, self._number())
        self._lines.append(Fact("container", (held,), held.quantity))
        return held

    def _comparison(self, held: Holding, _: int) -> Holding:
        return self._compare(held, held.item if self._draws.coin() else self._cast.spare_item())

    def _compare(self, held: Holding, item: int, unlike: Sequence[Holding] = ()) -> Holding:
        amount = self._number()
        quantity, expression = self._move(held, amount)
        person = self._cast.someone(item, [held, *unlike])
        found = Holding(person, item, quantity, depth=held.depth + 1)
        return self._derive(Fact("comparison", ranked(found, held), amount), found, expression)

    def _transfer(self, held: Holding, _: int) -> Holding | None:
        if held.item == HOLDER or held is self._start:
            return None
        amount = self._number()
        quantity, expression = self._move(held, amount)
        found = Holding(held.person, held.item, quantity, held.changes + 1, held.depth + 1)
        other = Holding(self._cast.someone(held.item, [held]), held.item, 0)
        form: Form = "gets" if quantity > held.quantity else "gives"
        return self._derive(Fact(form, (found, held, other), amount), found, expression)

    def _rate(self, held: Holding, _: int, item: int | None = None) -> Holding | None:
        if item is None:
            item = self._draws.pick(ITEMS[1:]) if held.item == HOLDER else HOLDER
        if (held.item == HOLDER) == (item == HOLDER):
            return None
        if (held.person, item) in self._cast.taken or held.person in self._rated:
            return None
        rates = (self._draws.between(max(2, self._low), self._high) for _ in range(DIVISORS_TRIED))
        if item == HOLDER:
            rate = next((r for r in rates if held.quantity % r == 0 and held.quantity > r), None)
        else:
            rate = next(rates) if 2 <= held.quantity <= self._high else None
        if rate is None:
            return None
        self._cast.taken.add((held.person, item))
        self._rated.add(held.person)
        quantity = held.quantity // rate if item == HOLDER else held.quantity * rate
        found = Holding(held.person, item, quantity, depth=held.depth + 1)
        fact = Fact("rate", (held, found) if item == HOLDER else (found, held), rate)
        return self._derive(fact, found, f"{held.quantity} {'/' if item == HOLDER else '*'} {rate}")

    def _part_whole(self, held: Holding, steps: int) -> Holding:
        known, end = [held], self._steps + steps - 1
        for _ in range(1 if self._draws.below(4) or self._is_large(held) else 2):
            known.append(self._branch(self._some_steps(end), held.item, known))
        person = self._cast.someone(held.item, known)
        subtract = len(known) == 2 and (self._is_large(held) or self._draws.coin())
        return self._whole_or_part(known, person, subtract=subtract)

    def _whole_or_part(self, known: Sequence[Holding], person: int, *, subtract: bool) -> Holding:
        held, depth = known[0], max(h.depth for h in known) + 1
        if subtract:
            whole, part = ranked(*known)
            found = Holding(person, held.item, whole.quantity - part.quantity, depth=depth)
            fact = Fact("partwhole", (whole, *self._draws.shuffled([part, found])))
            return self._derive(fact, found, f"{whole.quantity} - {part.quantity}")
        found = Holding(person, held.item, sum(h.quantity for h in known), depth=depth)
        fact = Fact("partwhole", (found, *self._draws.shuffled(known)))
        return self._derive(fact, found, _sum(known))

    def _comp_eq(self, held: Holding, steps: int) -> Holding | None:
        if steps < 2:
            return None
        end = self._steps + steps - 2
        # The holding so far is either one side of the known difference, or what it is added to.
        in_difference = self._draws.coin()
        item = held.item if in_difference else self._cast.spare_item()
        one = held if in_difference else self._branch(self._some_steps(end), item, [held])
        other = self._branch(self._some_steps(end), item, [held, one])
        richer, poorer = self._difference(one, other)
        base = held
        if in_difference:
            base = self._branch(self._some_steps(end + 1), self._cast.spare_item(), [one, other])
        quantity, expression = self._move(base, richer.quantity - poorer.quantity)
        person = self._cast.someone(base.item, [base, one, other])
        depth = max(base.depth, one.depth + 1, other.depth + 1) + 1
        found = Holding(person, base.item, quantity, depth=depth)
        fact = Fact("comp_eq", (*ranked(found, base), richer, poorer))
        return self._derive(fact, found, expression)

    def _difference(self, one: Holding, other: Holding) -> tuple[Holding, Holding]:
        richer, poorer = pair = ranked(one, other)
        expression = f"{richer.quantity} - {poorer.quantity}"
        self._conclude(Finding("comparison", pair, expression, richer.quantity - poorer.quantity))
        return pair

    def _derive(self, fact: Fact, found: Holding, expression: str) -> Holding:
        self._lines.append(fact)
        self._conclude(Finding("container", (found,), expression, found.quantity))
        return found

    def _conclude(self, finding: Finding) -> None:
        self._lines.append(finding)
        self._steps += 1

    def _some_steps(self, end: int) -> int:
        """For a branch, which is as often a stated fact as not."""
        return self._draws.between(0, min(MAX_BRANCH, end - self._steps)) * self._draws.below(2)

    def _number(self) -> int:
        return self._draws.between(self._low, self._high)

    def _is_large(self, held: Holding) -> bool:
        """A large number is made smaller, so that the sums of a long proof get no harder."""
        return held.quantity > self._high * (1 if held.item == HOLDER else 5)

    def _move(self, held: Holding, amount: int) -> tuple[int, str]:
        if held.quantity > amount and (self._is_large(held) or self._draws.coin()):
            return held.quantity - amount, f"{held.quantity} - {amount}"
        return held.quantity + amount, f"{held.quantity} + {amount}"


def ranked(one: Holding, other: Holding) -> tuple[Holding, Holding]:
    return (one, other) if one.quantity > other.quantity else (other, one)


def _sum(holdings: Sequence[Holding]) -> str:
    return " + ".join(str(holding.quantity) for holding in holdings)
