"""Kaplan-Meier curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import pts_to_poststep
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from survalid.reports.figures.canvas import (
    BLUE,
    GREEN,
    LINE,
    RED,
    canvas,
    key,
    key_height,
    name,
    percent_axis,
    widest,
)
from survalid.survival.kaplan_meier import Curve

# The lowest group is always blue and solid, and the highest red and dashed.
_LOW, _MIDDLE, _HIGH = (BLUE, "-"), (GREEN, "-."), (RED, "--")
_LOOKS = {1: [_LOW], 2: [_LOW, _HIGH], 3: [_LOW, _MIDDLE, _HIGH]}
_MARK = 0.012
"""Half the height of a censoring mark, on the scale of survival."""


def kaplan_meier(
    curves: Sequence[Curve],
    unit: str | None,
    remark: str,
    heading: str = "",
    ranges: Sequence[str] = (),
) -> Figure:
    """One to three groups, lowest first, with 95% bands, censoring marks and numbers at risk.

    `ranges` says in the legend which values each group holds.
    """
    labels = [name(curve.label, 1.6) for curve in curves]
    legend = [f"{a} ({b})" for a, b in zip(labels, ranges, strict=True)] if ranges else labels
    titles = [line for line in ((name(heading, 4.4), "bold"), (remark, "normal")) if line[0]]
    ticks, height = curves[0].ticks, 2.8
    first = widest(f"{curve.at_risk[0]:,}" for curve in curves)
    left = max(0.75, widest(labels) + first / 2 + 0.25)
    figure, axes = canvas(
        height,
        left=left,
        bottom=0.85 + LINE * len(curves),
        top=key_height(legend) + 0.21 * len(titles),
        width=left + 5.05,
    )
    handles = []
    for row, (curve, (colour, dash)) in enumerate(zip(curves, _LOOKS[len(curves)], strict=True)):
        handles.append(_draw_curve(axes, curve, colour, dash))
        y = -(0.9 + LINE * row) / height
        place = axes.get_xaxis_transform()
        for tick, number in zip(ticks, curve.at_risk, strict=True):
            axes.text(tick, y, f"{number:,}", transform=place, ha="center")
        figure.text(0.012, _level(figure, len(curves) - 1 - row), labels[row], color=colour)
    figure.text(0.012, _level(figure, len(curves)), "Number at risk", weight="bold")
    axes.set_xlim(0, 1.02 * max(curve.time[-1] for curve in curves) or 1)
    axes.set_ylim(0, 1.02)
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    percent_axis(axes.yaxis)
    axes.set_xlabel(f"Time ({unit}s)" if unit else "Time")
    axes.set_ylabel("Event-free")
    key(axes, handles, legend)
    for row, (text, weight) in enumerate(reversed(titles)):
        y = 1 + (key_height(legend) - 0.04 + 0.21 * row) / height
        axes.text(0, y, text, transform=axes.transAxes, weight=weight)
    return figure


def _draw_curve(axes: Axes, curve: Curve, colour: str, dash: str) -> Line2D:
    """The band, the line and the censoring marks: one path each, which keeps files small."""
    time, survival = np.array(curve.time), np.array(curve.survival)
    corners = np.append(True, np.diff(survival) != 0)
    corners[-1] = True
    x, y, low, high = pts_to_poststep(
        time[corners],
        survival[corners],
        np.array(curve.low)[corners],
        np.array(curve.high)[corners],
    )
    outline = np.column_stack([np.append(x, x[::-1]), np.append(low, high[::-1])])
    axes.add_artist(Polygon(outline, color=colour, alpha=0.15, linewidth=0))
    (line,) = axes.plot(x, y, color=colour, linestyle=dash)
    # A mark is a bottom, a top, and a gap before the next.
    marked = np.array(curve.censored)
    ends = survival[marked, None] + [-_MARK, _MARK, np.nan]
    axes.plot(time[marked].repeat(3), ends.ravel(), color=colour, linewidth=0.7)
    return line


def _level(figure: Figure, lines_up: int) -> float:
    """The baseline of a row of the table of numbers at risk, as a share of the figure's height."""
    return float((LINE - 0.05 + LINE * lines_up) / figure.get_figheight())
