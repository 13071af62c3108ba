"""Kaplan-Meier curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from survalid.reports.figures.canvas import (
    BLUE,
    GREEN,
    LINE,
    RED,
    canvas,
    key,
    name,
    percent_axis,
    widest,
)
from survalid.survival.kaplan_meier import Curve

# The lowest group is always blue and solid, and the highest red and dashed.
_LOOKS = {1: [(BLUE, "-")], 2: [(BLUE, "-"), (RED, "--")]}
_LOOKS[3] = [(BLUE, "-"), (GREEN, "-."), (RED, "--")]


def kaplan_meier(
    curves: Sequence[Curve], unit: str | None, heading: str = "", remarks: Sequence[str] = ()
) -> Figure:
    """One to three groups, lowest first, with 95% bands, censoring marks and numbers at risk."""
    labels = [name(curve.label, 24) for curve in curves]
    ticks, height = curves[0].ticks, 2.8
    first = widest(f"{curve.at_risk[0]:,}" for curve in curves)
    left = max(0.75, widest(labels) + first / 2 + 0.25)
    figure, axes = canvas(
        height,
        left=left,
        bottom=0.85 + LINE * len(curves),
        top=0.4 + 0.22 * bool(heading),
        width=max(5.8, left + 4.6),
    )
    handles = []
    for row, (curve, (colour, dash)) in enumerate(zip(curves, _LOOKS[len(curves)], strict=True)):
        time, survival = np.array(curve.time), np.array(curve.survival)
        axes.fill_between(time, curve.low, curve.high, step="post", color=colour, alpha=0.15, lw=0)
        handles += axes.step(time, survival, where="post", color=colour, linestyle=dash)
        marked = np.array(curve.censored)
        axes.plot(time[marked], survival[marked], "|", color=colour, markeredgewidth=0.7)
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
    key(axes, handles, labels, room=5.4)
    if heading:
        axes.text(0, 1 + 0.36 / height, name(heading, 50), transform=axes.transAxes, weight="bold")
    if remarks:
        # The corner that the curves leave free: below them, unless they fall early.
        halfway = axes.get_xlim()[1] * 0.55
        lowest = min(np.interp(halfway, curve.time, curve.low) for curve in curves)
        corner = (0.02, 0.03, "left", "bottom") if lowest > 0.17 else (0.99, 0.99, "right", "top")
        x, y, across, up = corner
        axes.text(x, y, "\n".join(remarks), transform=axes.transAxes, ha=across, va=up, size=9)
    return figure


def _level(figure: Figure, lines_up: int) -> float:
    """The baseline of a row of the table of numbers at risk, as a share of the figure's height."""
    return float((LINE - 0.05 + LINE * lines_up) / figure.get_figheight())
