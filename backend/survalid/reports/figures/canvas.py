"""The house style, and the page on which a figure is drawn.

Margins are set in inches from the text that they must hold, since matplotlib's layout engines
draw every figure twice.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator

from survalid.reports.words import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart. Dashes serve grey print.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, PALE = "#1c2530", "#68727d", "#c9cfd6"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK)
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v")

WIDTH = 5.8
LINE = 0.19
"""The height of a line of text, in inches."""

STYLE: dict[Any, Any] = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    # A dollar sign in a gene's name is a dollar sign.
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": INK,
    "ytick.color": INK,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "survalid",
    # Journals refuse Type 3 fonts, the default.
    "pdf.fonttype": 42,
}


def canvas(
    height: float = 3.0,
    *,
    width: float = WIDTH,
    left: float = 0.7,
    right: float = 0.25,
    bottom: float = 0.55,
    top: float = 0.15,
) -> tuple[Figure, Axes]:
    """A figure `width` across whose axes are `height` high. All lengths are in inches."""
    inner, whole = width - left - right, bottom + height + top
    figure = Figure(figsize=(width, whole))
    axes = figure.add_axes((left / width, bottom / whole, inner / width, height / whole))
    # Fixed places spare matplotlib from measuring every tick label to position these.
    axes.xaxis.set_label_coords(0.5, -0.3 / height)
    axes.yaxis.set_label_coords(-0.47 / inner, 0.5)
    return figure, axes


def name(text: str, room: float) -> str:
    """A user's text as a label within `room` inches. A long one loses its middle."""
    whole = label = printable(text if len(text) < 400 else text[:200] + text[-200:])
    kept = len(whole)
    # No letter is wider than a line is high, which spares measuring a short name.
    while len(label) * LINE > room and widest([label]) > room:
        kept = kept * 4 // 5
        label = f"{whole[: kept // 2]}…{whole[len(whole) - kept // 2 :]}"
    return label


def widest(texts: Iterable[str], *, bold: bool = False) -> float:
    """The room that the longest of these lines needs, in inches."""
    font = FontProperties(weight="bold" if bold else "normal")
    widths = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts)
    # A browser may show the SVG in a slightly wider font.
    return 1.04 * max(widths, default=0.0) / 72


def _key_columns(labels: Sequence[str]) -> int:
    """How many of a legend's entries fit side by side."""
    return max(1, min(len(labels), int((WIDTH - 0.65) / (widest(labels) + 0.5))))


def key_height(labels: Sequence[str]) -> float:
    """The top margin that `key` needs."""
    return 0.2 + 0.2 * math.ceil(len(labels) / _key_columns(labels))


def key(axes: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """A legend above the axes, where it hides no data."""
    axes.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=_key_columns(labels),
        borderaxespad=0.4,
        borderpad=0,
        columnspacing=1.1,
        handletextpad=0.5,
        labelspacing=0.4,
    )


def guide(axes: Axes, *, x: float | None = None, y: float | None = None) -> None:
    """A quiet reference line."""
    style: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 1}
    if x is not None:
        axes.axvline(x, **style)
    if y is not None:
        axes.axhline(y, **style)


def percent_axis(axis: Axis) -> None:
    """Ticks from 0% to 100%."""
    axis.set_ticks([i / 5 for i in range(6)], [f"{20 * i}%" for i in range(6)])


def ratio_ticks(axis: Axis, low: float, high: float, most: int = 7) -> None:
    """Round ticks for a logarithmic axis of hazard ratios, written as plain numbers."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    finest = (1, 1.2, 1.5, 2, 7, 8, 9) if high < 2.5 * low else (1, 1.5, 2, 3, 5, 7)
    for steps in (finest, (1, 2, 5), (1, 3), (1,)):
        ticks = [s * 10.0**d for d in decades for s in steps if low <= s * 10.0**d <= high]
        if len(ticks) <= most:
            break
    else:
        every = math.ceil(len(ticks) / most)
        ticks = [tick for tick in ticks if round(math.log10(tick)) % every == 0]
    axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    axis.set_minor_locator(NullLocator())
