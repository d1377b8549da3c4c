"""What all figures share: colours, marks, axes and the way into the page."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lm_eval_tasks.reports.tables import Table
from lm_eval_tasks.scorers.statistics import Estimate

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
HALF, FULL = 5.6, 11.4  # inches
Styles = Mapping[str, Mapping[str, Any]]
_LOOK: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lm-eval-logic",
    "text.parse_math": False,  # a label is a user's text
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.markersize": 5,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
}


class Picture(NamedTuple):
    title: str
    caption: str
    source: str
    """A data URL. As an image, an SVG can neither run a script nor fetch anything."""
    wide: bool
    table: Table | None = None


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_LOOK)
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently"
        )  # the browser draws the text
        yield


def styles_for(labels: Sequence[str]) -> Styles:
    """A colour and a mark for each run, the same in every figure."""
    colours: Sequence[str] = COLOURS
    if len(labels) > len(COLOURS):
        scale = matplotlib.colormaps["viridis"]
        colours = [to_hex(scale(0.9 * at / len(labels))) for at in range(len(labels))]
    looks = zip(labels, colours, cycle("osD^vPX"), strict=False)
    return {label: {"color": colour, "marker": marker} for label, colour, marker in looks}


def panels(
    count: int = 1, *, width: float = HALF, height: float = 3.4, across: int = 4, **options: Any
) -> tuple[Figure, list[Axes]]:
    columns = min(count, across)
    rows = -(-count // columns)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def percent_axis(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=f"{y_label} (%)", ylim=(-3, 103))
    axes.grid(axis="y")


def curve(
    axes: Axes, points: Mapping[Any, Estimate | None], style: Mapping[str, Any], **options: Any
) -> None:
    """Percentages, in a band that shows their 95% intervals."""
    known = {x: estimate for x, estimate in points.items() if estimate}
    values, lows, highs = ([100 * (e[at] or 0) for e in known.values()] for at in range(3))
    axes.plot(list(known), values, **style, **options)
    if len(known) > 1:
        axes.fill_between(list(known), lows, highs, color=style["color"], alpha=0.09, linewidth=0)
    else:
        axes.vlines(list(known), lows, highs, color=style["color"], alpha=0.5)


def legend(figure: Figure, styles: Styles) -> None:
    labels = list(map(short, styles))
    handles = [Line2D([], [], **style) for style in styles.values()]
    columns = max(1, int(figure.get_figwidth() * 13 // (max(map(len, labels)) + 8)))
    figure.set_figheight(figure.get_figheight() + 0.2 * (-(-len(labels) // columns) - 1))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def short(label: str, length: int = 36) -> str:
    return label if len(label) <= length else f"{label[: length // 3]}…{label[-length // 2 :]}"


def picture(figure: Figure, title: str, caption: str, table: Table | None = None) -> Picture:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return Picture(title, caption, source, figure.get_figwidth() > HALF, table)
