"""Chooses and assembles the view of a cut-point job."""

from survalid.analyses.cutpoint.result import CutpointResult, MarkerDetail, MarkerRow
from survalid.analyses.cutpoint.split_half import SplitHalfResult
from survalid.reports.cutpoint.halves import halves
from survalid.reports.cutpoint.many import many
from survalid.reports.cutpoint.marker import TITLE, marker, marker_figures, subject
from survalid.reports.cutpoint.methods import methods
from survalid.reports.cutpoint.pooled import cohort_forest, pooled
from survalid.reports.cutpoint.tables import markers_table, pooled_table, skipped_table
from survalid.reports.view import View


def view(result: CutpointResult | SplitHalfResult) -> View:
    """One marker gets its own answer, and several get a count of those that are prognostic."""
    if isinstance(result, SplitHalfResult):
        return halves(result)
    if not result.markers:
        reasons = [f" {row.marker}: {row.reason}." for row in result.skipped[:1]]
        made = View(
            title=TITLE, verdict="negative", headline="".join(["No marker could be cut.", *reasons])
        )
    elif len(result.markers) == len(result.details) == 1:
        made = marker(result, result.markers[0], result.details[0])
    else:
        alone = len({row.marker for row in result.markers}) == len(result.pooled) == 1
        made = pooled(result, result.pooled[0]) if alone else many(result)
        made.tables = [pooled_table(result.pooled)] if result.pooled else []
        made.tables.append(markers_table(result.markers, fixed=bool(result.spec.fixed_cuts)))
        for number, (row, detail) in enumerate(
            zip(result.markers, result.details, strict=False), 1
        ):
            own = marker_figures(result.spec, row, detail, f"-{number}")
            # Over many cohorts, each row's own view has the rest.
            made.figures += own if len(result.details) <= 5 else own[:1]
            made.warnings += [f"{subject(row)}: {warning}" for warning in detail.warnings]
    if result.skipped:
        made.tables.append(skipped_table(result.skipped))
    if result.markers:
        made.methods = methods(result, result.details)
    return made


def row_view(result: CutpointResult, row: MarkerRow, detail: MarkerDetail) -> View:
    """One row of a larger job, with the marker's other cohorts beside it."""
    made = marker(result, row, detail)
    made.figures += [cohort_forest(result, p) for p in result.pooled if p.marker == row.marker]
    made.methods = methods(result, [detail])
    return made
