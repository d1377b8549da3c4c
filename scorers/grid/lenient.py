"""Read a grid as a fair reader would: other spellings, any key case, broken JSON or a table.

Only the reply's last grid counts, and a cell counts only if it names exactly one value.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lm_eval_tasks.scorers.grid import Grid
from lm_eval_tasks.solvers.zebra.puzzle import ORDINALS, Puzzle
from lm_eval_tasks.solvers.zebra.spelling import Words, spellings, words

MAX_CELL = 200

_FLAT_OBJECT = re.compile(r'\{[^{}]{1,5000}(?:\}|"\s*\Z)')
_KEY_BEFORE = re.compile(r"""([\w #]{1,20})["'”’\\]*\s*[:=]?\s*$""")
_PAIR = re.compile(
    r"""(?<![\w-])(?P<key>[\w-][\w -]{0,39})["'”’\\]*\s*:\s*
    (?P<cell>\[[^\]]{0,200}\] | \\?["“][^"”\n]{0,200}["”]
        | '[^\n]{0,200}?'(?!\w) | [^,\n}]{0,200})""",
    re.VERBOSE,
)
_TABLE = re.compile(r"(?:^[^|\n]*\|[^\n]*\n?){2,}", re.MULTILINE)
_HOUSE_LINE = re.compile(
    r"^[-*#> ]{0,12}house ?(\d\d?)\**:(.{1,1000})\n*", re.IGNORECASE | re.MULTILINE
)
_ANOTHER_GRID = re.compile(r"""["']solution["']\s*:|\bhouse ?1["'*]*\s*:""", re.IGNORECASE)
# Words that dress a value without changing it. "Very", "not" and "or" are not among them.
_DRESSING = frozenset(
    words(
        "the a an person lover owner keeper enthusiast drinker smoker player pet book books music "
        "hair smoothie smoothies degree diploma style house home villa height vacation vacations "
        "trip trips tour tours retreat retreats break breaks bouquet arrangement text textbf"
    )
)


class _Entry(NamedTuple):
    house: int
    key: str
    cell: str


def read_grid_leniently(text: str, puzzle: Puzzle, attributes: Sequence[str]) -> Grid | None:
    """The last grid in the text, its cells given as the puzzle's lower-cased values."""
    columns = {_key(attribute): column for column, attribute in enumerate(attributes)}
    grids = [*_json_grids(text, columns), *_table_grids(text, columns), *_line_grids(text, columns)]
    end, entries = max(grids, key=lambda grid: grid[0], default=(0, []))
    # A grid that is followed by the start of one that we cannot read was only a draft.
    if not entries or _ANOTHER_GRID.search(text, end):
        return None
    if any(entry.house > puzzle.houses for entry in entries):
        return None
    readings: dict[tuple[int, int], set[str | None]] = defaultdict(set)
    for house, key, cell in entries:
        column = columns[key]
        values = puzzle.attributes[column].values
        readings[house, column].add(read_value(cell, values, attributes[column]))
    return [
        [_only(readings[house, column]) for column in range(len(attributes))]
        for house in range(1, puzzle.houses + 1)
    ]


_words_of_value = lru_cache(maxsize=4096)(words)


@lru_cache(maxsize=4096)
def read_value(cell: str, values: tuple[str, ...], attribute: str) -> str | None:
    """The one value, lower-cased, that a cell spells."""
    if len(cell) > MAX_CELL or re.search("[?¬≠!~❌✗✘]", cell):
        return None
    given = words(cell)
    named = {value for value in values if _words_of_value(value) == given}
    if not named:
        dressing = _DRESSING | set(words(re.sub("(?=[A-Z])", " ", attribute)))
        bare = _undressed(given, dressing)
        named = {value for value in values if {given, bare} & spellings(value)}
    return named.pop().lower() if len(named) == 1 else None


def _undressed(given: Words, dressing: frozenset[str]) -> Words:
    return tuple(word for word in given if word not in dressing)


def _only(readings: set[str | None]) -> str | None:
    return next(iter(readings)) if len(readings) == 1 else None


def _key(text: str) -> str:
    return "".join(words(text[:MAX_CELL])).removesuffix("s")


def _house(text: str) -> int | None:
    """The number in `House 2`, `house_2`, `2nd`, `second house` or `2`."""
    rest = [w for w in words(text[:MAX_CELL]) if w not in ("house", "st", "nd", "rd", "th")]
    if len(rest) != 1:
        return None
    if rest[0] in ORDINALS:
        return ORDINALS.index(rest[0]) + 1
    return int(rest[0]) if rest[0].isdecimal() else None


def _json_grids(text: str, columns: dict[str, int]) -> Iterator[tuple[int, list[_Entry]]]:
    """The last run of innermost objects that each describe another house, and where it ends."""
    entries: list[_Entry] = []
    seen: set[int] = set()
    end = 0
    for block in reversed(list(_FLAT_OBJECT.finditer(text))):
        if ":" not in block[0]:
            continue
        pairs = _pairs(block[0])
        before = text[max(0, block.start() - 60) : block.start()].rpartition("}")[2]
        label = _KEY_BEFORE.search(before)
        house = (label and _house(label[1])) or _house(dict(pairs).get("house", ""))
        if not house:
            continue
        if house in seen:
            break
        seen.add(house)
        end = end or block.end()
        entries += [_Entry(house, key, cell) for key, cell in pairs if key in columns]
        if re.search("solution", before, re.IGNORECASE):  # anything earlier is a draft
            break
    if entries:
        yield end, entries


def _pairs(block: str) -> list[tuple[str, str]]:
    """An object's keys and cells. Loose words after a cell, such as `or "b"`, put it in doubt."""
    _, *parts = _PAIR.split(re.sub(r'(?<=[",]) *(?://|#).*', "", block))
    return [
        (_key(key), "?" if re.search(r"\w", loose.replace("\\n", "")) else cell)
        for key, cell, loose in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


def _table_grids(text: str, columns: dict[str, int]) -> Iterator[tuple[int, list[_Entry]]]:
    """The last Markdown table with houses down its side or along its top, and where it ends."""
    for table in reversed(list(_TABLE.finditer(text))):
        header, *body = (line.strip().strip("|").split("|") for line in table[0].split("\n"))
        if len(header) > 100:
            continue
        entries = []
        for side, *cells in body:
            for top, cell in zip(header[1:], cells, strict=False):
                for house_label, key in ((side, _key(top)), (top, _key(side))):
                    if key in columns and (house := _house(house_label)):
                        entries.append(_Entry(house, key, cell))
        if entries:
            yield table.end(), entries
            return


def _line_grids(text: str, columns: dict[str, int]) -> Iterator[tuple[int, list[_Entry]]]:
    """The last run of lines such as `House 1: Ann, tea` or `House 1: Name: Ann, Drink: tea`."""
    entries: list[_Entry] = []
    lines = list(_HOUSE_LINE.finditer(text))
    for line, later in zip(reversed(lines), [None, *reversed(lines)], strict=False):
        cells = [cell.rpartition(":") for cell in line[2].strip(" ,").split(",")]
        if "{" in line[2] or len(cells) != len(columns):
            break
        if later and (line.end() != later.start() or int(line[1]) >= int(later[1])):
            break
        for column, (label, _, cell) in zip(columns, cells, strict=True):
            entries.append(_Entry(int(line[1]), _key(label) or column, cell))
    if entries and all(entry.key in columns for entry in entries):
        yield lines[-1].end(), entries
