"""Random draws that are the same on every Python version."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Draws:
    """A stream of draws named by its key, so that neighbouring seeds have nothing in common.

    Python promises a stable sequence only for `random()`, so every draw is built on that.
    """

    def __init__(self, *key: object) -> None:
        self.unit = random.Random("/".join(map(str, key))).random

    def below(self, bound: int) -> int:
        return int(self.unit() * bound)

    def between(self, low: int, high: int) -> int:
        return low + int(self.unit() * (high - low + 1))

    def coin(self) -> bool:
        return self.unit() < 0.5

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.unit() * len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """`count` items in random order, in time that depends on `count` alone."""
        moved: dict[int, int] = {}
        chosen = []
        for place in range(count):
            other = self.between(place, len(items) - 1)
            chosen.append(items[moved.get(other, other)])
            moved[other] = moved.get(place, place)
        return chosen

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))
