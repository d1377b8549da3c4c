"""Read the text of an official or generated puzzle into clues."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Attribute, Clue, Form, Puzzle
from lm_eval_tasks.solvers.zebra.spelling import Words, spellings, words

MAX_HOUSES = len(ORDINALS)
MAX_ATTRIBUTES = 25
MAX_CLUES = 2000
MAX_LINE = 1000

_HOUSES = re.compile(r"there are (\d{1,3}) houses", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[-*•]\s*([^`]*):\s*(`[^`]+`(?:\s*,\s*`[^`]+`)*)\.?")
_CLUE = re.compile(r"\d+[.)]\s*(.*)")
# The fixed words before, between and after a form's two slots.
_FRAMES = [(form, [words(part) for part in form.value.split("{}")]) for form in Form]
# A phrase with one of these says more than who someone is: "the neighbour of the tea drinker".
_RELATIONAL = frozenset(
    words(
        "not no never neither nor either or and but t without except unless if than other left "
        "right next between beside besides adjacent near nearest neighbor neighbour neighbors "
        "neighbours opposite away apart before after behind front end middle last houses door "
        "doors cannot dislikes hates avoids refuses friend brother sister cousin husband wife"
    )
    + ORDINALS
)
_BOILERPLATE = frozenset(
    words("each person people everyone they all the has have a an are of unique favorite is s")
)


class PuzzleError(LogicError):
    """A puzzle's text could not be read."""


def read_puzzle(text: str) -> Puzzle:
    """Read a puzzle, or raise PuzzleError with the line that is in the way."""
    houses = 0
    attributes: list[Attribute] = []
    sentences: list[tuple[int, str, str]] = []
    for number, raw in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        line = " ".join(raw.split())
        if len(line) > MAX_LINE:
            raise _unreadable(number, line, f"it is over {MAX_LINE} characters long")
        if not line or line.startswith("#") or line.casefold().rstrip(":") == "clues":
            continue
        if not houses and (match := _HOUSES.search(line)):
            houses = int(match[1])
            if not 1 <= houses <= MAX_HOUSES:
                raise _unreadable(number, line, f"a puzzle has 1 to {MAX_HOUSES} houses")
        elif not houses:
            raise _unreadable(number, line, "a puzzle opens with 'There are N houses'")
        elif match := _ATTRIBUTE.fullmatch(line):
            values = tuple(re.findall("`([^`]+)`", match[2]))
            if not len(values) == len({words(value) for value in values} - {()}) == houses:
                raise _unreadable(number, line, f"expected {houses} different values")
            attributes.append(Attribute(_label(match[1]), values))
        elif match := _CLUE.fullmatch(line):
            sentences.append((number, line, match[1]))
        else:
            raise _unreadable(number, line, "expected '- Attribute: `a`, `b`' or a numbered clue")
    if not attributes:
        raise PuzzleError("the text lists no attributes, such as '- Name: `Ada`, `Bruno`'")
    if len(attributes) > MAX_ATTRIBUTES or len(sentences) > MAX_CLUES:
        raise PuzzleError(f"a puzzle has at most {MAX_ATTRIBUTES} attributes and {MAX_CLUES} clues")

    reader = _ClueReader(houses, attributes)
    clues = []
    for number, line, sentence in sentences:
        readings = set(reader.readings(words(sentence)))
        if len(readings) != 1:
            why = "it has several readings" if readings else "no clue form and values fit it"
            raise _unreadable(number, line, why)
        clues.append(readings.pop())
    return Puzzle(houses, tuple(attributes), tuple(clues), tuple(s[1] for s in sentences))


def _unreadable(number: int, line: str, why: str) -> PuzzleError:
    return PuzzleError(f"could not read line {number}, {line[:120]!r}: {why}")


def _label(description: str) -> str:
    """Shorten an official description: "People have unique heights" gives "heights"."""
    kept = [word for word in description.split() if word.casefold() not in _BOILERPLATE]
    return " ".join(kept) or description


class _ClueReader:
    def __init__(self, houses: int, attributes: Sequence[Attribute]) -> None:
        self._houses = houses
        self._labels = [set(words(attribute.label)) for attribute in attributes]
        self._exact = [words(value) for attribute in attributes for value in attribute.values]
        self._by_first_word: dict[str, list[tuple[Words, int]]] = defaultdict(list)
        for index, value in enumerate(v for attribute in attributes for v in attribute.values):
            for spelling in spellings(value):
                self._by_first_word[spelling[0]].append((spelling, index))

    def readings(self, sentence: Words) -> Iterator[Clue]:
        """Every way to read the sentence as a clue: "is" may also stand inside a phrase."""
        for form, (before, between, after) in _FRAMES:
            end = len(sentence) - len(after)
            if sentence[: len(before)] != before or sentence[end:] != after:
                continue
            for cut in range(len(before) + 1, end):
                if sentence[cut] != between[0] or sentence[cut : cut + len(between)] != between:
                    continue
                rest = sentence[cut + len(between) : end]
                second = self._house(rest) if form.names_house else self._value(rest)
                first = None if second is None else self._value(sentence[len(before) : cut])
                if first is not None and second is not None:
                    yield Clue(form, first, second)

    def _house(self, phrase: Words) -> int | None:
        ordinals = ORDINALS[: self._houses]
        return ordinals.index(phrase[0]) if len(phrase) == 1 and phrase[0] in ordinals else None

    def _value(self, phrase: Words) -> int | None:
        """The one value that a phrase such as "the boba tea drinker" stands for."""
        mentions = [
            (start, start + len(spelling), value)
            for start, word in enumerate(phrase)
            for spelling, value in self._by_first_word.get(word, ())
            if phrase[start : start + len(spelling)] == spelling
        ]
        if not mentions:
            return None
        start, end, _ = max(mentions, key=lambda mention: mention[1] - mention[0])
        if any(s < start or e > end for s, e, _ in mentions):
            return None
        context = phrase[:start] + phrase[end:]
        if context and not _describes_one_person(phrase[:start], phrase[end:]):
            return None
        found = [value for s, e, value in mentions if (s, e) == (start, end)]
        if context:  # a resident's name stands alone: "the friend of Alice" is someone else
            found = [value for value in found if self._labels[value // self._houses] != {"name"}]
        if len(found) > 1:
            fits = [(self._fit(v, context), self._exact[v] == phrase[start:end]) for v in found]
            found = [value for value, fit in zip(found, fits, strict=True) if fit == max(fits)]
        return found[0] if len(found) == 1 else None

    def _fit(self, value: int, context: Words) -> int:
        """How well the words around a value suit its attribute, when two attributes share it."""
        label = self._labels[value // self._houses]
        if not context:
            return label == {"name"}
        # The official text has "the dog owner" for Animal and "the person who owns a dog" for Pet.
        cues = {*context, "pet" if "person" in context else "animals"}
        return len(label & cues)


def _describes_one_person(before: Words, after: Words) -> bool:
    """Whether the words around a value make one phrase, and not part of a longer sentence."""
    return (
        before[:1] == ("the",)
        and ("of", "the") not in pairwise(before)
        and len(after) <= 3
        and {"is", "the", "who"}.isdisjoint(after)
        and _RELATIONAL.isdisjoint(before + after)
    )
