"""One marker over several cohorts."""

from survalid.analyses.cutpoint.result import CutpointResult, PooledRow
from survalid.reports.cutpoint.marker import TITLE, beyond
from survalid.reports.parts import figure
from survalid.reports.study import patients_fact
from survalid.reports.view import Fact, Figure, View
from survalid.reports.words import (
    ALPHA,
    estimate,
    p_phrase,
    p_value,
    percent,
    ratio,
    sentences,
    span,
)


def pooled(result: CutpointResult, row: PooledRow) -> View:
    """The view of a job with one marker, without the cohorts' own figures and the tables."""
    spec, fixed, significant = result.spec, bool(result.spec.fixed_cuts), row.p <= ALPHA
    claim = f"{row.marker} is prognostic{beyond(spec)} across {row.cohorts} cohorts"
    headline = sentences(
        f"{claim if significant else f'There is no good evidence that {claim}'} "
        f"({p_phrase(row.p)}{'' if fixed else ' after allowing for the search'}).",
        f"The pooled hazard ratio, high against low, is {estimate(row.hr)}.",
        row.p_heterogeneity <= ALPHA and "The cohorts disagree by more than chance.",
    )
    facts = [
        Fact(
            label="Pooled hazard ratio",
            value=ratio(row.hr.estimate),
            note=f"95% CI {span(row.hr)}",
            role="main",
        ),
        Fact(label="Pooled p-value", value=p_value(row.p), note=f"{row.cohorts} cohorts"),
        Fact(label="Heterogeneity (I²)", value=percent(row.i2), note=p_phrase(row.p_heterogeneity)),
        patients_fact(row.patients, row.events, spec.dataset),
    ]
    notes = []
    if not row.hr_middle and significant == (row.hr.low <= 1 <= row.hr.high):
        notes.append("The p-value and the interval disagree about significance: go by the p-value.")
    if not fixed:
        naive = ratio(row.random_effects.naive.estimate)
        note = "pools each cohort's best cut, ignoring the search"
        facts.append(Fact(label="Naive ratio (biased)", value=naive, note=note, role="biased"))
        notes[:0] = [
            "The pooled ratio comes from one cut at the same rank in every cohort, with the lowest "
            f"{percent(row.quantile)} of patients in the low group. It is corrected for the search "
            "for that rank, and does not need the cohorts to share a scale.",
            "Pooling each cohort's adjusted ratio at its own cut, as published, gives "
            f"{estimate(row.random_effects.adjusted)}. Each cohort keeps a small bias that does "
            "not average out, so that interval can be too confident.",
        ]
    if row.hr_middle:
        notes.append(
            f"The middle group's pooled ratio against the low is {estimate(row.hr_middle)}."
        )
    return View(
        title=TITLE,
        verdict="positive" if significant else "negative",
        headline=headline,
        facts=facts,
        notes=notes,
        figures=[cohort_forest(result, row)],
    )


def cohort_forest(result: CutpointResult, row: PooledRow, suffix: str = "") -> Figure:
    """Each cohort's hazard ratio, and both ways of pooling them."""
    fixed = bool(result.spec.fixed_cuts)
    own = [each for each in result.markers if each.marker == row.marker]
    lines = [
        (f"{each.cohort} ({each.events:,}/{each.patients:,})", each.hr.adjusted, "plain")
        for each in sorted(own, key=lambda each: each.cohort or "")
    ]
    lines += [
        ("Random effects", row.random_effects.adjusted, "pooled"),
        ("Pooled" if fixed else "Pooled at one cut", row.hr, "main pooled"),
    ]
    return figure(
        f"forest{suffix}",
        f"{row.marker} in each cohort",
        sentences(
            "Hazard ratios with 95% intervals; in brackets are events and patients.",
            not fixed and "Each cohort's is at its own best cut, corrected for the search.",
            f"Report the last row. I² is {percent(row.i2)} ({p_phrase(row.p_heterogeneity)}).",
        ),
        "forest:forest",
        lines,
        "Hazard ratio, high against low",
        row.marker,
    )
