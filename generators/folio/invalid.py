"""Three arguments with invalid twins of their moves, which seem to lead from each into another.

A twin looks like a valid move from one argument's literal to another's, but lacks something: the
direction, a conjunct, a case, a quantifier or the right person. From level 12 each kind is there
twice, once into each of the other arguments, so whoever takes it for valid proves the claim and its
opposite of everyone.

The twins change no label. Each subject can keep to one argument, can have every `hub` and the open
case, and can be related to the subject of the argument that a witness is put into.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.folio import wording
from lm_eval_tasks.generators.folio.arguments import (
    SIZES,
    Arguments,
    Inference,
    Move,
    Step,
    Writer,
    plan_moves,
)
from lm_eval_tasks.generators.folio.vocabulary import ACTIVITIES, MORE_ACTIVITIES, RELATIONS
from lm_eval_tasks.generators.folio.wording import Literal, Statement, just, related, related_by
from lm_eval_tasks.generators.three_way import LANES

FULL_SIZE = 11
"""From so many premises in an argument, besides its facts, a story has every kind of twin."""
_PREMISES_FOR_A_TWIN = 5
"""Beyond that."""
_TURNS = (1, 2)


class Span(NamedTuple):
    """Where a twin starts in one argument, and where it lands in the others."""

    start: Literal
    neighbour: Literal
    """The start in the argument of `target`."""
    target: Literal
    third: Literal
    """The landing in the remaining argument."""


class _Writer(Writer):
    def __init__(self, draws: Draws) -> None:
        super().__init__(0, draws)
        self._unused = draws.shuffled(ACTIVITIES + MORE_ACTIVITIES)
        self._relations = cycle(draws.shuffled([r for r in RELATIONS if r != self.relation]))
        self.twin_relation = self.relation
        self.beside: Sequence[Literal] = ()
        """What a new literal may be joined to. "Speaks Basque and speaks Greek" is stilted."""
        self.made: list[Literal] = []

    def next_twin(self) -> None:
        self.twin_relation = next(self._relations)

    def fresh(self, sign: bool | None = None) -> Literal:
        verbs = {literal.plain.split()[0] for literal in (*self.beside, *self.made[-2:])}
        places = (at for at, own in enumerate(self._unused) if own[0].split()[0] not in verbs)
        activity = self._unused.pop(next(places, 0))
        self.made.append(Literal(*activity, self.draws.coin() if sign is None else sign))
        return self.made[-1]

    def any_link(self, start: Literal, end: Literal) -> Statement:
        while (link := super().any_link(start, end)).text.count("does not") > 1 and (
            "nobody" in link.text  # three denials in one sentence
        ):
            pass
        return link

    def exclusion(self, step: Step) -> list[Statement]:
        """Its end follows only because the "or" is exclusive."""
        return [wording.everyone(self.either([step.start, ~step.end], exclusive=True), self.draws)]

    def through_a_hub(self, span: Span, kinds: Sequence[str]) -> list[Statement]:
        hub = self.fresh(sign=True)
        lures: dict[str, Callable[[Literal], Statement]] = {
            "converse": lambda end: self.if_then(just(end), just(hub)),
            "inverse": lambda end: self.if_then(just(~hub), just(~end)),
            "disjunct": lambda end: wording.everyone(self.either([hub, ~end]), self.draws),
            "quantifier": lambda end: wording.some(hub, end),
        }
        pairs = zip(kinds, (span.target, span.third), strict=False)
        return [self.if_then(just(span.start), just(hub)), *(lures[k](end) for k, end in pairs)]

    def lacking_conjunct(self, span: Span) -> list[Statement]:
        return [self.if_then(wording.all_of([span.start, span.neighbour]), just(span.third))]

    def open_case(self, span: Span) -> list[Statement]:
        closed, left = self.fresh(sign=True), self.fresh(sign=True)
        fork = self.if_then(just(span.start), self.either([closed, left]))
        return [fork, self.if_then(just(closed), just(span.target))]

    def wrong_person(self, span: Span) -> list[Statement]:
        """What holds of the witness, and the relation the other way round."""
        known, relation = self.fresh(), self.twin_relation
        return [
            self.if_then(just(span.start), related(relation, known)),
            self.if_then(just(known), just(span.target)),
            self.if_then(related_by(relation, known), just(span.third)),
        ]


Twin = Callable[[_Writer, Span], list[Statement]]
_HUB_KINDS = ("converse", "inverse", "disjunct", "quantifier")
_EXCLUSION: Move = _Writer.exclusion  # type: ignore[assignment]


def draw_tempting_arguments(size: int, draws: Draws) -> Arguments:
    writer, moves = _Writer(draws), _moves(size, draws)
    layers = _layers(moves, writer)
    premises: list[Statement] = []
    proofs: list[list[Inference]] = [[] for _ in LANES]
    for number, move in enumerate(moves):
        (starts, ends), turn = layers[number : number + 2], draws.pick(_TURNS)
        for lane in LANES:
            rival = None if number == len(moves) - 1 else ends[(lane + turn) % len(LANES)]
            step, made = Step(starts[lane], ends[lane], rival), len(writer.made)
            writer.beside = step[:2]
            own = move(writer, step)
            premises += own
            reason = _reason(move, writer.made[made:], writer.relation)
            proofs[lane].append(Inference(own, reason, step.end))
    joined: list[int] = []
    for twin, turn in _twins(size, draws):
        if twin is _Writer.lacking_conjunct:  # twice from one layer, it would repeat itself
            first, last = _span_of(moves, 1, draws, joined)
            joined.append(first)
        else:
            first, last = _span_of(moves, 2, draws)
        writer.next_twin()
        for lane in LANES:
            near, far = (lane + turn) % len(LANES), (lane - turn) % len(LANES)
            span = Span(
                layers[first][lane], layers[first][near], layers[last][near], layers[last][far]
            )
            writer.beside = span
            premises += twin(writer, span)
    return Arguments(layers[0], premises, layers[-1][0], proofs)


def _moves(size: int, draws: Draws) -> list[Move]:
    """A long argument also needs a witness, and the exclusiveness of an "or"."""
    if size < FULL_SIZE:
        return plan_moves(size, draws)
    moves = plan_moves(size - 1, draws, [Writer.witness])
    # It is not last, where it would settle the claim, and twins get two plain moves to span.
    moves.insert(moves.index(Writer.contraposition), _EXCLUSION)
    return moves


def _layers(moves: Sequence[Move], writer: _Writer) -> list[list[Literal]]:
    layers: list[list[Literal]] = []
    for number, move in enumerate(moves):
        sign = True if move is _EXCLUSION else False if moves[number - 1] is _EXCLUSION else None
        writer.beside = layers[-1] if layers else ()
        layers.append([writer.fresh(sign) for _ in LANES])
    writer.beside = layers[-1]
    claim = writer.fresh()
    return [*layers, [claim, ~claim, writer.fresh()]]


def _twins(size: int, draws: Draws) -> Iterator[tuple[Twin, int]]:
    def hub(kinds: Sequence[str]) -> Twin:
        return lambda writer, span: writer.through_a_hub(span, kinds)

    simple: list[Twin] = [_Writer.lacking_conjunct, _Writer.open_case]
    singles = [*simple, *(hub([kind]) for kind in _HUB_KINDS)]
    if size < FULL_SIZE:
        chosen = draws.sample([*singles, *[_Writer.wrong_person] * (size > 3)], 1 + size // 2)
        yield from ((twin, draws.pick(_TURNS)) for twin in chosen)
        return
    for turn in _TURNS:
        yield from ((twin, turn) for twin in (*simple, _Writer.wrong_person))
    ring = draws.shuffled(_HUB_KINDS)
    yield from ((hub([ring[at], ring[at - 1]]), 1) for at in range(len(ring)))
    for _ in range((size - FULL_SIZE) // _PREMISES_FOR_A_TWIN):
        yield draws.pick(singles), draws.pick(_TURNS)


def _span_of(
    moves: Sequence[Move], inferences: int, draws: Draws, taken: Sequence[int] = ()
) -> tuple[int, int]:
    """Two layers with as many premises between them as the twin takes, so no proof is shorter.

    Plain moves come first: reasoners differ in how many steps they count for a case split.
    """

    def misfit(first: int, last: int) -> tuple[int, int]:
        premises = sum(SIZES.get(move, 1) for move in moves[first:last])
        return abs(premises - inferences), first - last

    starts = [at for at in range(len(moves)) if at not in taken]
    spans = [(at, end) for at in starts for end in (at + 1, at + 2) if end <= len(moves)]
    best = min(misfit(*span) for span in spans)
    return draws.pick([span for span in spans if misfit(*span) == best])


def _reason(move: Move, made: Sequence[Literal], relation: str) -> str:
    """From the literals that the move made."""
    if move is Writer.either_way:
        return f"One of these applies whether or not {{it}} {made[0].singular}."
    if move is Writer.detour:
        case = made[0].text
        return (
            f"By the first, {{it}} {{end}} or {case}. If {{it}} {case}, the second gives the same."
        )
    if move is Writer.cases:
        return f"So {{it}} {made[0].text} or {made[1].text}, and both cases lead to the same."
    if move is Writer.witness:
        return f"So {{it}} {relation} someone who {made[0].text}, and who therefore {made[1].text}."
    return ""
