"""Power against the number of patients, or against the size of the effects."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from survalid.analyses.marker_size.result import MarkerSizeResult
from survalid.analyses.sample_size.result import Detectable, SampleSizeResult, Scenario
from survalid.reports.figures.canvas import (
    BLUE,
    COLOURS,
    DASHES,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    RED,
    canvas,
    guide,
    key,
    key_height,
    name,
    percent_axis,
)
from survalid.reports.words import setting
from survalid.schema import Interval

_PALE_BLUE = "#a3cce3"
_TRIAL = 0.1
"""A size with less than this share of the studies at the most studied size was only a trial."""
_BAND: dict[str, Any] = {"color": ORANGE, "linewidth": 7, "alpha": 0.6, "zorder": 1.5}


def _frame(labels: Sequence[str], target: float | None, across: str) -> tuple[Figure, Axes]:
    figure, axes = canvas(3.0, top=key_height(labels))
    axes.set(ylim=(0, 1.02), xlabel=across, ylabel="Power")
    percent_axis(axes.yaxis)
    guide(axes, y=target)
    return figure, axes


def _simulated(
    axes: Axes, points: Sequence[tuple[float, Interval]], mark: str, colour: str = BLUE
) -> Artist:
    x, powers = [at for at, _ in points], [power for _, power in points]
    axes.vlines(x, [p.low for p in powers], [p.high for p in powers], color=colour, linewidth=1)
    return axes.plot(x, [p.estimate for p in powers], mark, color=colour, ms=4.5, zorder=3)[0]


def _answer(axes: Axes, x: float, target: float, text: str) -> None:
    axes.plot([x, x], [0, target], color=INK, linewidth=1)
    axes.plot(x, target, "D", color=INK, markerfacecolor="white", zorder=4)
    # The curve rises, so the room is to the right, unless the page ends there.
    low, high = axes.get_xlim()
    side = 1 if (x - low) / (high - low) < 0.72 else -1
    axes.annotate(
        text,
        (x, min(0.1, target / 2)),
        (5 * side, 0),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        weight="bold",
    )


def _patients_axis(axes: Axes, sizes: Sequence[int]) -> None:
    axes.set_xlim(0, 1.05 * max(sizes, default=100))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 2.5, 5, 10]))


def power_curve(result: SampleSizeResult | MarkerSizeResult) -> Figure:
    """The simulated sizes, the curve through them, and the size that reaches the target."""
    curve, target = result.curve, result.spec.target_power
    sizes = [point.n for point in curve]
    labels = ["Simulated, with 95% interval"] + ["Fitted curve"] * bool(result.fitted)
    if isinstance(result, MarkerSizeResult):
        labels[0] = "Cut searched for, simulated"
        labels.append("Cut fixed in advance")
    elif (spread := result.spec.pilot_uncertainty) and (
        result.pilot_range or any(point.pilot_range for point in result.curve)
    ):
        labels.append(f"With another pilot ({setting(spread.level)} range)")
    figure, axes = _frame(labels, target, "Patients")
    few = _TRIAL * max(point.studies for point in curve) if result.fitted else 0
    _simulated(axes, [(p.n, p.power) for p in curve if p.studies < few], "o", _PALE_BLUE)
    solid = [(p.n, p.power) for p in curve if p.studies >= few]
    handles = [_simulated(axes, solid, "o-" if result.spec.sizes else "o")]
    if result.fitted:
        handles += axes.plot(*zip(*result.fitted, strict=True), color=BLUE, linewidth=1.2)
    if isinstance(result, MarkerSizeResult):
        fixed = [point.fixed_cut_power for point in result.curve]
        handles += axes.plot(sizes, fixed, "s--", color=RED, markersize=3.5, linewidth=1.2)
        _patients_axis(axes, sizes)
    else:
        ends = result.pilot_range
        _patients_axis(axes, [*sizes, (ends and ends.high) or 1])
        handles += _pilot_range(axes, result)
    if result.n is not None and target is not None:
        _answer(axes, result.n, target, f"{result.n:,} patients")
    key(axes, handles, labels)
    return figure


def _pilot_range(axes: Axes, result: SampleSizeResult) -> list[Artist]:
    """In patients along the target after a search, and otherwise in power at each size."""
    ends, target = result.pilot_range, result.spec.target_power
    if ends and target is not None:
        edge = axes.get_xlim()[1]
        reach = [min(ends.low or edge, edge), ends.high or edge]
        if ends.high is None:
            axes.plot(edge, target, ">", color=ORANGE, markersize=10, clip_on=False)
        return [axes.hlines(target, reach[0], reach[1], **_BAND)]
    spans = [(p.n, p.pilot_range.low, p.pilot_range.high) for p in result.curve if p.pilot_range]
    if not spans:
        return []
    sizes, lows, highs = zip(*spans, strict=True)
    return [axes.vlines(sizes, lows, highs, **_BAND)]


def scenarios(plans: Sequence[Scenario], target: float | None) -> Figure:
    """A curve for each alternative; the main plan's is the thick one."""
    labels = [name(plan.label, 3.9) + (f": {plan.n:,}" if plan.n else "") for plan in plans]
    figure, axes = _frame(labels, target, "Patients")
    handles: list[Artist] = []
    for plan, colour, dash, mark in zip(
        plans, cycle(COLOURS), cycle(DASHES), cycle(MARKERS), strict=False
    ):
        points = plan.fitted or [(point.n, point.power.estimate) for point in plan.curve]
        handles += axes.plot(
            [n for n, _ in points],
            [power for _, power in points],
            color=colour,
            linestyle=dash,
            linewidth=2.4 if plan.planned else 1.4,
            marker="" if plan.fitted else mark,
        )
        if plan.n is not None and target is not None:
            axes.plot(plan.n, target, "o", color=colour, zorder=3)
    _patients_axis(axes, [point.n for plan in plans for point in plan.curve])
    key(axes, handles, labels)
    return figure


def detectable(found: Detectable) -> Figure:
    """Power at one size, as the planned effects are scaled up and down."""
    labels = [f"{found.n:,} patients, with 95% interval", "Planned effects"]
    figure, axes = _frame(labels, found.target_power, "Multiple of the planned log hazard ratios")
    points = sorted(found.curve, key=lambda point: point[0])
    handles = [
        _simulated(axes, points, "o-"),
        axes.axvline(1, color=GREY, linewidth=1, linestyle="--"),
    ]
    axes.set_xlim(0, 1.05 * max(1, points[-1][0]))
    if found.scale:
        _answer(axes, found.scale.estimate, found.target_power, f"× {found.scale.estimate:.2f}")
    key(axes, handles, labels)
    return figure
