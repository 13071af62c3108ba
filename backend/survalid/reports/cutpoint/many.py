"""Several markers, up to a whole genome."""

from collections.abc import Sequence

from survalid.analyses.cutpoint.result import CutpointResult, MarkerRow, PooledRow
from survalid.reports.cutpoint.marker import beyond, subject
from survalid.reports.cutpoint.pooled import cohort_forest
from survalid.reports.parts import SHOWN_ROWS, figure
from survalid.reports.study import patients_fact
from survalid.reports.view import Fact, Figure, View
from survalid.reports.words import ALPHA, count, estimate, p_phrase, sentences, setting, whole
from survalid.schema import Interval

Row = MarkerRow | PooledRow


def _name(row: Row) -> str:
    return subject(row) if isinstance(row, MarkerRow) else row.marker


def _ratio(row: Row) -> Interval:
    return row.hr.adjusted if isinstance(row, MarkerRow) else row.hr


def many(result: CutpointResult) -> View:
    """How many markers are prognostic, and the strongest: pooled, where there are cohorts."""
    spec, fixed = result.spec, bool(result.spec.fixed_cuts)
    rows: Sequence[Row] = result.pooled or result.markers
    ranked = sorted(rows, key=lambda row: (row.p, -abs(row.z)))
    best, found = ranked[0], sum(row.q <= ALPHA for row in rows)
    shrunk = best.hr.shrunk if isinstance(best, MarkerRow) else None
    scope = beyond(spec) + " across the cohorts" * bool(result.pooled)
    rate = f"at a false discovery rate of {setting(ALPHA)}"
    headline = sentences(
        f"{found:,} of {count(len(rows), 'marker')} {'is' if found == 1 else 'are'} "
        f"prognostic{scope}, {rate}."
        if found
        else f"None of the {count(len(rows), 'marker')} is shown to be prognostic{scope}, {rate}.",
        f"The strongest is {_name(best)}, with "
        f"{'a pooled' if result.pooled else 'a' if fixed else 'an adjusted'} hazard ratio of "
        f"{estimate(_ratio(best))} and {p_phrase(best.q, name='q')}."
        if found
        else f"The nearest is {_name(best)} ({p_phrase(best.p)}, {p_phrase(best.q, name='q')}).",
        bool(found) and shrunk and f"In new patients, expect a ratio nearer {estimate(shrunk)}.",
    )
    facts = [
        Fact(label="Prognostic markers", value=whole(found), note=f"q ≤ {ALPHA}", role="main"),
        Fact(label="Markers tested", value=whole(len(rows)), note=_skipped(result)),
        patients_fact(result.patients, result.events, spec.dataset),
    ]
    notes = [
        f"{count(sum(row.p <= ALPHA for row in rows), 'marker')} had p ≤ {ALPHA}, where chance "
        f"alone would give about {ALPHA * len(rows):,.{1 if len(rows) < 200 else 0}f}. The false "
        "discovery rate (q) allows for the number of markers tried."
    ]
    if not result.pooled:
        if spec.family_wise:
            passed = sum(r.p_family is not None and r.p_family <= ALPHA for r in result.markers)
            note = f"family-wise p ≤ {ALPHA}"
            facts.insert(1, Fact(label="By the strictest test", value=whole(passed), note=note))
        if not fixed:
            naive = whole(sum(row.p_naive <= ALPHA for row in result.markers))
            note = f"p ≤ {ALPHA} if the search is ignored"
            facts.append(Fact(label="Naive count (biased)", value=naive, note=note, role="biased"))
    if shrunk:
        notes.append(
            "A scan's best markers were selected twice: by cut, and by marker. The adjusted ratio "
            "corrects the first, and the shrunk ratio both. Shrinkage is right on average over the "
            "scan, but can be too harsh on a lone true marker, so report the two together."
        )
    return View(
        title="Which markers are prognostic?",
        verdict="positive" if found else "negative",
        headline=headline,
        facts=facts,
        notes=notes,
        figures=_figures(result, ranked),
    )


def _skipped(result: CutpointResult) -> str:
    return f"{len(result.skipped):,} skipped" if result.skipped else "none skipped"


def _figures(result: CutpointResult, ranked: Sequence[Row]) -> list[Figure]:
    top = ranked[: SHOWN_ROWS if len(ranked) <= SHOWN_ROWS else 15]
    made = [
        figure(
            "markers",
            "Hazard ratios" if len(top) == len(ranked) else f"The {len(top)} strongest markers",
            sentences(
                f"Hazard ratios with 95% intervals, in order of p; bold marks q ≤ {ALPHA}.",
                not result.spec.fixed_cuts and "They are corrected for the search for each cut.",
                len(top) < len(ranked) and "They are not corrected for being the best of many.",
            ),
            "forest:forest",
            [(_name(row), _ratio(row), "main" if row.q <= ALPHA else "plain") for row in top],
            "Hazard ratio, high against low",
        )
    ]
    if len(ranked) > SHOWN_ROWS:
        overview = figure(
            "scan",
            "The whole scan",
            f"Each point is a marker, and coloured ones have q ≤ {ALPHA}. A p-value below 1e-9 is "
            "drawn at 9.",
            "scan:volcano",
            ranked,
        )
        spread = figure(
            "p-values",
            "The spread of p-values",
            "With no prognostic marker the bars are level. A peak at the left suggests some.",
            "scan:p_histogram",
            ranked,
        )
        made = [overview, *made, spread]
    forests = [row for row in ranked[: 3 if result.scan else None] if isinstance(row, PooledRow)]
    return made + [cohort_forest(result, row, f"-{i}") for i, row in enumerate(forests, 1)]
