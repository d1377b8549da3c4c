"""The check of a generator's level."""

from lm_eval_tasks.errors import LogicError


def check_range(level: int, low: int, high: int, meaning: str) -> None:
    if type(level) is not int:
        raise LogicError(f"levels: {level!r} is not a whole number ({meaning})")
    if not low <= level <= high:
        raise LogicError(f"levels: {level} is outside {low} to {high:,} ({meaning})")
