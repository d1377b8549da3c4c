"""The ways in which one puzzle value is spelled, in clues and in answers."""

import re
import unicodedata
from functools import lru_cache

Words = tuple[str, ...]

_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_OTHER_SPELLINGS = {
    "brit": ("british", "briton"),
    "swede": ("swedish",),
    "dane": ("danish",),
    "jan": ("january",),
    "feb": ("february",),
    "mar": ("march",),
    "april": ("apr",),
    "sept": ("september", "sep"),
    "painting": ("paints",),
    "hip hop": ("hiphop",),
    "stir fry": ("stirfry",),
    "dragonfruit": ("dragon fruit",),
    "science fiction": ("sci fi",),
    "gray": ("grey",),
    "blonde": ("blond",),
    "iris": ("irises",),
}


def words(text: str) -> Words:
    """Lower-case runs of letters or digits, so that `Ford F-150` and `ford f150` agree."""
    plain = _POSSESSIVE.sub("", unicodedata.normalize("NFC", text).casefold())
    return tuple(_WORD.findall(plain))


@lru_cache(maxsize=4096)
def spellings(value: str) -> frozenset[Words]:
    """The value's own words, their singular or plural, and its known other forms."""
    own = words(value)
    if not own:
        return frozenset()
    *head, last = own
    endings = {last, last + "s"}
    if last.endswith("ies"):
        endings.add(last[:-3] + "y")
    elif last.endswith("s"):
        endings.add(last[:-1])
    elif last.endswith("y"):
        endings.add(last[:-1] + "ies")
    others = _OTHER_SPELLINGS.get(" ".join(own), ())
    return frozenset({(*head, ending) for ending in endings} | {words(other) for other in others})
