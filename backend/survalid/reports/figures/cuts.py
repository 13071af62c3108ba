"""One marker along its range: the statistic at every cut, and the hazard with no cut."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from survalid.analyses.cutpoint.result import Profile, Spline
from survalid.reports.figures.canvas import (
    BLUE,
    GREY,
    INK,
    RED,
    canvas,
    guide,
    key,
    key_height,
    name,
    ratio_ticks,
)
from survalid.schema import Interval


def cut_profile(
    profile: Profile, marker: str, cuts: Sequence[float], intervals: Sequence[Interval]
) -> Figure:
    """The statistic across the candidate cuts, against what the best of them must exceed."""
    labels = ["p = 0.05, allowing for the search", "p = 0.05, ignoring the search"]
    labels += ["Best cut" if len(cuts) == 1 else "Best cuts"]
    labels += ["95% bootstrap interval"] * bool(intervals)
    figure, axes = canvas(2.6, top=key_height(labels))
    axes.plot(profile.cuts, profile.chi_square, color=BLUE, marker="o" * (len(profile.cuts) < 30))
    handles: list[Artist] = [
        axes.axhline(profile.threshold, color=RED, linewidth=1.2, linestyle="--"),
        axes.axhline(profile.naive_threshold, color=GREY, linewidth=1, linestyle=":"),
    ]
    handles += [axes.axvline(cut, color=INK, linewidth=1) for cut in cuts][:1]
    handles += [axes.axvspan(i.low, i.high, color=GREY, alpha=0.15, lw=0) for i in intervals][:1]
    axes.set_ylim(0, 1.1 * max(profile.threshold, profile.naive_threshold, *profile.chi_square))
    axes.set(xlabel=f"Cut in {name(marker, 4)}", ylabel="Chi-square")
    key(axes, handles, labels)
    return figure


def spline(fit: Spline, marker: str, cuts: Sequence[float]) -> Figure:
    """The hazard ratio along the marker, which shows whether there is a step at all."""
    figure, axes = canvas(2.6, top=0.4)
    # A band can run to infinity at the edge of the data, and must not flatten the curve.
    low = max(min(fit.low), min(fit.hr) / 4, 1e-4) / 1.1
    high = min(max(fit.high), max(fit.hr) * 4, 1e4) * 1.1
    axes.set_yscale("log")
    axes.set_ylim(low, high)
    band = axes.fill_between(fit.values, fit.low, fit.high, color=BLUE, alpha=0.15, lw=0)
    (line,) = axes.plot(fit.values, fit.hr, color=BLUE)
    marks = [axes.axvline(cut, color=INK, linewidth=1) for cut in cuts]
    guide(axes, y=1)
    ratio_ticks(axes.yaxis, low, high)
    axes.set(xlabel=name(marker, 4.4), ylabel="Hazard ratio against the median")
    key(axes, [line, band, marks[0]], ["Spline", "95% band", "Cut" if len(cuts) == 1 else "Cuts"])
    return figure
