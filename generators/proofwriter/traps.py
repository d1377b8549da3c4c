"""Three chains of rules with traps between them, so that only sound reasoning keeps to one chain.

A trap is a rule that never fires, but would take a careless reasoner from each chain into another.
It lands in as many steps as the chain's own rule, so the shorter proof is no better a guess. From
depth 5 each kind is set twice, once into each of the other chains. A reasoner that falls for it
then derives the claim and its opposite for everyone.

Contraposition still adds nothing. Everyone can be in one chain's states and in no other's, and can
have every side literal, which stands in conditions only as its denial.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Literal as OneOf
from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.proofwriter.theory import (
    FIRST_HAND_OVER_DEPTH,
    HAND_OVER_SHARE,
    Literal,
    Rule,
    State,
    Theory,
)
from lm_eval_tasks.generators.proofwriter.vocabulary import (
    ANIMAL_VERBS,
    ANIMALS,
    ATTRIBUTES,
    MORE_ANIMAL_VERBS,
    PERSON_VERBS,
)
from lm_eval_tasks.generators.three_way import LANES, NAMES

FULL_DEPTH = 5
"""From here on a theory has every kind of trap."""
Kind = OneOf["converse", "inverse", "negation", "conjunct"]
_BY_SIGN: tuple[Kind, ...] = ("converse", "inverse", "negation")
_TURNS = (1, 2)


class Trap(NamedTuple):
    kind: Kind
    turn: int
    """How many chains further on it lands."""


def draw_trapped_theory(depth: int, draws: Draws) -> Theory:
    plan, shifts = _plan(depth, draws), _shifts(depth, draws)
    needed = len(LANES) * (depth + sum(map(bool, plan))) + 2
    literals = _with_other_verbs(needed, draws)
    layers = [_states(traps, literals, draws) for traps in plan]
    claim, other = next(literals), next(literals)
    layers.append([(claim,), (claim.negated(),), (other,)])
    people, verb = draws.sample(NAMES, len(LANES)), draws.pick(PERSON_VERBS)

    facts: list[tuple[int, State]] = []
    rules: list[Rule] = []
    for step, traps in enumerate(plan):
        before, after, shift = layers[step], layers[step + 1], shifts[step]
        if _is_braid(traps):
            # The same six literals paired another way: only the whole proof tells which rule fires.
            (_, turn), count = traps[0], len(LANES)
            rules += [
                Rule((before[at][0], before[(at + turn) % count][1]), after[at - turn], shift)
                for at in LANES
            ]
            continue
        for lane in LANES if traps else ():
            side = next(literals)
            if step:  # a fork, which leads nowhere
                rules.append(Rule(layers[step - 1][lane], (side,), shifts[step - 1]))
            else:
                facts.append((lane, (side,)))
            rules += [
                _lure(kind, side, after[(lane - shift + turn) % len(LANES)]) for kind, turn in traps
            ]
    return Theory(people, verb, layers, shifts, facts, rules)


def _lure(kind: Kind, side: Literal, target: State) -> Rule:
    """Whoever has the side literal seems to get the target."""
    if kind == "converse":
        return Rule(target, (side,), 0)
    if kind == "inverse":
        return Rule((side.negated(),), (target[0].negated(),), 0)
    return Rule((side.negated(),), target, 0)


def _is_braid(traps: Sequence[Trap]) -> bool:
    return bool(traps) and traps[0].kind == "conjunct"


def _plan(depth: int, draws: Draws) -> list[list[Trap]]:
    """The traps of each step."""

    def one(kinds: Sequence[Kind]) -> list[Trap]:
        return [Trap(draws.pick(kinds), draws.pick(_TURNS))]

    if depth < FULL_DEPTH:
        plan = [one([kind]) for kind in draws.sample([*_BY_SIGN, "conjunct"], depth)]
    else:
        ring = draws.shuffled(_BY_SIGN)
        plan = [[Trap(ring[at], 1), Trap(ring[at - 1], 2)] for at in range(len(ring))]
        plan += [[Trap("conjunct", turn)] for turn in _TURNS]
        for _ in range(depth - FULL_DEPTH):
            plan.append(one([*_BY_SIGN, "conjunct", "conjunct"]) if draws.below(3) else [])
    # An inverse denies its target, which therefore cannot be the pair that a braid starts from.
    ordered: list[list[Trap]] = []
    for traps in draws.shuffled(plan):
        at = len(ordered)
        while _is_braid(traps) and at and any(trap.kind == "inverse" for trap in ordered[at - 1]):
            at -= 1
        ordered.insert(at, traps)
    return ordered


def _shifts(depth: int, draws: Draws) -> list[int]:
    """Whoever ignores them, or takes them the wrong way round, is right one time in three."""
    shifts = [0] * depth
    if depth < FIRST_HAND_OVER_DEPTH:
        return shifts
    count = max(2, round(HAND_OVER_SHARE * depth))
    total = draws.below(len(LANES))
    while sum(chosen := [draws.pick((-1, 1)) for _ in range(count)]) % len(LANES) != total:
        pass
    for step, shift in zip(draws.sample(range(depth), count), chosen, strict=True):
        shifts[step] = shift
    return shifts


def _states(traps: Sequence[Trap], literals: Iterator[Literal], draws: Draws) -> list[State]:
    if not _is_braid(traps):
        return [(next(literals),) for _ in LANES]
    # With the same signs all pairs are worded in one order, so the first conjunct is no clue.
    signs = (draws.unit() < 0.7, True)
    pairs = [(next(literals), next(literals)) for _ in LANES]
    return [
        tuple(literal._replace(sign=sign) for literal, sign in zip(pair, signs, strict=True))
        for pair in pairs
    ]


def _with_other_verbs(count: int, draws: Draws) -> Iterator[Literal]:
    """No six in a row share a verb, or a rule might say "pats the turtle and pats the sloth"."""
    verbs = cycle(draws.shuffled(ANIMAL_VERBS + MORE_ANIMAL_VERBS))
    attributes = draws.sample(
        ATTRIBUTES, min(len(ATTRIBUTES), draws.between(count // 3, count // 2))
    )
    animals: dict[str, list[str | None]] = {}
    for word in draws.shuffled([*attributes, *[""] * (count - len(attributes))]):
        animal = None
        if not word:
            word = next(verbs)
            while (animal := draws.pick(ANIMALS)) in animals.setdefault(word, []):
                pass
            animals[word].append(animal)
        yield Literal(word, animal, draws.unit() < 0.7)
