"""The methods paragraph of a cut-point job."""

from survalid.analyses.cutpoint.result import CutpointResult, MarkerDetail
from survalid.analyses.cutpoint.spec import CutpointSpec, MinGroup
from survalid.cutpoints.null import TAIL_HITS
from survalid.reports.study import preparation, software
from survalid.reports.words import count, cut_value, sentences, series, setting


def methods(result: CutpointResult, details: list[MarkerDetail]) -> str:
    """What was done, from the settings and from which fits and checks were made."""
    spec, rows = result.spec, result.markers
    names = list(dict.fromkeys(row.marker for row in rows))
    what = series(names) if 0 < len(names) <= 3 else count(len(names), "marker")
    # One marker's own counts leave out the patients who lack its value.
    counted = rows if len(names) == 1 else [result]
    return sentences(
        f"We related {what} to outcome in {sum(each.patients for each in counted):,} patients with "
        f"{count(sum(each.events for each in counted), 'event')}.",
        preparation([spec.dataset, *(spec.datasets or {}).values()]),
        _fixed(spec) if spec.fixed_cuts else _search(spec),
        _test(result),
        _estimates(result),
        bool(spec.strata) and f"Tests and fits were stratified by {series(spec.strata_columns)}.",
        any(row.firth or row.median_firth for row in rows)
        and "Where the likelihood had no finite maximum we used Firth's penalty (Heinze and "
        "Schemper, 2001).",
        len(names) > 1
        and "False discovery rates were computed over the markers (Benjamini and Hochberg, 1995).",
        spec.family_wise
        and "Family-wise p-values came from the largest statistic over all markers in "
        f"{spec.family_permutations:,} permutations.",
        any(row.hr.shrunk for row in rows)
        and "To allow for selection among markers, shrunk hazard ratios were obtained by "
        "empirical Bayes, from a zero-centred scale mixture of normals fitted to the signed "
        "deviates (Stephens, 2017).",
        bool(result.pooled) and _pooling(spec),
        any(detail.cut_interval for detail in details)
        and f"The cut's interval came from {spec.bootstraps:,} bootstrap resamples.",
        any(detail.p_proportional is not None for detail in details)
        and "Proportional hazards were checked by Schoenfeld residuals (Grambsch and Therneau, "
        "1994).",
        any(detail.continuous and detail.continuous.spline for detail in details)
        and "The shape of the relation was examined with a restricted cubic spline.",
        software(result),
    )


def smallest_group(rule: MinGroup) -> str:
    """Such as "8 patients and 10% of the cohort"."""
    share = f" and {setting(rule.share)} of the cohort" * bool(rule.share)
    return count(rule.patients, "patient") + share


def _fixed(spec: CutpointSpec) -> str:
    where = " and ".join(map(cut_value, spec.fixed_cuts))
    scale = "the quantile " * (spec.cut_scale == "quantile")
    return (
        f"Patients were divided at {scale}{where}, fixed in advance, with values equal to a cut in "
        f"the lower group, and the groups were compared by {_statistic(spec)}."
    )


def _statistic(spec: CutpointSpec) -> str:
    if spec.covariates:
        return (
            f"the score test in a Cox model of {series(spec.covariates, 50)} (measurements as "
            "restricted cubic splines)"
        )
    if spec.statistic == "maxstat":
        return "the standardised log-rank score statistic (Hothorn and Lausen, 2003)"
    return "the log-rank statistic"


def _search(spec: CutpointSpec) -> str:
    return (
        f"The {'cut' if spec.groups == 2 else 'pair of cuts'} was chosen to maximise "
        f"{_statistic(spec)}, among those that left each group at least "
        f"{smallest_group(spec.min_group)}."
    )


def _test(result: CutpointResult) -> str:
    spec, permuted = result.spec, [row for row in result.markers if row.permutations]
    if not permuted:
        return (
            "The cohort was large enough for the p-value to come from the chi-square distribution."
        )
    return sentences(
        f"The p-value came from {'' if spec.fixed_cuts else 'repeating the whole search in '}"
        f"{spec.permutations:,} permutations"
        + " of the marker's residuals on the covariates" * bool(spec.covariates)
        + ", or from the chi-square distribution where the cohort was large enough for that"
        * (len(permuted) < len(result.markers))
        + ".",
        any(row.permutations < spec.permutations for row in permuted)
        and "Permutation stopped early for markers that were clearly not significant.",
        # One that is surely past the floor is not estimated.
        any(row.p < TAIL_HITS / spec.permutations and not row.p_is_bound for row in permuted)
        and "P-values too small for the permutations to resolve were estimated by multilevel "
        "splitting, down to 1e-9.",
    )


def _estimates(result: CutpointResult) -> str:
    spec = result.spec
    factor = (
        "the ratio of the normal deviate of the permutation p-value to the observed maximal deviate"
        if spec.groups == 2
        else "the square root of the ratio of the chi-square that matches the permutation p-value "
        "to the observed one"
    )
    interval = (
        "kept its width" if spec.groups == 2 else "was widened to the far end of the naive one"
    )
    return sentences(
        "Hazard ratios came from Cox regression with Efron's handling of ties"
        + ", adjusted for the same covariates" * bool(spec.covariates)
        + ".",
        not spec.fixed_cuts
        and f"To correct for the search, each log hazard ratio was multiplied by {factor}, capped "
        f"at 1, and its interval {interval}; this is a modification of the test-based method "
        "(Ognibene et al., 2023).",
        not spec.fixed_cuts
        and any(row.p < 0.001 for row in result.markers)
        and "In that correction, p-values below 0.001 followed the shape of the large-sample "
        "tail (Miller and Siegmund, 1982).",
    )


def _pooling(spec: CutpointSpec) -> str:
    variance = {"dl": "DerSimonian and Laird, 1986", "reml": "restricted maximum likelihood"}
    return sentences(
        "Each cohort was analysed separately, and their signed deviates were combined by "
        "Stouffer's method.",
        "The pooled hazard ratio came from a Cox model stratified by cohort"
        + (
            "."
            if spec.fixed_cuts
            else ", at one within-cohort quantile that was searched for and corrected likewise."
        ),
        "Its interval was widened for the variation between cohorts.",
        f"The cohorts' own estimates were also pooled with random effects "
        f"({variance[spec.pooling.method]})"
        + ", with intervals widened for few cohorts (Knapp and Hartung, 2003)"
        * spec.pooling.hartung_knapp
        + ".",
    )
