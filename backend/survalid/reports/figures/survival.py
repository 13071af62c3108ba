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
    key_height,
    name,
    percent_axis,
    widest,
)
from survalid.survival.kaplan_meier import Curve

# The lowest group is always blue and solid, and the highest red and dashed.
_LOOKS = {1: [(BLUE, "-")], 2: [(BLUE, "-"), (RED, "--")]}
_LOOKS[3] = [(BLUE, "-"), (GREEN, "-."), (RED, "--")]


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
    key(axes, handles, legend)
    for row, (text, weight) in enumerate(reversed(titles)):
        y = 1 + (key_height(legend) - 0.04 + 0.21 * row) / height
        axes.text(0, y, text, transform=axes.transAxes, weight=weight)
    return figure


def _level(figure: Figure, lines_up: int) -> float:
    """The baseline of a row of the table of numbers at risk, as a share of the figure's height."""
    return float((LINE - 0.05 + LINE * lines_up) / figure.get_figheight())
