"""One marker in one cohort."""

from survalid.analyses.cutpoint.result import CutpointResult, MarkerDetail, MarkerRow
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.reports.cutpoint.tables import estimates, estimates_table, markers_table
from survalid.reports.parts import figure
from survalid.reports.study import patients_fact
from survalid.reports.view import Fact, Figure, View
from survalid.reports.words import (
    ALPHA,
    count,
    cut_value,
    estimate,
    figures,
    p_phrase,
    p_value,
    ratio,
    sentences,
    series,
    span,
)

TITLE = "Is this marker prognostic?"


def subject(row: MarkerRow) -> str:
    """The marker's name, with its cohort's."""
    return row.marker if row.cohort is None else f"{row.marker} in {row.cohort}"


def beyond(spec: CutpointSpec) -> str:
    """What "prognostic" is qualified by."""
    return f" beyond {series(spec.covariates)}" if spec.covariates else ""


def marker(result: CutpointResult, row: MarkerRow, detail: MarkerDetail) -> View:
    """The view of one row. If other markers were tried too, its q decides and not its p."""
    spec, fixed, hr = result.spec, bool(result.spec.fixed_cuts), row.hr.adjusted
    tried = sum(other.cohort == row.cohort for other in result.markers)
    significant = row.q <= ALPHA
    evidence = p_phrase(row.p) + (f", {p_phrase(row.q, name='q')}" if tried > 1 else "")
    if not fixed:
        evidence += " after allowing for the search"
    upper = row.cut if row.upper_cut is None else row.upper_cut
    others = "the rest" if row.upper_cut is None else f"those at or below {cut_value(row.cut)}"
    where = " at the fixed cut" if fixed else ""
    if significant:
        headline = (
            f"{subject(row)} is prognostic{beyond(spec)}{where} ({evidence}). Patients above "
            f"{cut_value(upper)} have {ratio(hr.estimate)} times the hazard of {others} "
            f"(95% CI {span(hr)})."
        )
    else:
        headline = (
            f"There is no good evidence that {subject(row)} is prognostic{beyond(spec)}{where} "
            f"({evidence}). The {'' if fixed else 'adjusted '}hazard ratio for patients above "
            f"{cut_value(upper)} against {others} is {estimate(hr)}."
        )
    return View(
        title=TITLE,
        verdict="positive" if significant else "negative",
        headline=headline,
        facts=_facts(spec, row),
        notes=_notes(result, row, detail, tried),
        warnings=detail.warnings,
        figures=[*marker_figures(spec, row, detail), *([] if fixed else [_estimates_figure(row)])],
        tables=[estimates_table(row, fixed=fixed), markers_table([row], fixed=fixed)],
    )


def _facts(spec: CutpointSpec, row: MarkerRow) -> list[Fact]:
    fixed, hr = bool(spec.fixed_cuts), row.hr
    sizes = [(row.n_low, "low"), (row.n_middle, "middle"), (row.n_high, "high")]
    facts = [
        Fact(
            label="Hazard ratio" if fixed else "Adjusted hazard ratio",
            value=ratio(hr.adjusted.estimate),
            note=f"95% CI {span(hr.adjusted)}",
            role="main",
        ),
        Fact(
            label="p-value" if fixed else "Corrected p-value",
            value=p_value(row.p),
            note="at a cut fixed in advance" if fixed else "allows for the search",
        ),
        Fact(
            label="Cut" if row.upper_cut is None else "Cuts",
            value=" and ".join(map(cut_value, _cuts(row))),
            note=", ".join(f"{n:,} {group}" for n, group in sizes if n is not None),
        ),
        patients_fact(row.patients, row.events, spec.dataset),
    ]
    if not fixed:
        naive = f"ignores the search; {p_phrase(row.p_naive)}"
        value = ratio(hr.naive.estimate)
        facts.append(Fact(label="Naive ratio (biased)", value=value, note=naive, role="biased"))
    return facts


def _cuts(row: MarkerRow) -> list[float]:
    return [row.cut] if row.upper_cut is None else [row.cut, row.upper_cut]


def _notes(result: CutpointResult, row: MarkerRow, detail: MarkerDetail, tried: int) -> list[str]:
    spec, notes = result.spec, []
    ref = spec.dataset or (spec.datasets or {}).get(row.cohort or "")
    if ref and ref.log2:
        notes.append("Genes were analysed as logarithms (log2), so their cuts are logarithms too.")
    if not spec.fixed_cuts:
        notes.append(
            f"Trying every cut and keeping the best gives a hazard ratio of "
            f"{ratio(row.hr.naive.estimate)} and {p_phrase(row.p_naive)}. Both ignore the search, "
            "so report the adjusted ratio and the corrected p-value in their place."
        )
    if tried > 1:
        shrunk = row.hr.shrunk
        notes.append(
            sentences(
                f"This is one of {count(tried, 'marker')} tried, so its false discovery rate (q) "
                "decides whether it counts as a finding.",
                shrunk and f"In new patients, expect a hazard ratio nearer {estimate(shrunk)}.",
            )
        )
    if row.firth and len(result.markers) > 1:
        notes.append("The ordinary Cox fit has no finite answer here, so Firth's penalty was used.")
    if row.hr_middle:
        notes.append(
            f"The middle group's ratio against the low is {estimate(row.hr_middle.adjusted)}."
            " The p-value is for any difference among the three groups."
        )
    if detail.cut_interval:
        upper = detail.upper_cut_interval
        notes.append(
            f"In 95% of resamples of these patients the best cut lay from "
            f"{span(detail.cut_interval, cut_value)}"
            + (f", and the upper cut from {span(upper, cut_value)}." if upper else ".")
        )
    if fit := detail.continuous:
        notes.append(
            sentences(
                f"With no cut, the hazard ratio for each standard deviation ({figures(fit.sd)}) "
                f"is {estimate(fit.hr)}, {p_phrase(fit.p)}.",
                fit.spline
                and f"There is {'' if fit.spline.p_nonlinear <= ALPHA else 'no good '}evidence of "
                f"a step or bend beyond that steady trend ({p_phrase(fit.spline.p_nonlinear)}).",
            )
        )
    # A small p is among the result's own warnings.
    if (p := detail.p_proportional) is not None and p > ALPHA:
        notes.append(f"There is no sign that the hazard ratio changes over time ({p_phrase(p)}).")
    if row.q > ALPHA:
        notes.append(
            "This does not prove that there is no effect: one within the interval is not ruled out."
        )
    return notes


def marker_figures(
    spec: CutpointSpec, row: MarkerRow, detail: MarkerDetail, suffix: str = ""
) -> list[Figure]:
    """The curves, the profile and the spline. `suffix` tells several rows' keys apart."""
    fixed, name, cuts = bool(spec.fixed_cuts), subject(row), _cuts(row)
    remark = (
        f"{'HR' if fixed else 'Adjusted HR'} {estimate(row.hr.adjusted)}"
        f"{', high against low' * (len(cuts) > 1)}; {p_phrase(row.p)}"
    )
    if row.q != row.p and len(cuts) == 1:
        remark += f", {p_phrase(row.q, name='q')}"
    low, high = cut_value(cuts[0]), cut_value(cuts[-1])
    ranges = [f"≤ {low}", *[f"to {high}"] * (len(cuts) > 1), f"> {high}"]
    caption = sentences(
        "Kaplan-Meier curves with 95% bands; ticks mark censored patients.",
        not fixed
        and "The cut was chosen to part these curves, so they overstate the difference; "
        "the hazard ratio and p-value allow for that.",
        bool(spec.covariates or spec.strata)
        and "The hazard ratio allows for the covariates and strata, and the curves do not.",
    )
    made = [
        figure(
            f"survival{suffix}",
            f"Survival by {name}",
            caption,
            "survival:kaplan_meier",
            detail.curves,
            detail.time_unit,
            remark,
            name,
            ranges,
        )
    ]
    if detail.profile:
        made.append(
            figure(
                f"profile{suffix}",
                f"Every cut of {name}",
                "The test statistic at each candidate cut. The peak must pass the dashed line, "
                "which the best cut of shuffled data passes 5% of the time. A broad peak means "
                "that many cuts do about as well.",
                "cuts:cut_profile",
                detail.profile,
                name,
                cuts,
                [each for each in (detail.cut_interval, detail.upper_cut_interval) if each],
            )
        )
    if detail.continuous and detail.continuous.spline:
        made.append(
            figure(
                f"spline{suffix}",
                f"The hazard along {name}",
                "A smooth Cox fit with no cut. A real threshold shows as a steep rise or fall at "
                "the cut; a steady slope means that the cut is only a convenience.",
                "cuts:spline",
                detail.continuous.spline,
                name,
                cuts,
            )
        )
    return made


def _estimates_figure(row: MarkerRow) -> Figure:
    lines = estimates(row.hr, fixed=False, groups=len(_cuts(row)) + 1)
    looks = {"Adjusted": "main", "Naive (biased)": "biased"}
    return figure(
        "estimates",
        "The estimates side by side",
        "Hazard ratios with 95% intervals. Report the adjusted one.",
        "forest:forest",
        [(name, value, looks.get(name, "plain")) for name, value, _ in lines],
        "Hazard ratio, high against low",
        subject(row),
    )
