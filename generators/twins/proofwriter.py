"""An official ProofWriter item with its names, attributes and verbs permuted."""

import re
from collections.abc import Mapping
from typing import Any

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.generators.draws import Draws

VERSION = 1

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
_CLASSES = (tuple(map(str.lower, _NAMES)), _ANIMALS, _ATTRIBUTES, _VERBS)
_WORD = re.compile(
    rf"\b({'|'.join(word for words in _CLASSES for word in words)})(?=s?\b)", re.IGNORECASE
)


def twin_of(problem: Mapping[str, Any], *, seed: int = 0) -> dict[str, Any]:
    """The same sentences in the same order, and so the same label and proof, in other words.

    The item's own words change places, so the twin has no rarer word than the original. Every word
    moves, unless it is the only one of its class in the item.
    """
    draws = Draws("proofwriter twin", VERSION, seed, problem["id"])
    used = {word.lower() for word in _WORD.findall(f"{problem['context']} {problem['question']}")}
    successor: dict[str, str] = {}
    for words in _CLASSES:
        ring = draws.shuffled([word for word in words if word in used])
        successor.update(zip(ring, ring[1:] + ring[:1], strict=True))

    def replacement(found: re.Match[str]) -> str:
        word = successor[found[0].lower()]
        return word.capitalize() if found[0][0].isupper() else word

    texts = {key: _WORD.sub(replacement, problem[key]) for key in ("context", "question")}
    if texts["context"] == problem["context"]:
        raise LogicError(f"{problem['id']} has no twin: it is not in ProofWriter's own words")
    return {**problem, **texts, "id": f"{problem['id']}-twin"}
