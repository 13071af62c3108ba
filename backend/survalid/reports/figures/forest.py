"""Hazard ratios with their intervals, one to a row."""

import math
from collections.abc import Sequence
from typing import Literal

from matplotlib.figure import Figure

from survalid.reports.figures.canvas import (
    BLUE,
    GREY,
    INK,
    canvas,
    guide,
    name,
    ratio_ticks,
    widest,
)
from survalid.reports.words import ratio, span
from survalid.schema import Interval

Look = Literal["main", "plain", "biased", "pooled", "main pooled"]
_FARTHEST = 1000.0


def forest(rows: Sequence[tuple[str, Interval, Look]], label: str, heading: str = "") -> Figure:
    """Pooled rows are diamonds, biased ones grey and hollow, and the one to quote is bold."""
    names = [name(text, 2.4) for text, _, _ in rows]
    numbers = [f"{ratio(hr.estimate)} ({span(hr)})" for _, hr, _ in rows]
    left, right = widest(names, bold=True) + 0.2, widest([*numbers, "HR (95% CI)"], bold=True) + 0.2
    width = max(5.8, left + right + 2.6)
    height = 0.28 * len(rows) + 0.1
    figure, axes = canvas(height, width=width, left=left, right=right, top=0.3)
    low = max(min(1, *(hr.low for _, hr, _ in rows)) / 1.2, 1 / _FARTHEST)
    high = min(max(1, *(hr.high for _, hr, _ in rows)) * 1.2, _FARTHEST)
    # Rows are placed in data units, and their text across the whole figure.
    room = width - left - right
    start, end, place = (0.08 - left) / room, 1 + (right - 0.08) / room, axes.get_yaxis_transform()
    for y, (_, hr, look) in enumerate(rows):
        colour = BLUE if "main" in look else GREY if look == "biased" else INK
        a, middle, b = (min(max(x, low), high) for x in (hr.low, hr.estimate, hr.high))
        if "pooled" in look:
            axes.fill([a, middle, b, middle], [y, y - 0.28, y, y + 0.28], color=colour, lw=0)
        else:
            axes.plot([a, b], [y, y], color=colour, linewidth=1.2)
            face = "white" if look == "biased" else colour
            axes.plot(middle, y, "s", color=colour, markerfacecolor=face, markersize=6)
        for edge, beyond, arrow in ((low, hr.low < low, "<"), (high, hr.high > high, ">")):
            if beyond:
                axes.plot(edge, y, arrow, color=colour, clip_on=False)
        weight = "bold" if "main" in look else "normal"
        for x, text, side in ((start, names[y], "left"), (end, numbers[y], "right")):
            axes.text(
                x, y, text, transform=place, ha=side, va="center", color=colour, weight=weight
            )
    top = 1 + 0.06 / height
    axes.text(start, top, name(heading, 3.4), transform=axes.transAxes, weight="bold")
    axes.text(end, top, "HR (95% CI)", transform=axes.transAxes, ha="right", weight="bold")
    guide(axes, x=1)
    axes.set_xscale("log")
    axes.set(xlim=(low, high), ylim=(len(rows) - 0.35, -0.65), yticks=[], xlabel=label)
    ratio_ticks(axes.xaxis, low, high, most=math.floor(room / 0.42))
    axes.spines["left"].set_visible(False)
    return figure
