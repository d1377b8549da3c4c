"""Ask questions about a game, so that the surface of an option says nothing of its being right.

The five options of a question have one form. Candidates are grouped by their looks: what a reader
can count without reasoning. Only looks that right and wrong options both have are used, and the
right option's are drawn as a wrong one's would be.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

from lm_eval_tasks.generators.ar_lsat.games import COUNTED, GRAMMARS, Game
from lm_eval_tasks.generators.ar_lsat.statements import (
    AT,
    BEFORE,
    IN,
    Arrangement,
    Form,
    Statement,
    Table,
    all_statements,
)
from lm_eval_tasks.generators.draws import Draws

T = TypeVar("T")
Looks = tuple[Hashable, ...]
"""Features of a surface, the most telling first. Small games cannot match them all."""
Modality = Literal["could", "must", "cannot"]
Condition = tuple[Statement, ...]
Pool = dict[Statement, Looks]

OPTIONS = 5
CONDITIONS_TRIED = 8
NUMBER_CONDITIONS = 30
TALLIES = 24
RANK_TRIES = 20


@dataclass(frozen=True)
class Acceptable:
    options: Sequence[Arrangement]
    condition: Condition = ()


@dataclass(frozen=True)
class WhichStatement:
    options: Sequence[Statement]
    condition: Condition
    modality: Modality


@dataclass(frozen=True)
class Extreme:
    """The least or greatest value of a person's position, or of how many statements are true."""

    options: Sequence[int]
    condition: Condition
    of: int | tuple[Statement, ...]
    greatest: bool


@dataclass(frozen=True)
class Partial:
    """Which three people could be in these three slots."""

    options: Sequence[tuple[int, ...]]
    slots: tuple[int, ...]
    condition: Condition = ()


@dataclass(frozen=True)
class CompleteList:
    """Of the people who could be in a slot."""

    options: Sequence[tuple[int, ...]]
    condition: Condition
    slot: int


@dataclass(frozen=True)
class Substitution:
    options: Sequence[Statement]
    rule: int
    condition: Condition = ()


Question = Acceptable | WhichStatement | Extreme | Partial | CompleteList | Substitution


class Aim(NamedTuple):
    """What is settled about the right option before there is a game, so that no game biases it."""

    place: int
    rank: int
    """Among the five, by how many of its people and places the other four name too."""


class _Quantity(NamedTuple):
    of: int | tuple[Statement, ...]
    people: frozenset[int]
    where: Sequence[int]
    """For each value, the arrangements that give it."""


class Asker:
    """Each method gives a question that meets the aim, or None if it finds none in the game."""

    def __init__(self, draws: Draws, game: Game) -> None:
        self._draws, self._game = draws, game
        people, slots, grammar = game.board.people, game.board.slots, GRAMMARS[game.kind]
        self._table = Table([*game.solutions, *chain(*game.misses)], slots)
        self._everywhere = (1 << len(self._table.arrangements)) - 1
        self._solutions = (1 << len(game.solutions)) - 1
        self._mentions = Counter(person for rule in game.rules for person in rule.people)
        stated = [statement for rule in game.rules for statement in rule.statements]
        self._slot_mentions = Counter(statement.slot for statement in stated)
        self._placings = {(person, one.slot) for one in stated for person in one.people}
        self._pairs = Counter(
            (a, b) for rule in game.rules for a in rule.people for b in rule.people if a != b
        )
        # An option about just the people of one rule could be settled by that rule alone.
        ruled = {rule.people for rule in game.rules}
        self._where = {
            statement: self._table.where(statement)
            for statement in all_statements(grammar.options, people, slots)
            if statement.people not in ruled
        }
        self._conditions = {
            statement: where
            for statement, anywhere in self._where.items()
            if statement.form in grammar.conditions
            and 0 < (where := anywhere & self._solutions).bit_count() <= len(game.solutions) * 2 / 3
        }

    def acceptable(self, aim: Aim) -> Acceptable | None:
        game = self._game
        listed = game.kind == "selection"

        def looks(arrangement: Arrangement) -> Looks:
            mentions = sum(self._mentions[p] for p, slot in enumerate(arrangement) if slot)
            return (sum(arrangement), mentions) if listed else (tuple(sorted(arrangement)), 0)

        def parts(arrangement: Arrangement) -> list[Hashable]:
            return list(enumerate(arrangement))

        broken = {miss: rule for rule, misses in enumerate(game.misses) for miss in misses}

        def varied(wrong: Sequence[Arrangement]) -> bool:
            return len({broken[miss] for miss in wrong}) >= min(3, len(game.rules) - 1)

        right = {solution: looks(solution) for solution in game.solutions}
        wrong = {miss: looks(miss) for miss in broken}
        for depth in (2, 1):
            if options := self._alike(right, wrong, depth, parts, aim, varied):
                return Acceptable(options)
        return None

    def which(self, modality: Modality, aim: Aim, *, supposing: bool) -> WhichStatement | None:
        conditions = self._some_conditions() if supposing else [()]
        pools: dict[Condition, list[tuple[Pool, Pool]]] = {}
        for depth in (4, 3, 2):
            for condition in conditions:
                if condition not in pools:
                    pools[condition] = self._right_and_wrong(modality, condition)
                for right, wrong in pools[condition]:
                    if options := self._alike(right, wrong, depth, _parts, aim):
                        return WhichStatement(options, condition, modality)
        return None

    def earliest_or_latest(self, aim: Aim) -> Extreme | None:
        positions = [_Quantity(p, frozenset([p]), at) for p, at in enumerate(self._table.at)]
        return self._extreme(positions, aim.place)

    def how_many(self, aim: Aim) -> Extreme | None:
        return self._extreme([self._tally() for _ in range(TALLIES)], aim.place)

    def _some_conditions(self) -> list[Condition]:
        open_ = [(one,) for one, where in self._conditions.items() if where.bit_count() > 1]
        return [*self._draws.sample(open_, min(CONDITIONS_TRIED, len(open_)))]

    def _fit_to_settle(self, statement: Statement, truth: bool, condition: Condition) -> bool:
        """Whether a statement that cannot have this truth value may be an option."""
        return True

    def _right_and_wrong(self, modality: Modality, condition: Condition) -> list[tuple[Pool, Pool]]:
        """The right and the wrong statements of each form. Near misses only.

        A settled statement is open without the condition, and without one of the rules. An open
        one goes the way of the settled ones in at least half of the solutions.
        """
        supposing = self._where[condition[0]] if condition else self._everywhere
        wider = self._solutions if condition else self._everywhere
        allowed = supposing & self._solutions
        supposed = condition[0].people if condition else frozenset()
        settled = allowed if modality == "must" else 0
        open_: dict[Form, Pool] = defaultdict(dict)
        closed: dict[Form, Pool] = defaultdict(dict)
        for statement, where in self._where.items():
            if 0 != where & wider != wider and 0 != where & supposing != supposing:
                if supposed and (statement.people <= supposed or supposed <= statement.people):
                    continue
                if where & allowed == settled:
                    if self._fit_to_settle(statement, modality != "must", condition):
                        closed[statement.form][statement] = self._looks(statement, condition)
                elif 2 * ((where & allowed) ^ settled).bit_count() <= allowed.bit_count():
                    open_[statement.form][statement] = self._looks(statement, condition)
        right, wrong = (open_, closed) if modality == "could" else (closed, open_)
        return [(right[form], wrong[form]) for form in self._draws.shuffled(list(right))]

    def _looks(self, statement: Statement, condition: Condition) -> Looks:
        _, a, b, _ = statement
        slot, mentions = statement.slot, self._mentions
        shared = [(a in one.people) + (b in one.people) for one in condition]
        same_slot = [slot == one.slot for one in condition]
        placed = (a, slot) in self._placings or (b, slot) in self._placings
        at_an_end = self._game.kind == "ordering" and slot in (0, self._game.board.people - 1)
        linked = [sum(self._pairs[p, q] for p in (a, b) for q in one.people) for one in condition]
        return (
            (*shared, *same_slot),
            (self._pairs[a, b], placed, mentions[a] + mentions[b]),
            (at_an_end, *linked),
            (min(mentions[a], mentions[b]), self._slot_mentions[slot]),
        )

    def _alike(
        self,
        right: Mapping[T, Looks],
        wrong: Mapping[T, Looks],
        depth: int,
        parts: Callable[[T], Collection[Hashable]],
        aim: Aim,
        accept: Callable[[Sequence[T]], bool] = bool,
    ) -> list[T] | None:
        """Four wrong options, and a right one that looks like a fifth."""
        draws = self._draws
        twins = _grouped((looks[:depth], option) for option, looks in right.items())
        usable = [option for option, looks in wrong.items() if looks[:depth] in twins]
        if len(usable) < OPTIONS - 1:
            return None
        for _ in range(RANK_TRIES):
            options = draws.sample(usable, OPTIONS - 1)
            if not accept(options):
                continue
            options.insert(aim.place, draws.pick(twins[wrong[draws.pick(usable)][:depth]]))
            each = [parts(option) for option in options]
            counts = Counter(chain(*each))
            common = [(sum(counts[part] for part in own), draws.unit()) for own in each]
            if sorted(common).index(common[aim.place]) == aim.rank:
                return options
        return None

    def _tally(self) -> _Quantity:
        """How many of four people come before a fifth, are in one group, or are selected."""
        other, *named = self._draws.sample(range(self._game.board.people), COUNTED + 1)
        slot = self._draws.below(self._game.board.slots)
        counted = tuple(
            {
                "ordering": Statement(BEFORE, person, other),
                "assignment": Statement(AT, person, person, slot),
                "selection": Statement(IN, person, person),
            }[self._game.kind]
            for person in sorted(named)
        )
        exactly = [self._everywhere]
        for true in map(self._table.where, counted):
            exactly = [
                (same & ~true) | (fewer & true)
                for same, fewer in zip([*exactly, 0], [0, *exactly], strict=True)
            ]
        return _Quantity(counted, frozenset(named), exactly)

    def _extreme(self, quantities: Sequence[_Quantity], place: int) -> Extreme | None:
        """Find five questions that look alike and have five different answers, and ask one."""
        draws, greatest = self._draws, self._draws.coin()
        found = []
        conditions = self._number_conditions()
        for quantity in quantities:
            values = [(n, bits) for n, bits in enumerate(quantity.where) if bits & self._solutions]
            if len(values) < 2:
                continue
            if greatest:
                values.reverse()
            mentions = sum(self._mentions[person] for person in quantity.people)
            for condition, allowed in conditions.items():
                named = [one for one in condition if one.people & quantity.people]
                if isinstance(quantity.of, int) and any(one.form is AT for one in named):
                    continue
                value = next(n for n, bits in values if bits & allowed)
                looks = (len(condition), len(named), tuple(one.form for one in condition), mentions)
                found.append((looks, value, condition, quantity.of))
        for depth in (4, 3, 2, 1):
            groups = _grouped((one[0][:depth], one) for one in found).values()
            full = [group for group in groups if len({one[1] for one in group}) >= OPTIONS]
            if full:
                by_value = _grouped((one[1], one) for one in draws.pick(full))
                start = draws.below(len(by_value) - OPTIONS + 1)
                options = sorted(by_value)[start : start + OPTIONS]
                _, _, condition, of = draws.pick(by_value[options[place]])
                return Extreme(options, condition, of, greatest)
        return None

    def _number_conditions(self) -> dict[Condition, int]:
        """Conditions of up to two statements, with the solutions that each leaves."""
        conditions: dict[Condition, int] = {(): self._solutions}
        singles = list(self._conditions.items())
        for _ in range(NUMBER_CONDITIONS if singles else 0):
            (one, first), (other, second) = self._draws.pick(singles), self._draws.pick(singles)
            conditions[one,] = first
            if first & second not in (0, first, second) and not one.people & other.people:
                conditions[one, other] = first & second
        return conditions


def _parts(statement: Statement) -> list[Hashable]:
    slot = [] if statement.slot is None else [("slot", statement.slot)]
    return [*statement.people, *slot]


K = TypeVar("K")


def _grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups
