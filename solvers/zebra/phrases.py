"""Find the value that a phrase such as "the boba tea drinker" stands for.

Only words that are known to mean having a value are accepted. No list of those that deny it ("the
non-cat owner", "who lacks a cat", "who is allergic to cats") could be complete.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from lm_eval_tasks.solvers.zebra.puzzle import Attribute
from lm_eval_tasks.solvers.zebra.spelling import Words, spellings, words

_PERSON = "person|resident|one|man|woman|boy|girl|guy|lady|child|student|occupant|tenant|house"
_DOER = (
    "owner|keeper|lover|fan|enthusiast|hobbyist|drinker|eater|smoker|player|driver|rider|reader"
    "|speaker|wearer|user|grower|collector|dancer|champion|breeder|supporter|listener|major|native"
)
_VERB = (
    "is|has|owns|keeps|loves|likes|enjoys|prefers|favou?rs|adores|drinks|eats|smokes|plays|drives"
    "|rides|reads|speaks|wears|uses|grows|collects|studies|teaches|buys|sells|makes|cooks|bakes"
    "|photographs|breeds|raises|rears|supports|watches|practi[sc]es|works|lives|resides|comes|goes"
    "|commutes|travels|listens to|attended|planted|borrowed|sailed|bought|ordered|chose|grew up"
    "|was born|has taken up|is (?:learning|fond of|partial to|painted|named|called)"
)
_ATTACHED = "with|in|from|partial to|(?:living|residing|born) in|owning|keeping|wearing|drinking"
_ARTICLE = "(?: (?:an?|the))?"
_LINK = (
    f"(?: (?:in|on|by|as|from|with|eating|playing|going on|many unique))?{_ARTICLE}"
    "(?: pet| (?:bou?quet|vase|aquarium|cup|glass) of)?"
)
_THING = (
    "house|home|villa|style|door|roof|walls|curtains|car|hat|shirt|ring|hair|height|degree|diploma"
    "|smoothie|juice|book|music|vacation|retreat|trip|tour|break|bouquet|arrangement|cigar"
    "|cigarette|phone|pet|animal|drink|food|sport|colou?r|hobby|job|name|birthday|years old"
)
_THINGS = rf"(?: (?:(?:{_THING})s?|\*)){{0,3}}"
_WHO = f"the (?:{_PERSON}) (?:who|that)"
_WHOSE = f"the (?:{_PERSON}) whose(?: favou?rite)?{_THINGS} is(?: named| in| an?| the)? _"
# In these, `_` stands for the value and `*` for a word of its attribute's label.
_HAVING = re.compile(
    f"the _{_THINGS}(?: (?:{_DOER}|{_PERSON}))?"
    f"|the (?:{_DOER}) of{_ARTICLE} _{_THINGS}"
    f"|(?:{_WHO} (?:only )?(?:{_VERB})|the (?:{_PERSON}) (?:{_ATTACHED})){_LINK} _{_THINGS}"
    f"|{_WHO} is (?:an?|the) _{_THINGS} (?:{_DOER}|{_PERSON})|{_WHOSE}"
    "|the person who loves the _ eater|the person who _ as a hobby"  # as official puzzles have it
)
_OF_A_CHILD = re.compile("the (?:person who is the )?mother of _|the person child is named _")
# Where the values are people, "who likes the Dane" is somebody else.
_BEING = re.compile(f"the _(?: (?:{_PERSON}))?|{_WHO} (?:is|works as){_ARTICLE} _|{_WHOSE}")
_PEOPLE = frozenset(
    words("nationality nationalities occupation occupations job jobs profession professions trade")
)
_NAMES = frozenset(words("name names person people resident residents"))
_DENIALS = frozenset(words("no non not never without"))


class Phrases:
    def __init__(self, houses: int, attributes: Sequence[Attribute]) -> None:
        self._houses = houses
        self._labels = [frozenset(words(attribute.label)) for attribute in attributes]
        self._values = [value for attribute in attributes for value in attribute.values]
        self._exact = list(map(words, self._values))
        self._by_first_word: dict[str, list[tuple[Words, int]]] = defaultdict(list)
        for index, value in enumerate(self._values):
            for spelling in spellings(value):
                self._by_first_word[spelling[0]].append((spelling, index))

    def without_values(self, text: str) -> str:
        """A value may have symbols of its own, as "AC/DC" does."""
        text = text.casefold()
        for value in self._values:
            if not value.isalnum():
                text = text.replace(value.casefold(), "")
        return text

    def mentions(self, phrase: Words) -> list[tuple[int, int, int]]:
        """Where each value that is named starts and ends, and its number."""
        return [
            (start, start + len(spelling), value)
            for start, word in enumerate(phrase)
            for spelling, value in self._by_first_word.get(word, ())
            if phrase[start : start + len(spelling)] == spelling
        ]

    def value(self, phrase: Words) -> int | None:
        """The one value whose owner the phrase surely names."""
        if not (mentions := self.mentions(phrase)):
            return None
        start, end, _ = max(mentions, key=lambda mention: mention[1] - mention[0])
        if any(s < start or e > end for s, e, _ in mentions):
            return None
        context = phrase[:start] + phrase[end:]
        found = [value for s, e, value in mentions if (s, e) == (start, end)]
        if context:
            frame = " ".join((*phrase[:start], "_", *phrase[end:]))
            found = [value for value in found if _names_the_owner(frame, self._label(value))]
        if len(found) > 1:
            fits = [(self._fit(v, context), self._exact[v] == phrase[start:end]) for v in found]
            found = [value for value, fit in zip(found, fits, strict=True) if fit == max(fits)]
        return found[0] if len(found) == 1 else None

    def is_name(self, value: int) -> bool:
        return self._label(value) <= _NAMES

    def _label(self, value: int) -> frozenset[str]:
        return self._labels[value // self._houses]

    def _fit(self, value: int, context: Words) -> int:
        """How well the words around a value suit its attribute, when two attributes share it."""
        if not context:
            return self.is_name(value)
        # The official text has "the dog owner" for Animal and "the person who owns a dog" for Pet.
        cues = {*context, "pet" if "person" in context else "animals"}
        return len(self._label(value) & cues)


@lru_cache(maxsize=4096)
def _names_the_owner(frame: str, label: frozenset[str]) -> bool:
    """`frame` is a phrase with `_` for a value, and `label` has the words of its attribute."""
    if label <= _NAMES:  # a resident's name stands alone: "the friend of Alice"
        return False
    if not label.isdisjoint({"child", "children"}) and _OF_A_CHILD.fullmatch(frame):
        return True
    pattern = _BEING if label & _PEOPLE else _HAVING
    if pattern.fullmatch(frame):
        return True
    # The attribute's own words say what a value is, as in "the resident with the brass doorknob".
    own = {word.removesuffix("s") for word in label - _DENIALS}
    parts = frame.split()
    start = parts.index("whose" if "whose" in parts else "_")
    parts[start:] = ["*" if word.removesuffix("s") in own else word for word in parts[start:]]
    return bool(pattern.fullmatch(" ".join(parts)))
