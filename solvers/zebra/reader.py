"""Read the text of an official, generated or typed puzzle."""

import re

from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.solvers.zebra.phrases import Phrases
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Attribute, Clue, Puzzle
from lm_eval_tasks.solvers.zebra.sentences import CARDINALS, readings
from lm_eval_tasks.solvers.zebra.spelling import words

MAX_HOUSES = len(ORDINALS)
MAX_ATTRIBUTES = 25
MAX_CLUES = 2000
MAX_LINE = 1000

_HOUSES = re.compile(
    rf"(?:^|there are |consider |imagine )(\d{{1,3}}|{'|'.join(CARDINALS)}) houses", re.IGNORECASE
)
_BACKWARDS = re.compile(
    r"\b(?:right to left|from the right|circle|circular|(?:1|one) (?:is )?on the (?:far )?right)\b"
)
_QUOTED_LIST = re.compile(r"(?:[-*•]\s*)?([^`]*):\s*(`[^`]+`(?:\s*,\s*`[^`]+`)*)\.?")
_PLAIN_LIST = re.compile(r"(?:[-*•]\s*)?([^:]+):(.*)")
_LIST_SEPARATOR = re.compile(r"[,;](?: and | or )?")
_NUMBERED = re.compile(r"(?:\(?\d+[.)]|clue \d+[.:)]|#\d+[.:)]?)\s*", re.IGNORECASE)
_TITLE = re.compile(
    r"#(?!\d).*|\W+|```\w+"
    r"|\W*(?:here are )?(?:the )?(?:clues|hints|attributes|categories|constraints)\W*",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?!.*\b(?:if|given|when|assuming)\b)(?:question: )?(?:(?:who|which|where|what)\b[^.,?]*\?"
    r"|(?:determine|find(?: out)?|(?:work|figure) out) (?:who|which|where|what)\b[^.,;?]*\.?)",
    re.IGNORECASE,
)
_TABLE_HEAD = re.compile(r"\| ?(?:category|attribute) ?\| ?(?:values|options) ?\|", re.IGNORECASE)
_TABLE_ROW = re.compile(r"^\| ?([^|:]+?) ?\|([^|]+)\|$")
# What every puzzle assumes: "Each house has a different owner."
_ALL_DIFFERENT = re.compile(
    r"(?:(?:,? and |[,.] )?(?:(?:each|every) \w+ )?"
    r"(?:is occupied by|has|owns|keeps|drinks|lives in) an? (?:different|unique) \w+)+\.?",
    re.IGNORECASE,
)
_FORMS = (
    "Name the values as they are listed, and say 'is', 'is (not) in house 1', 'is next to', "
    "'is directly left of' or 'is somewhere to the left of'"
)
_BOILERPLATE = frozenset(
    words("each person people everyone they all the has have a an are of unique favorite is s")
)


class PuzzleError(LogicError):
    """A puzzle's text could not be read."""


def read_puzzle(text: str) -> Puzzle:
    """Read a puzzle, or raise PuzzleError with the line that is in the way."""
    lines = _lines(text)
    houses = _count_houses(*lines[0]) if lines else 0
    attributes: list[Attribute] = []
    sentences: list[tuple[int, str]] = []
    for number, line in lines[1:]:
        if not _NUMBERED.match(line) and (attribute := _attribute(line, houses)):
            values = attribute.values
            if not len(values) == len({words(value) for value in values} - {()}) == houses:
                raise _unreadable(number, line, f"expected {houses} different values")
            attributes.append(attribute)
        else:
            sentences.append((number, line))
    if not attributes:
        raise PuzzleError("the text lists no attributes, such as '- Name: Ada, Bruno'")
    if len(attributes) > MAX_ATTRIBUTES or len(sentences) > MAX_CLUES:
        raise PuzzleError(f"a puzzle has at most {MAX_ATTRIBUTES} attributes and {MAX_CLUES} clues")

    phrases = Phrases(houses, attributes)
    _check_opening(*lines[0], houses, phrases)
    clues = tuple(_clue(number, line, houses, phrases) for number, line in sentences)
    return Puzzle(houses, tuple(attributes), clues, tuple(line for _, line in sentences))


def _lines(text: str) -> list[tuple[int, str]]:
    """Those that state something, each with its number."""
    lines = []
    for number, raw in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        line = " ".join(raw.replace("**", "").split())
        if len(line) > MAX_LINE:
            raise _unreadable(number, line, f"it is over {MAX_LINE} characters long")
        skipped = (_TITLE, _QUESTION, _TABLE_HEAD, _ALL_DIFFERENT)
        if line and not any(pattern.fullmatch(line) for pattern in skipped):
            lines.append((number, _TABLE_ROW.sub(r"\1:\2", line)))
    return lines


def _count_houses(number: int, line: str) -> int:
    if not (match := _HOUSES.search(line)):
        raise _unreadable(number, line, "a puzzle opens with 'There are N houses'")
    houses = int(match[1]) if match[1].isdigit() else CARDINALS.index(match[1].casefold()) + 1
    if not 1 <= houses <= MAX_HOUSES:
        raise _unreadable(number, line, f"a puzzle has 1 to {MAX_HOUSES} houses")
    return houses


def _check_opening(number: int, line: str, houses: int, phrases: Phrases) -> None:
    """The opening line is not read further, so it must not say anything that matters."""
    if _BACKWARDS.search(line.lower()):
        raise _unreadable(number, line, "the houses must stand in a row, numbered from the left")
    for sentence in re.split(r"(?<=[.;]) ", line)[1:]:
        named = [phrases.is_name(value) for *_, value in phrases.mentions(words(sentence))]
        if any(named) or (named and readings(sentence, houses, phrases)):
            raise _unreadable(number, line, "give each clue a line of its own")


def _attribute(line: str, houses: int) -> Attribute | None:
    if match := _QUOTED_LIST.fullmatch(line):
        return Attribute(_label(match[1]), tuple(re.findall("`([^`]+)`", match[2])))
    if not (match := _PLAIN_LIST.fullmatch(line)):
        return None
    items = _LIST_SEPARATOR.split(match[2].removesuffix("."))
    if len(items) < houses:  # or else "and" belongs to a value, as in "fish and chips"
        items[-1:] = items[-1].split(" and ", 1)
    return Attribute(_label(match[1]), tuple(item.strip(" `*\"'“”‘’[]") for item in items))


def _clue(number: int, line: str, houses: int, phrases: Phrases) -> Clue:
    marker = _NUMBERED.match(line)
    found = readings(line[marker.end() :] if marker else line.lstrip("-*• "), houses, phrases)
    if len(found) > 1:
        raise _unreadable(number, line, "it has several readings")
    if not found:
        raise _unreadable(number, line, f"no clue form and values fit it. {_FORMS}")
    return found.pop()


def _unreadable(number: int, line: str, why: str) -> PuzzleError:
    return PuzzleError(f"could not read line {number}, {line[:120]!r}: {why}")


def _label(description: str) -> str:
    """Shorten an official description: "People have unique heights" gives "heights"."""
    kept = [word for word in description.strip("*_").split() if word.casefold() not in _BOILERPLATE]
    return " ".join(kept) or description
