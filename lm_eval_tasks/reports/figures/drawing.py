"""What all figures share: colours, marks, axes and the way into the page."""

import base64
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lm_eval_tasks.reports.tables import Table
from lm_eval_tasks.stats.intervals import Estimate

# Okabe and Ito's colours, which people with any common colour blindness can tell apart, with a
# wine red in place of their yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255")
MUTED: Mapping[str, Any] = {"color": "#b9c0c8", "marker": ".", "linewidth": 0.8, "zorder": 1}
COLOURED_AMONG_MANY = 5
MAX_BANDS = 3
FEWEST_TICKS = 3
"""On an axis. A curve of fewer points is not drawn, unless it is one of training steps."""
WIDTH, HEIGHT = 4.8, 3.2  # inches: one panel of this width can still be read on a phone
Styles = Mapping[str, Mapping[str, Any]]
Points = Mapping[Any, Estimate | None]
_LOOK: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lm-eval-logic",
    "text.parse_math": False,  # a label is a user's text
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "grid.color": "#e6e6e6",
    "lines.markersize": 5,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
}


class Picture(NamedTuple):
    title: str
    caption: str
    source: str
    """A data URL. As an image, an SVG can neither run a script nor fetch anything."""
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
    """A colour and a mark for each, the same in every figure. Of many, only the first get one."""
    colours = COLOURS if len(labels) <= len(COLOURS) else COLOURS[:COLOURED_AMONG_MANY]
    looks = zip(labels, colours, cycle("osD^vPXh"), strict=False)
    coloured = {label: {"color": colour, "marker": marker} for label, colour, marker in looks}
    return {label: coloured.get(label, MUTED) for label in labels}


def panel(x_label: str, y_label: str, *, height: float = HEIGHT) -> Axes:
    axes = Figure(figsize=(WIDTH, height), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y" if y_label else "x")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=FEWEST_TICKS))
    return axes


def step_panel(y_label: str) -> Axes:
    axes = panel("Training step", y_label)
    whole_ticks(axes)
    return axes


def rows(x_label: str, labels: Sequence[str], room: float = 1.0) -> Axes:
    """A panel with a row for each label, from the top."""
    axes = panel(x_label, "", height=0.8 + 0.22 * room * max(len(labels), 2))
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return axes


def whole_ticks(axes: Axes) -> None:
    ticks = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=FEWEST_TICKS)
    axes.xaxis.set_major_locator(ticks)


def axis_label(metric: str, percent: bool) -> str:
    return f"{metric} (%)" if percent else metric


def scaled(estimate: Estimate, percent: bool) -> list[float]:
    """Its value and the ends of its interval, which are the value where there is none."""
    return [(100 if percent else 1) * (estimate.value if x is None else x) for x in estimate]


def curves(
    axes: Axes, lines: Mapping[str, Points], styles: Styles, *, percent: bool = True
) -> None:
    """A line for each, with a legend. A few lines get bands that show their 95% intervals."""
    for label, points in lines.items():
        known = {x: scaled(estimate, percent) for x, estimate in points.items() if estimate}
        values, lows, highs = ([point[at] for point in known.values()] for at in range(3))
        axes.plot(list(known), values, **styles[label])
        if len(lines) <= MAX_BANDS:
            colour = styles[label]["color"]
            if len(known) > 1:
                axes.fill_between(list(known), lows, highs, color=colour, alpha=0.09, linewidth=0)
            else:
                axes.vlines(list(known), lows, highs, color=colour, alpha=0.5)
    legend(axes, lines, styles)


def bands_note(lines: int) -> str:
    return "Bands are 95% intervals." if lines <= MAX_BANDS else ""


def legend(axes: Axes, labels: Iterable[str], styles: Styles) -> None:
    shown = set(labels)
    keys = [(label, style) for label, style in styles.items() if label in shown]
    named = [(label, style) for label, style in keys if style != MUTED]
    if others := len(keys) - len(named):
        named.append((f"{others} more", MUTED))
    if len(styles) > 1:
        key(axes, [(label, Line2D([], [], **style)) for label, style in named])


def key(axes: Axes, entries: Sequence[tuple[str, Any]]) -> None:
    """Above the axes, which keep their height."""
    figure: Any = axes.figure
    labels = shortened([label for label, _ in entries], 48)
    columns = max(1, int(WIDTH * 12.5 // (max(map(len, labels)) + 5)))
    figure.set_figheight(figure.get_figheight() + 0.21 * -(-len(labels) // columns))
    handles = [handle for _, handle in entries]
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def shortened(labels: Sequence[str], length: int = 24) -> list[str]:
    """Without their middles, as far as that leaves them different."""
    short = [
        label if len(label) <= length else f"{label[: length // 3]}…{label[-length * 2 // 3 :]}"
        for label in labels
    ]
    return short if len(set(short)) == len(set(labels)) else shortened(labels, length + 6)


def percent_range(lowest: float = 0.0) -> tuple[float, float]:
    """A difference of shares, such as a fallacy's, can be negative."""
    return min(0.0, lowest) - 3, 103


def picture(axes: Axes, title: str, caption: str, table: Table | None = None) -> Picture:
    svg, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    # `savefig` would draw everything twice, the first time only to lay it out.
    canvas: Any = FigureCanvasSVG(figure)
    canvas.print_svg(svg, metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return Picture(title, caption.strip(), source, table)
