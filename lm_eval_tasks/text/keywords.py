"""Find where keywords stand, so that a slow pattern need only be tried there."""

from collections.abc import Iterable


def keyword_starts(text: str, keywords: Iterable[bytes]) -> list[int]:
    """Every place where one of the lower-case keywords starts in any case, from the last."""
    # One byte for each character keeps the places; `str.lower` can change a text's length.
    lowered = text.encode("ascii", "replace").lower()
    starts = set()
    for keyword in keywords:
        start = -1
        while (start := lowered.find(keyword, start + 1)) >= 0:
            starts.add(start)
    return sorted(starts, reverse=True)
