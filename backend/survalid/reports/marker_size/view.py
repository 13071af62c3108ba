"""The size that a searched cut needs, beside the size for a cut fixed in advance."""

from survalid.analyses.marker_size.result import MarkerSizeResult
from survalid.reports import design
from survalid.reports.cutpoint.methods import smallest_group
from survalid.reports.parts import field, figure, table
from survalid.reports.study import software
from survalid.reports.view import Fact, View
from survalid.reports.words import count, percent, ratio, sentences, setting, whole


def view(result: MarkerSizeResult) -> View:
    """The view of a `marker_size` result."""
    spec, fixed = result.spec, result.schoenfeld
    effect = f"a hazard ratio of {spec.hazard_ratio:g}" + " per SD" * (spec.effect == "slope")
    facts = design.facts(result)
    if fixed.n is not None and fixed.events is not None:
        note = f"{count(fixed.events, 'event')}, by Schoenfeld's formula"
        facts.append(Fact(label="With a cut fixed in advance", value=whole(fixed.n), note=note))
    notes = [
        "Searching for the best cut must be paid for with a stricter test. Schoenfeld's formula "
        f"assumes one cut, named before the study, with {setting(spec.share_high)} of patients "
        "above it. Use that figure only if you will not search.",
        *design.out_of_reach(result),
    ]
    if spec.effect == "slope":
        notes.append(
            f"Under this steady slope, the fixed cut's groups differ by a hazard ratio of about "
            f"{ratio(fixed.hazard_ratio)}. A Cox fit with no cut would have more power than either."
        )
    columns = [*design.POWER_COLUMNS, field("Power, cut fixed", "fixed_cut_power", percent)]
    return View(
        title="How many patients does one marker need?",
        verdict=design.verdict(result),
        headline=sentences(
            design.answer(result, f"to detect {effect} when the cut is searched for"),
            fixed.n is not None and f"A cut fixed in advance would need {fixed.n:,}.",
        ),
        facts=facts,
        notes=notes,
        figures=[
            figure(
                "power",
                "Power by number of patients",
                "The share of simulated studies in which the marker was significant after "
                "allowing for the search, beside Schoenfeld's formula. "
                + design.error_bars(result),
                "power:power_curve",
                result,
            )
        ],
        tables=[
            table("power", "Power at each size", "Events are expected.", result.curve, columns)
        ],
        methods=_methods(result),
    )


def _methods(result: MarkerSizeResult) -> str:
    spec, step = result.spec, result.spec.effect == "step"
    return sentences(
        "Sample size was determined by simulating studies of one continuous marker,",
        f"with a hazard ratio of {spec.hazard_ratio:g}",
        f"for the highest {setting(spec.share_high)} of patients against the rest."
        if step
        else "for each standard deviation.",
        design.follow_up(spec, spec.baseline, "the low group" if step else "an average patient"),
        "In each study the cut that maximised the log-rank statistic was found, among those that "
        f"left each group at least {smallest_group(spec.min_group)}, and was tested at the "
        f"two-sided {setting(spec.alpha)} level against the permutation distribution of that "
        "maximum (Ognibene et al., 2023).",
        design.simulation(result),
        "The comparison with a cut fixed in advance used the usual formula (Schoenfeld, 1983).",
        software(result),
    )
