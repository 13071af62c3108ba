"""What a reader must know before quoting a cut-point result."""

from itertools import compress

from survalid.analyses.cutpoint.gather import Gathered
from survalid.analyses.cutpoint.result import MarkerRow, PooledRow
from survalid.cutpoints.search import Search

_FEW_EVENTS = 20
_EVENTS_PER_TERM = 5


def job_warnings(cohorts: list[Gathered], pooled: list[PooledRow]) -> list[str]:
    """Cautions about the job as a whole."""
    warnings = []
    for each in cohorts:
        part, found = each.part, each.found
        where = "" if part.name is None else f"{part.name}: "
        events = int(part.design.outcome.event.sum())
        terms = part.design.terms
        if events < _FEW_EVENTS:
            warnings.append(f"{where}With only {events} events, a cut and its ratio are imprecise.")
        if events < _EVENTS_PER_TERM * terms:
            warnings.append(
                f"{where}{events} events are few for covariates that take {terms} terms. "
                "Consider adjusting for fewer."
            )
        for chosen, text in (
            (
                found.patients < part.design.n,
                "Patients with no value are left out for that marker only",
            ),
            (
                found.firth,
                "The ordinary Cox fit has no finite estimate, so Firth's penalty is used",
            ),
        ):
            if names := list(compress(each.markers, chosen)):
                warnings.append(f"{where}{text}: {_listed(names)}.")
    if differing := [row.marker for row in pooled if row.p_heterogeneity <= 0.05 / len(pooled)]:
        warnings.append(
            f"The cohorts disagree beyond chance, so read each one's own row: {_listed(differing)}."
        )
    return warnings


def marker_warnings(row: MarkerRow, search: Search, p_proportional: float | None) -> list[str]:
    """Cautions about one marker in one cohort."""
    warnings, hr = [], row.hr.adjusted
    if p_proportional is not None and p_proportional <= 0.05:
        warnings.append(
            f"The hazard ratio changes with time (p = {p_proportional:.2g}), so it is an average "
            "over follow-up. Look at the curves."
        )
    if row.upper_cut is None and (row.p <= 0.05) == (hr.low <= 1 <= hr.high):
        warnings.append(
            "The p-value and the interval disagree about significance. Go by the p-value: the "
            "interval rests on a normal approximation."
        )
    if not search.cohort.rules.fixed and min(row.n_low, row.n_high) == search.smallest:
        warnings.append(
            f"The best cut leaves the smallest group allowed ({search.smallest} patients), so it "
            "depends on that limit."
        )
    return warnings


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(names[:5]) + more
