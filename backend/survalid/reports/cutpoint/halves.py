"""The split-half experiment."""

from survalid.analyses.cutpoint.split_half import Overshoot, SplitHalfResult
from survalid.reports.parts import Column, field, table
from survalid.reports.view import View
from survalid.reports.words import count, cut_value, decimal, p_value, ratio, series, whole


def halves(result: SplitHalfResult) -> View:
    """How far each estimate from one half lies from what the other half gave."""
    found = [row for row in result.summary if row.markers == "significant"]
    gaps = [f"{decimal(row.median)} ({row.estimate.replace('_', '-')})" for row in found]
    start = (
        f"{count(len(result.markers), 'marker')} cut in {result.patients[0]:,} patients "
        f"{'was' if len(result.markers) == 1 else 'were'} refitted in "
        f"{result.patients[1]:,} others."
    )
    biases: list[Column[Overshoot]] = [
        field("Markers", "markers"),
        field("Estimate", "estimate"),
        field("Compared", "count", whole),
        field("Median difference", "median", decimal),
        Column("Lower quartile", lambda row: row.quartiles[0], decimal),
        Column("Upper quartile", lambda row: row.quartiles[1], decimal),
    ]
    markers = [
        field("Marker", "training.marker"),
        field("Cut", "training.cut", cut_value),
        field("q", "training.q", p_value),
        field("Naive HR (biased)", "training.hr.naive", ratio, interval=True),
        field("Adjusted HR", "training.hr.adjusted", ratio, interval=True),
        field("Shrunk HR", "training.hr.shrunk", ratio, interval=True, shown=False),
        field("HR in the second half", "test", ratio, interval=True),
    ]
    caption = "The first half's log hazard ratio against the second's, at the same cut; 0 is best."
    return View(
        title="What are the estimates worth in new patients?",
        verdict="neutral",
        headline=f"{start} Among those significant in the first half, the log hazard ratio "
        f"overshot by a median of {series(gaps)}."
        if found
        else f"{start} None was significant in the first half.",
        tables=[
            table("biases", "Each estimate's bias", caption, result.summary, biases),
            table("markers", "Each marker", "Cut in the first half.", result.markers, markers),
        ],
    )
