"""Three chains of rules, side by side, with one person at the start of each.

A chain passes through one state in each layer, and a rule leads from one state to the next. No
predicate is in two layers, so the shortest proof of a last state has one step for each layer. The
three states of a layer are alike, so a chain can be told from the others only by following it all
the way.

Contraposition adds nothing: a person can be in one chain's states and in no other's, and whoever
is in the third chain can then have the claim or its opposite.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.proofwriter.vocabulary import (
    ANIMAL_VERBS,
    ANIMALS,
    ATTRIBUTES,
    PERSON_VERBS,
)
from lm_eval_tasks.generators.three_way import LANES, NAMES

PAIR_SHARE = 0.25
"""Of layers whose states are conjunctions."""
HAND_OVER_SHARE = 0.3
"""Of steps whose conclusion is about another person."""
FIRST_HAND_OVER_DEPTH = 3


class Literal(NamedTuple):
    """An attribute, or a verb and its animal, that someone has or is known not to have."""

    word: str
    animal: str | None
    sign: bool

    def negated(self) -> "Literal":
        return Literal(self.word, self.animal, not self.sign)


State = tuple[Literal, ...]


class Rule(NamedTuple):
    condition: State
    result: State
    shift: int


class Theory(NamedTuple):
    people: list[str]
    verb: str
    """Each of the people does this to the next, in a ring."""
    layers: list[list[State]]
    """The state of each chain, from the facts to the conclusions."""
    shifts: list[int]
    """For each step, how far round the ring its conclusion lands: -1, 0 or 1."""
    side_facts: Sequence[tuple[int, State]] = ()
    """What else is known of each chain's first person."""
    side_rules: Sequence[Rule] = ()
    """Those that no proof needs."""

    def person(self, lane: int, moved: int) -> str:
        return self.people[(lane + moved) % len(self.people)]


def draw_theory(depth: int, draws: Draws) -> Theory:
    literals = _fresh_literals(3 * depth + 2, draws)
    # Beyond depth 1 some layer is a pair, so that shared words alone do not link a fact to its end.
    surely_paired = draws.below(depth)
    layers: list[list[State]] = [
        _pairs(literals, draws)
        if depth > 1 and (number == surely_paired or draws.unit() < PAIR_SHARE)
        else [(next(literals),) for _ in LANES]
        for number in range(depth)
    ]
    claim, other = next(literals), next(literals)
    layers.append([(claim,), (claim.negated(),), (other,)])
    hand_overs = HAND_OVER_SHARE if depth >= FIRST_HAND_OVER_DEPTH else 0
    shifts = [draws.pick((-1, 1)) if draws.unit() < hand_overs else 0 for _ in range(depth)]
    return Theory(draws.sample(NAMES, len(LANES)), draws.pick(PERSON_VERBS), layers, shifts)


def _pairs(literals: Iterator[Literal], draws: Draws) -> list[State]:
    """Three states that differ only in their signs, so that both conjuncts and each "not" matter.

    The fourth pair of signs stays unused: otherwise everyone would be in some chain, by cases.
    """
    one, other = next(literals), next(literals)
    return draws.shuffled([(one, other), (one.negated(), other), (one, other.negated())])


def _fresh_literals(count: int, draws: Draws) -> Iterator[Literal]:
    """Literals with different predicates: about half attributes, as far as those go round."""
    attributes = min(len(ATTRIBUTES), draws.between(count // 3, count * 3 // 4))
    predicates: list[tuple[str, str | None]] = [
        (word, None) for word in draws.sample(ATTRIBUTES, attributes)
    ]
    for number in draws.sample(range(len(ANIMAL_VERBS) * len(ANIMALS)), count - attributes):
        verb, animal = divmod(number, len(ANIMALS))
        predicates.append((ANIMAL_VERBS[verb], ANIMALS[animal]))
    return (Literal(*predicate, draws.unit() < 0.7) for predicate in draws.shuffled(predicates))
