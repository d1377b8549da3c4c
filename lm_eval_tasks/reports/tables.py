"""What reports are made of, for the terminal, Markdown and the page alike: plain text."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from lm_eval_tasks.stats.intervals import Estimate

if TYPE_CHECKING:  # only the page needs matplotlib
    from lm_eval_tasks.reports.figures.drawing import Picture, Styles

UNDEFINED = "n/a"
MAX_SIDE_BY_SIDE = 4
"""With more runs than this, each gets a row and not a column."""


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Sequence[int] = ()
    """The rows that the page emphasises."""
    shaded: bool = False
    """Whether the page colours its cells, which are then percentages."""

    def transposed(self, corner: str) -> "Table":
        (_, *header), *rows = zip(self.header, *self.rows, strict=True)
        return self._replace(header=[corner, *header], rows=rows)


Block = str | Table


@dataclass(frozen=True)
class Section:
    """A part of the report that is about more than one task."""

    key: str
    """Under which the JSON holds `record`."""
    title: str
    blocks: Sequence[Block]
    """Paragraphs and tables."""
    record: Any
    facts: Sequence[Mapping[str, object]] = ()
    """Rows for the CSV."""
    pictures: Callable[["Styles"], Iterable["Picture"]] | None = None
    first_screen: bool = True
    """Otherwise the terminal shows it only with --details, and the page folds it."""
    entrants: int = 0
    """In a race, of which the report ranks only those that went furthest."""


def number(value: float | None, *, percent: bool = True, sign: str = "", digits: int = 1) -> str:
    if value is None:
        return UNDEFINED
    if percent:
        return f"{100 * value:{sign}.{digits}f}"
    return f"{value:{sign},.0f}" if abs(value) >= 100 else f"{value:{sign}.3g}"


def interval(estimate: Estimate | None, **style: Any) -> str:
    if estimate is None:
        return UNDEFINED
    value, *ends = (number(x, **style) for x in estimate if x is not None)
    return f"{value} [{', '.join(ends)}]" if ends else value


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"


def rounded_up(count: float) -> int:
    """To two digits, for an estimate of which no more is known."""
    count = max(1.0, count)
    step: int = 10 ** max(0, math.floor(math.log10(count)) - 1)
    return math.ceil(count / step) * step


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    *first, last = every = list(names)
    if len(every) > most:
        first, last = every[: most - 1], f"{len(every) - most + 1} more"
    return f"{', '.join(first)} and {last}" if first else last
