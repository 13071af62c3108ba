"""A whole scan at a glance."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from survalid.analyses.cutpoint.result import MarkerRow, PooledRow
from survalid.arrays import Floats
from survalid.reports.figures.canvas import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    canvas,
    guide,
    key,
    key_height,
    name,
    ratio_ticks,
)
from survalid.reports.words import ALPHA

Rows = Sequence[MarkerRow] | Sequence[PooledRow]

_NAMED = 4
"""Markers named on each side."""


def volcano(rows: Rows) -> Figure:
    """Each marker's corrected hazard ratio against its corrected p-value."""
    ratios = [(r.hr.adjusted if isinstance(r, MarkerRow) else r.hr).estimate for r in rows]
    x = np.log(np.clip(ratios, 1e-3, 1e3))
    y = -np.log10([row.p for row in rows])
    found = np.array([row.q <= ALPHA for row in rows])
    # Room at the sides for names.
    reach = (1.9 if found.any() else 1.15) * max(float(np.abs(x).max()), 0.2)
    top = 1.07 * max(float(y.max()), 2)
    groups = [
        (found & (x < 0), BLUE, "v", f"q ≤ {ALPHA}, HR < 1"),
        (found & (x >= 0), RED, "^", f"q ≤ {ALPHA}, HR > 1"),
        (~found, PALE, "o", f"q > {ALPHA}"),
    ]
    labels = [f"{label} ({int(chosen.sum()):,})" for chosen, *_, label in groups]
    figure, axes = canvas(3.2, top=key_height(labels))
    axes.set_xscale("log")
    axes.set(xlim=np.exp([-reach, reach]), ylim=(0, top))
    handles = []
    for chosen, colour, mark, _ in groups:
        across, up = _distinct(x[chosen], y[chosen], reach / 200, top / 250)
        layer = 2 if colour == PALE else 3
        handles += axes.plot(np.exp(across), up, mark, color=colour, ms=4, mew=0, zorder=layer)
    order = np.argsort([-abs(row.z) for row in rows], kind="stable")
    for side in (-1, 1):
        best = order[found[order] & (side * x[order] > 0)][:_NAMED]
        _name(axes, [(rows[i].marker, x[i], y[i]) for i in best], side * reach * 0.57, top)
    guide(axes, x=1)
    ratio_ticks(axes.xaxis, math.exp(-reach), math.exp(reach), most=9)
    axes.set(xlabel="Adjusted hazard ratio, high against low", ylabel="−log10 of the corrected p")
    key(axes, handles, labels)
    return figure


def _distinct(x: Floats, y: Floats, dx: float, dy: float) -> tuple[Floats, Floats]:
    """One point from each spot on the page: the rest would be hidden, and would swell the file."""
    _, kept = np.unique(np.round(x / dx) * 1e4 + np.round(y / dy), return_index=True)
    return x[kept], y[kept]


def _name(axes: Axes, points: list[tuple[str, float, float]], column: float, top: float) -> None:
    """Names in a column beside the points, each below the last."""
    level = 1.03 * top
    for text, x, y in sorted(points, key=lambda point: -point[2]):
        level = min(y, level - 0.055 * top)
        axes.plot(np.exp([x, 0.98 * column]), [y, level], color=GREY, linewidth=0.5, zorder=1)
        side = "left" if column > 0 else "right"
        axes.text(math.exp(column), level, name(text, 1.2), ha=side, va="center", size=8.5)


def p_histogram(rows: Rows) -> Figure:
    """The corrected p-values, which are flat when no marker is prognostic."""
    figure, axes = canvas(2.3, top=0.4)
    counts, edges = np.histogram([row.p for row in rows], bins=20, range=(0, 1))
    bars = axes.stairs(counts, edges, fill=True, color=BLUE, alpha=0.6)
    line = axes.axhline(len(rows) / 20, color=INK, linewidth=1, linestyle="--")
    axes.set(xlim=(0, 1), xlabel="Corrected p-value", ylabel="Markers")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    key(axes, [bars, line], ["Observed", "Expected by chance"])
    return figure
