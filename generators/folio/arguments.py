"""Three arguments of the same shape, each a row of moves from one literal to the next.

Every move has predicates of its own, and its premises hold both when its literals are all true
and when they are all false. So a person can satisfy one argument up to any missing premise and no
other argument at all. That is why each premise of an argument is needed for its conclusion, and
why nothing about the claim follows for the subject of the third.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio.vocabulary import ACTIVITIES, RELATIONS
from lm_eval_tasks.generators.folio.wording import (
    Literal,
    Phrase,
    Statement,
    all_of,
    either,
    everyone,
    implication,
    just,
    nobody,
    related,
)
from lm_eval_tasks.generators.three_way import LANES


class Step(NamedTuple):
    start: Literal
    end: Literal
    rival: Literal | None
    """Where the same move ends in another argument. None in the last move, which says no more
    than that its end follows: anything else could settle the claim for the other subjects."""


class Arguments(NamedTuple):
    starts: list[Literal]
    premises: list[Statement]
    claim: Literal
    proofs: Sequence[Sequence["Inference"]] = ()
    """For each argument, its moves."""


class Inference(NamedTuple):
    premises: Sequence[Statement]
    reason: str
    """Why the end follows, of `{it}`, who has the start. Empty where that needs no words."""
    end: Literal


def draw_arguments(size: int, draws: Draws) -> Arguments:
    """Arguments of `size` premises each, leaving out the one that says who has the start."""
    writer = Writer(3 * size + 3, draws)
    layer = starts = [writer.fresh() for _ in LANES]
    claim, premises = writer.fresh(), []
    moves = plan_moves(size, draws)
    for number, move in enumerate(moves, 1):
        last = number == len(moves)
        ends = [claim, ~claim, writer.fresh()] if last else [writer.fresh() for _ in LANES]
        turn = draws.pick((1, 2))
        for lane in LANES:
            rival = None if last else ends[(lane + turn) % len(LANES)]
            premises += move(writer, Step(layer[lane], ends[lane], rival))
        layer = ends
    return Arguments(starts, premises, claim)


class Writer:
    """The moves. Each returns premises from which the step's end follows, given its start."""

    def __init__(self, predicates: int, draws: Draws) -> None:
        self.draws = draws
        self._activities = iter(draws.sample(ACTIVITIES, predicates))
        self.relation = draws.pick(RELATIONS)

    def fresh(self, sign: bool | None = None) -> Literal:
        return Literal(*next(self._activities), self.draws.coin() if sign is None else sign)

    def link(self, step: Step) -> list[Statement]:
        return [self.any_link(step.start, step.end)]

    def contraposition(self, step: Step) -> list[Statement]:
        return [self.if_then(just(~step.end), just(~step.start))]

    def exclusive_or(self, step: Step) -> list[Statement]:
        # "Either ... or does not ..., but not both" is too hard to read.
        if step.rival is None or step.start.sign == step.end.sign:
            return self.link(step)
        sides = [literal._replace(sign=True) for literal in (step.start, step.end)]
        return [everyone(self.either(sides, exclusive=True), self.draws)]

    def crossing(self, step: Step) -> list[Statement]:
        """Also denies the rival, which leads on only for a reader who ignores signs."""
        if step.rival is None:
            return self.link(step)
        if self.draws.coin():
            return [self.if_then(just(step.start), self.both([step.end, ~step.rival]))]
        return [self.if_then(self.either([~step.end, step.rival]), just(~step.start))]

    def either_way(self, step: Step) -> list[Statement]:
        case = self.fresh()
        return [self.if_then(self.both([step.start, c]), just(step.end)) for c in (case, ~case)]

    def detour(self, step: Step) -> list[Statement]:
        case = self.fresh()
        fork = self.if_then(just(step.start), self.either([case, step.end]))
        return [fork, self.any_link(case, step.end)]

    def cases(self, step: Step) -> list[Statement]:
        cases = [self.fresh(sign=True), self.fresh(sign=True)]
        fork = self.if_then(just(step.start), either(cases, exclusive=self.draws.coin()))
        return [fork, *(self.any_link(case, step.end) for case in cases)]

    def witness(self, step: Step) -> list[Statement]:
        known, needed = self.fresh(), self.fresh()
        return [
            self.if_then(just(step.start), related(self.relation, known)),
            self.any_link(known, needed),
            self.if_then(related(self.relation, needed), just(step.end)),
        ]

    def any_link(self, start: Literal, end: Literal) -> Statement:
        form = self.draws.below(6)
        if form < 2:
            return self.if_then(just(start), just(end))
        if form < 4:
            return self.if_then(just(~end), just(~start))
        if form == 4 and (end.sign or not start.sign):
            return everyone(self.either([~start, end]), self.draws)
        return nobody(self.draws.shuffled([start, ~end]), self.draws)

    def if_then(self, condition: Phrase, result: Phrase) -> Statement:
        return implication(condition, result, self.draws)

    def both(self, literals: Sequence[Literal]) -> Phrase:
        return all_of(self.draws.shuffled(literals))

    def either(self, literals: Sequence[Literal], *, exclusive: bool = False) -> Phrase:
        return either(self.draws.shuffled(literals), exclusive=exclusive)


Move = Callable[[Writer, Step], list[Statement]]
SIZES: dict[Move, int] = {
    Writer.link: 1,
    Writer.contraposition: 1,
    Writer.exclusive_or: 1,
    Writer.crossing: 1,
    Writer.either_way: 2,
    Writer.detour: 2,
    Writer.cases: 3,
    Writer.witness: 3,
}


def plan_moves(size: int, draws: Draws, required: Sequence[Move] = ()) -> list[Move]:
    """Moves with `size` premises in all: from four on, a case split and a contraposition too."""
    moves = list(required)
    if size >= 4:
        splits: list[Move] = [Writer.either_way, Writer.detour, Writer.cases]
        moves += [draws.pick(splits), Writer.contraposition]
    left = size - sum(map(SIZES.__getitem__, moves))
    while left:
        fitting = [move for move, premises in SIZES.items() if premises <= left]
        if Writer.witness in moves and Writer.witness in fitting:
            # With several, the program solver cannot find a model within its budget.
            fitting.remove(Writer.witness)
        moves.append(draws.pick([*fitting, Writer.crossing]))
        left -= SIZES[moves[-1]]
    return draws.shuffled(moves)
