"""Say on standard error how far slow work has come."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_SECONDS_A_LINE = 10


def progress(items: Sequence[T], what: str, *, at_once: bool = False) -> Iterator[T]:
    """A bar on a terminal, and otherwise a line now and then. Quick work shows nothing."""
    if sys.stderr.isatty():
        yield from tqdm(items, what, leave=False, delay=0 if at_once else 1)
        return
    due = time.monotonic() + (0 if at_once else _SECONDS_A_LINE)
    for at, item in enumerate(items, 1):
        if time.monotonic() >= due:
            print(f"lm-eval-logic: {what}: {at:,} of {len(items):,}", file=sys.stderr)
            due = time.monotonic() + _SECONDS_A_LINE
        yield item
