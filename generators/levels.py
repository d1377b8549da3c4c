"""The checks of a generator's level and version."""

from lm_eval_tasks.errors import LogicError

LATEST = 2
"""Of the generators that have versions. Version 1 gives the problems of release 0.2."""


def check_range(level: int, low: int, high: int, meaning: str) -> None:
    if type(level) is not int:
        raise LogicError(f"levels: {level!r} is not a whole number ({meaning})")
    if not low <= level <= high:
        raise LogicError(f"levels: {level} is outside {low} to {high:,} ({meaning})")


def check_generator(generator: int) -> None:
    if generator not in (1, LATEST):
        raise LogicError(f"generator: {generator!r} is neither 1 nor {LATEST}")
