"""The tables of a cut-point job."""

from collections.abc import Sequence
from typing import Any

from survalid.analyses.cutpoint.result import HazardRatios, MarkerRow, PooledRow, Skipped
from survalid.reports.parts import Column, field, table
from survalid.reports.view import Table
from survalid.reports.words import cut_value, figures, p_value, percent, ratio, whole
from survalid.schema import Interval

_ESTIMATES = {
    "adjusted": ("Adjusted", "Corrected for the search: report this one"),
    "shrunk": ("Shrunk", "What to expect in new patients"),
    "test_based": ("Test-based", "As published; too small for a strong marker"),
    "naive": ("Naive (biased)", "Ignores the search, so it is inflated"),
    "median": ("At the median", "A cut that needs no search"),
}


def estimates(hr: HazardRatios, *, fixed: bool, groups: int) -> list[tuple[str, Interval, str]]:
    """Each hazard ratio that applies as (name, value, how to read it), the one to report first."""
    names = dict(_ESTIMATES)
    if groups == 3:
        names["median"] = ("At the tertiles", "Cuts that need no search")
    if fixed:
        names["adjusted"] = ("At the fixed cut", "No search, so no correction: report this one")
        del names["test_based"], names["naive"]
    found = [(name, getattr(hr, field), use) for field, (name, use) in names.items()]
    return [line for line in found if line[1] is not None]


def estimates_table(row: MarkerRow, *, fixed: bool) -> Table:
    """One marker's hazard ratios side by side."""
    groups = 2 if row.hr_middle is None else 3
    middle = estimates(row.hr_middle, fixed=fixed, groups=3) if row.hr_middle else []
    middles = {name: value for name, value, _ in middle}
    columns: list[Column[tuple[str, Interval, str]]] = [
        Column("Estimate", lambda line: line[0]),
        Column("HR, high against low", lambda line: line[1], ratio, interval=True),
        Column("HR, middle against low", lambda line: middles.get(line[0]), ratio, interval=True),
        Column("How to read it", lambda line: line[2]),
    ]
    caption = "A ratio above 1 means that patients with high values do worse."
    lines = estimates(row.hr, fixed=fixed, groups=groups)
    return table("estimates", "Hazard ratios", caption, lines, columns, highlight=0)


def _ratio(label: str, path: str, *, shown: bool = False) -> Column[Any]:
    return field(label, path, ratio, interval=True, shown=shown)


def markers_table(rows: Sequence[MarkerRow], *, fixed: bool) -> Table:
    """A row for each marker in each cohort. The exports add every other field."""
    # One row of a larger job still needs its q.
    several = any(row.marker != rows[0].marker or row.q != row.p for row in rows)
    columns = [
        field("Marker", "marker"),
        field("Cohort", "cohort"),
        field("Patients", "patients", whole, shown=False),
        field("Events", "events", whole, shown=not several),
        field("Cut", "cut", cut_value),
        field("Upper cut", "upper_cut", cut_value),
        field("Low", "n_low", whole),
        field("Middle", "n_middle", whole),
        field("High", "n_high", whole),
        _ratio("HR" if fixed else "Adjusted HR", "hr.adjusted", shown=True),
        _ratio("Shrunk HR", "hr.shrunk", shown=True),
        field("p", "p", p_value),
        field("p is an upper bound", "p_is_bound", shown=False),
        field("q", "q", p_value, shown=several),
        field("Family-wise p", "p_family", p_value),
        field("z", "z", shown=False),
        field("Chi-square", "chi_square", shown=False),
        field("Firth", "firth", shown=False),
        _ratio("HR at the median" if rows[0].hr_middle is None else "HR at tertiles", "hr.median"),
    ]
    if not fixed:
        columns += [
            _ratio("Test-based HR", "hr.test_based"),
            _ratio("Naive HR (biased)", "hr.naive"),
            field("Naive p (biased)", "p_naive", shown=False),
            field("Permutations", "permutations", shown=False),
        ]
    if rows[0].hr_middle is not None:
        columns.append(_ratio("HR, middle against low", "hr_middle.adjusted"))
    caption = "Low is at or below the cut, and hazard ratios are high against low."
    caption += " q is the false discovery rate." * several
    return table("markers", "Cuts and hazard ratios", caption, rows, columns)


def pooled_table(rows: Sequence[PooledRow]) -> Table:
    """A row for each marker over all of its cohorts."""
    columns = [
        field("Marker", "marker"),
        field("Cohorts", "cohorts", whole),
        field("Patients", "patients", whole, shown=False),
        field("Events", "events", whole),
        field("Share low", "quantile", percent),
        field("Share below high", "upper_quantile", percent),
        _ratio("Pooled HR", "hr", shown=True),
        _ratio("Pooled HR, middle against low", "hr_middle"),
        field("p", "p", p_value),
        field("p is an upper bound", "p_is_bound", shown=False),
        field("q", "q", p_value, shown=len(rows) > 1),
        field("I²", "i2", percent),
        field("Tau²", "tau2", figures, shown=False),
        field("Heterogeneity p", "p_heterogeneity", p_value, shown=False),
        field("Firth", "firth", shown=False),
        _ratio("Random effects, adjusted", "random_effects.adjusted"),
        _ratio("Random effects, test-based", "random_effects.test_based"),
        _ratio("Random effects, naive (biased)", "random_effects.naive"),
        _ratio("Random effects, median", "random_effects.median"),
    ]
    caption = "I² is the share of the cohorts' disagreement that is beyond chance."
    return table("pooled", "Pooled over cohorts", caption, rows, columns)


def skipped_table(rows: Sequence[Skipped]) -> Table:
    """The markers that could not be cut."""
    columns = [field("Marker", "marker"), field("Cohort", "cohort"), field("Reason", "reason")]
    return table("skipped", "Markers skipped", "They could not be cut.", rows, columns)
