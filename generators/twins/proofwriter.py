"""An official ProofWriter item with its names, attributes and verbs permuted."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws
from lm_eval_tasks.generators.levels import LATEST, check_generator

VERSION = LATEST

# The words of the official items. Any word can stand where another of its class does.
_NAMES = ("Anne", "Bob", "Charlie", "Dave", "Erin", "Fiona", "Gary", "Harry")
_ANIMALS = (
    "bald eagle", "bear", "cat", "cow", "dog", "lion", "mouse", "rabbit", "squirrel", "tiger",
)  # fmt: skip
_ATTRIBUTES = (
    "big", "blue", "cold", "furry", "green", "kind", "nice", "quiet", "red", "rough", "round",
    "smart", "white", "young",
)  # fmt: skip
_VERBS = ("chase", "eat", "like", "need", "see", "visit")
_OF_PEOPLE_ONLY = ("furry", "quiet", "smart", "white")
_TRIES = 12
_CLASSES = (tuple(map(str.lower, _NAMES)), _ANIMALS, _ATTRIBUTES, _VERBS)
_WORD = re.compile(
    rf"\b({'|'.join(word for words in _CLASSES for word in words)})(?=s?\b)", re.IGNORECASE
)
_RULE = re.compile(r"\b(?:If|All) |[^.]* (?:things|people) ")


def twin_of(
    problem: Mapping[str, Any], *, seed: int = 0, generator: int = VERSION
) -> dict[str, Any]:
    """The same sentences in the same order, and so the same label and proof, in other words."""
    check_generator(generator)
    draws = Draws("proofwriter twin", generator, seed, problem["id"])
    used = {word.lower() for word in _WORD.findall(f"{problem['context']} {problem['question']}")}
    successor = _in_rings(used, draws) if generator == 1 else _in_order(used, problem, draws)

    def replacement(found: re.Match[str]) -> str:
        word = successor[found[0].lower()]
        return word.capitalize() if found[0][0].isupper() else word

    texts = {key: _WORD.sub(replacement, problem[key]) for key in ("context", "question")}
    if texts["context"] == problem["context"]:
        raise LogicError(f"{problem['id']} has no twin: it is not in ProofWriter's own words")
    return {**problem, **texts, "id": f"{problem['id']}-twin"}


def _in_rings(used: set[str], draws: Draws) -> dict[str, str]:
    """The item's own words change places."""
    successor: dict[str, str] = {}
    for words in _CLASSES:
        ring = draws.shuffled([word for word in words if word in used])
        successor.update(zip(ring, ring[1:] + ring[:1], strict=True))
    return successor


def _in_order(used: set[str], problem: Mapping[str, Any], draws: Draws) -> dict[str, str]:
    """Words that the published generator could have drawn. It lists facts in alphabetical order.

    So the words of the facts keep their order, and a verb its side of "is". Of several such
    renamings, the one that moves most words is taken.
    """
    rule = _RULE.search(context := problem["context"])
    stated = {word.lower() for word in _WORD.findall(context[: rule.start() if rule else None])}
    of_animals = not used.isdisjoint(_ANIMALS)
    attributes = [
        word for word in _ATTRIBUTES if word in used or not (of_animals and word in _OF_PEOPLE_ONLY)
    ]
    verbs = [[verb for verb in _VERBS if (verb < "is") == side] for side in (True, False)]

    def renaming(pool: Sequence[str]) -> dict[str, str]:
        ordered, free = (
            [w for w in pool if w in used and (w in stated) == s] for s in (True, False)
        )
        new = draws.sample(pool, len(ordered) + len(free))
        new[: len(ordered)] = sorted(new[: len(ordered)])
        return dict(zip(ordered + free, new, strict=True))

    successor: dict[str, str] = {}
    for pool in (*_CLASSES[:2], attributes, *verbs):
        tries = (renaming(pool) for _ in range(_TRIES))
        successor |= max(tries, key=lambda own: sum(old != new for old, new in own.items()))
    return successor
