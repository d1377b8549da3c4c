"""Read one sentence of a puzzle as a clue."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lm_eval_tasks.solvers.zebra.phrases import Phrases
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Clue, Form
from lm_eval_tasks.solvers.zebra.spelling import Words, words

CARDINALS = words("one two three four five six seven eight nine ten eleven twelve")

_LONGEST_SUBJECT = 30  # words
_IS = "[is|lives|is living|resides]"
_IS_HAD = "[is|are] [drunk|eaten|smoked|kept|owned|played|driven]"
_DIRECTLY = "[directly|immediately|just]"
_SIDE = "[|to the|on the]"
# Each has a choice of words in square brackets. `{1}` comes before `{0}` where a sentence says it
# the other way round. A plain "left of" is missing, since puzzles use it in both senses.
_TYPED = {
    Form.SAME: [f"{{0}} {_IS_HAD} [by|in] {{1}}"],
    Form.AT: [f"{{0}} {_IS} [in|at|on|] {{1}}", f"{{0}} {_IS_HAD} in {{1}}"],
    Form.NOT_AT: ["{0} [is not|isn't|does not live|doesn't live] [in|at|] {1}"],
    Form.DIRECTLY_LEFT: [
        f"{{0}} {_IS} {_DIRECTLY} {_SIDE} left of {{1}}",
        f"{{1}} {_IS} {_DIRECTLY} {_SIDE} right of {{0}}",
    ],
    Form.LEFT: [f"{{0}} {_IS} somewhere {_SIDE} left of {{1}}"],
    Form.RIGHT: [f"{{0}} {_IS} somewhere {_SIDE} right of {{1}}"],
    Form.NEXT_TO: [
        f"{{0}} {_IS} [|directly|right] [next to|next door to|beside|adjacent to] {{1}}",
        "{0} and {1} [are|live] [next to each other|next door to each other|side by side]",
        "{0} and {1} are [neighbors|neighbours|adjacent]",
    ],
    Form.ONE_BETWEEN: ["there is [|exactly] [one|1] house between {0} and {1}"],
    Form.TWO_BETWEEN: ["there are [|exactly] [two|2] houses between {0} and {1}"],
}
_HOUSE = re.compile(r"(?:the )?(?:house (?:number |no )?(\w+)|(\w+)(?: st| nd| rd| th)? house)")
_PLACES = {
    "the far left": "the first house",
    "the far right": "the last house",
    "the middle": "the middle house",
}
_OCCUPANT = re.compile(
    r"the (?:(?:person|resident|man|woman|one)(?: who lives| living)? in|(?:owner|resident) of) "
)
# `words` drops symbols, so "the ~cat owner" would read as its opposite.
_SYMBOL = re.compile(r"[~¬≠<>=?/]|!(?!$)|(?<!\S)-\w")


class _Frame(NamedTuple):
    """The fixed words before, between and after a sentence's two slots."""

    form: Form
    parts: list[Words]
    swapped: bool = False


def _frames(form: Form, template: str) -> Iterator[_Frame]:
    choices = (part.split("|") for part in re.split(r"[\[\]]", template))
    for text in map("".join, product(*choices)):
        parts = [words(part) for part in re.split(r"\{\d\}", text)]
        yield _Frame(form, parts, text.index("{1}") < text.index("{0}"))


_OFFICIAL_FRAMES = [_Frame(form, list(map(words, form.value.split("{}")))) for form in Form]
_TYPED_FRAMES = [frame for form in _TYPED for text in _TYPED[form] for frame in _frames(form, text)]


def readings(text: str, houses: int, phrases: Phrases) -> set[Clue]:
    """Every way to read the sentence as a clue: "is" may also stand inside a phrase."""
    if _SYMBOL.search(text) and _SYMBOL.search(phrases.without_values(text)):
        return set()
    sentence = words(text)
    official = {
        Clue(frame.form, first, second)
        for frame, left, right in _slots(sentence, _OFFICIAL_FRAMES)
        if (second := _second(frame, right, houses, phrases, ("house",))) is not None
        and (first := phrases.value(left)) is not None
    }
    return official or set(_typed(sentence, houses, phrases))


def _typed(sentence: Words, houses: int, phrases: Phrases) -> Iterator[Clue]:
    for frame, left, right in _slots(sentence, _TYPED_FRAMES):
        first, second = phrases.value(left), _second(frame, right, houses, phrases)
        if first is not None and second is not None:
            yield Clue(frame.form, *((second, first) if frame.swapped else (first, second)))
    for cut in range(1, min(len(sentence), _LONGEST_SUBJECT)):
        subject, rest = sentence[:cut], sentence[cut:]
        first = phrases.value(subject)
        house = _house(tuple(_OCCUPANT.sub("", " ".join(subject), count=1).split()), houses)
        if first is None and house is None:
            continue
        # "The Dane drinks tea" says that the Dane is the person who drinks tea.
        for link in ("who", "whose"):
            second = phrases.value(("the", "person", link, *rest))
            if second is not None and first is not None:
                yield Clue(Form.SAME, first, second)
            if second is not None and house is not None:
                yield Clue(Form.AT, second, house)


def _slots(sentence: Words, frames: Sequence[_Frame]) -> Iterator[tuple[_Frame, Words, Words]]:
    for frame in frames:
        before, between, after = frame.parts
        end = len(sentence) - len(after)
        if sentence[: len(before)] != before or sentence[end:] != after:
            continue
        for cut in range(len(before) + 1, min(end, len(before) + _LONGEST_SUBJECT)):
            if sentence[cut] == between[0] and sentence[cut : cut + len(between)] == between:
                yield frame, sentence[len(before) : cut], sentence[cut + len(between) : end]


def _second(
    frame: _Frame, phrase: Words, houses: int, phrases: Phrases, implied: Words = ()
) -> int | None:
    return _house(phrase + implied, houses) if frame.form.names_house else phrases.value(phrase)


def _house(phrase: Words, houses: int) -> int | None:
    """As in "the first house", "the 1st house", "house 1" and "house number one"."""
    text = " ".join(phrase)
    if not (match := _HOUSE.fullmatch(_PLACES.get(text, text))):
        return None
    places = {str(house + 1): house for house in range(houses)}
    if match[1]:
        return (places | dict(zip(CARDINALS, range(houses), strict=False))).get(match[1])
    places |= dict(zip(ORDINALS, range(houses), strict=False))
    places |= {"leftmost": 0, "rightmost": houses - 1, "last": houses - 1}
    if houses % 2:
        places |= dict.fromkeys(("middle", "center", "centre"), houses // 2)
    return places.get(match[2])
