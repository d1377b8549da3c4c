"""The questions of generator 2: those that need a case split, and three more kinds."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from operator import and_
from statistics import fmean

from lm_eval_tasks.generators.ar_lsat.games import Game
from lm_eval_tasks.generators.ar_lsat.propagation import Claim, Domains, Propagator
from lm_eval_tasks.generators.ar_lsat.questions import (
    OPTIONS,
    RANK_TRIES,
    Aim,
    Asker,
    CompleteList,
    Condition,
    Looks,
    Partial,
    Pool,
    Substitution,
    T,
)
from lm_eval_tasks.generators.ar_lsat.search import Search
from lm_eval_tasks.generators.ar_lsat.statements import Form, Rule, Statement, placed
from lm_eval_tasks.generators.draws import Draws

PLACED = 3
"""People in a partial arrangement."""
DISPUTED = 3
"""People on whom the options of a complete list differ."""


class HardAsker(Asker):
    def __init__(self, draws: Draws, game: Game) -> None:
        super().__init__(draws, game)
        self.needs_split = False
        """Whether only a case split may rule out what the next question needs ruled out."""
        self._start: dict[Condition, tuple[Propagator, Domains]] = {}

    def partial(self, aim: Aim) -> Partial | None:
        for slots in self._draws.shuffled(self._slot_triples()):
            right: dict[tuple[int, ...], Looks] = {}
            wrong: dict[tuple[int, ...], Looks] = {}
            for people in self._triples(slots):
                rows = (self._table.at[p][slot] for p, slot in zip(people, slots, strict=True))
                if (where := reduce(and_, rows)) & self._solutions:
                    right[people] = self._looks_of_people(people)
                elif where and self._fit(Claim.all_of(list(map(self._placed, people, slots))), ()):
                    wrong[people] = self._looks_of_people(people)
            for depth in (2, 1):
                if options := self._evenly_alike(right, wrong, depth, list, aim):
                    return Partial(options, slots)
        return None

    def complete_list(self, aim: Aim) -> CompleteList | None:
        """Each option has one or two of three people, and the right one is as likely to be any.

        A game must allow for both numbers, or the longer lists would be right more often.
        """
        draws, everyone = self._draws, range(self._game.board.people)
        slots = [1] if self._game.kind == "selection" else range(self._game.board.slots)
        for condition, slot in product([(), *self._some_conditions()], draws.shuffled(slots)):
            allowed = self._conditions[condition[0]] if condition else self._solutions
            able = {p for p in everyone if self._table.at[p][slot] & allowed}
            free = [p for p in everyone if not any(p in one.people for one in condition)]
            inside = [p for p in free if p in able]
            outside = [
                p
                for p in free
                if p not in able and self._fit_to_settle(self._placed(p, slot), True, condition)
            ]
            if min(len(inside), len(outside)) >= DISPUTED - 1:
                right, wrong = self._as_often_named(inside, outside)
                disputed = right + wrong
                parts = [part for n in range(1, DISPUTED) for part in combinations(disputed, n)]
                chosen = draws.sample([p for p in parts if p != tuple(right)], OPTIONS - 1)
                chosen.insert(aim.place, tuple(right))
                options = [tuple(sorted(able.difference(right).union(one))) for one in chosen]
                return CompleteList(options, condition, slot)
        return None

    def substitution(self, aim: Aim) -> Substitution | None:
        """A wrong option lets in an outcome that the rule forbids, or forbids an allowed one."""
        game = self._game
        for number in self._draws.shuffled(range(len(game.rules))):
            first = len(game.solutions) + sum(map(len, game.misses[:number]))
            breaking = ((1 << len(game.misses[number])) - 1) << first
            right: dict[Form, Pool] = {}
            wrong: dict[Form, Pool] = {}
            for statement, where in self._where.items() if breaking else ():
                kept, let_in = where & self._solutions, where & breaking
                seems_right = kept == self._solutions and not let_in
                near = 2 * kept.bit_count() >= len(game.solutions) and let_in != breaking
                if self._replaces(statement, number) if seems_right else near:
                    pool = (right if seems_right else wrong).setdefault(statement.form, {})
                    pool[statement] = self._looks(statement, game.rules[number].statements)
            for depth, form in product((2, 1), right):
                pools = right[form], wrong.get(form, {})
                if options := self._evenly_alike(*pools, depth, lambda one: one.people, aim):
                    return Substitution(options, number)
        return None

    def _evenly_alike(
        self,
        right: Mapping[T, Looks],
        wrong: Mapping[T, Looks],
        depth: int,
        parts: Callable[[T], Collection[Hashable]],
        aim: Aim,
    ) -> list[T] | None:
        """Only where the opposite rank could be met too: with few options, low ones are easier."""
        opposite = aim._replace(rank=OPTIONS - 1 - aim.rank)
        possible = self._alike(right, wrong, depth, parts, opposite)
        return possible and self._alike(right, wrong, depth, parts, aim)

    def _as_often_named(self, inside: list[int], outside: list[int]) -> tuple[list[int], list[int]]:
        """The disputed people. Those who cannot be in a slot tend to be in more rules."""
        draws, listed = self._draws, self._draws.between(1, DISPUTED - 1)

        def gap(sides: tuple[list[int], list[int]]) -> float:
            first, second = (fmean(self._mentions[person] for person in side) for side in sides)
            return abs(first - second)

        tries = [
            (draws.sample(inside, listed), draws.sample(outside, DISPUTED - listed))
            for _ in range(RANK_TRIES)
        ]
        return min(tries, key=gap)

    def _replaces(self, statement: Statement, number: int) -> bool:
        others = [*self._game.rules, Rule(statement)]
        old = others.pop(number)
        with Search(self._game.board) as search:
            for rule in others:
                search.add(rule)
            return search.follows(old, others)

    def _fit_to_settle(self, statement: Statement, truth: bool, condition: Condition) -> bool:
        return self._fit(Claim(((statement, truth),)), condition)

    def _fit(self, impossible: Claim, condition: Condition) -> bool:
        if not self.needs_split:
            return True
        if condition not in self._start:
            rules = [*self._game.rules, *map(Rule, condition)]
            propagator = Propagator(self._game.board, list(map(Claim.of_rule, rules)))
            propagator.settle(domains := propagator.everything())
            self._start[condition] = propagator, domains
        propagator, domains = self._start[condition]
        return propagator.settle(domains[:], impossible)

    def _slot_triples(self) -> list[tuple[int, ...]]:
        kind, board = self._game.kind, self._game.board
        if kind == "ordering":
            return [tuple(range(at, at + PLACED)) for at in range(board.slots - PLACED + 1)]
        return [(slot,) * PLACED for slot in ([1] if kind == "selection" else range(board.slots))]

    def _triples(self, slots: Sequence[int]) -> Iterator[tuple[int, ...]]:
        if self._game.kind != "ordering":
            return combinations(range(self._game.board.people), PLACED)
        return iter(dict.fromkeys(tuple(map(one.index, slots)) for one in self._table.arrangements))

    def _looks_of_people(self, people: Sequence[int]) -> Looks:
        linked = sum(self._pairs[pair] for pair in combinations(people, 2))
        return linked, sum(self._mentions[person] for person in people)

    def _placed(self, person: int, slot: int) -> Statement:
        return placed(person, slot, selection=self._game.kind == "selection")
