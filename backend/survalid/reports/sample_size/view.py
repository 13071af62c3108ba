"""The size that a signature needs, and how far to trust it."""

import math

from survalid.analyses.sample_size.result import Effect, Point, SampleSizeResult
from survalid.reports import design
from survalid.reports.parts import Column, field, figure, table
from survalid.reports.sample_size import alternatives
from survalid.reports.sample_size.methods import methods, per
from survalid.reports.view import Fact, Table, View
from survalid.reports.words import (
    count,
    decimal,
    p_phrase,
    percent,
    ratio,
    sentences,
    setting,
    whole,
)


def view(result: SampleSizeResult) -> View:
    """The view of a `sample_size` result."""
    ends, pilot = result.pilot_range, result.pilot
    headline = sentences(
        design.answer(result, "to validate the signature"),
        ends
        and result.n is not None
        and f"With another pilot this could be {design.patients_range(ends, result.spec.max_n)}.",
        pilot
        and pilot.validates is False
        and result.spec.pilot_effects is not None
        and "But the pilot holds no signal that validates, so its effects are a weak guide.",
    )
    curve = figure(
        "power",
        "Power by number of patients",
        sentences(
            "The share of simulated studies whose signature validated.",
            design.error_bars(result),
            (ends is not None or any(point.pilot_range for point in result.curve))
            and "The broad band is how far the answer could move with another pilot.",
        ),
        "power:power_curve",
        result,
    )
    return View(
        title="How many patients do I need?",
        verdict=design.verdict(result),
        headline=headline,
        facts=[*design.facts(result), *_facts(result)],
        notes=[*_notes(result), *alternatives.notes(result), *design.out_of_reach(result)],
        figures=[curve, *alternatives.figures(result)],
        tables=[_power_table(result), *_effects_table(result), *alternatives.tables(result)],
        methods=methods(result),
    )


def _main_point(result: SampleSizeResult) -> Point | None:
    return result.at_n or next(reversed(result.curve), None)


def _facts(result: SampleSizeResult) -> list[Fact]:
    facts, point, spread = [], _main_point(result), result.spec.pilot_uncertainty
    if spread and result.pilot_range and result.n is not None:
        beyond = f"more than {result.spec.max_n:,}"
        facts += [
            Fact(
                label="With another pilot",
                value=design.patients_range(result.pilot_range, result.spec.max_n),
                note=f"{setting(spread.level)} range",
            ),
            Fact(
                label="To be safer",
                value=beyond if result.assured_n is None else whole(result.assured_n),
                note=f"{setting(spread.assurance)} sure to reach the target",
            ),
        ]
    elif spread and point and (ends := point.pilot_range):
        value = f"{percent(ends.low)} to {percent(ends.high)}"
        note = f"{setting(spread.level)} range"
        facts.append(Fact(label="With another pilot", value=value, note=note))
    if point and point.c_index is not None:
        value = decimal(point.c_index)
        facts.append(Fact(label="Expected concordance", value=value, note="0.5 is chance"))
    return facts


def _notes(result: SampleSizeResult) -> list[str]:
    spec, pilot, point = result.spec, result.pilot, _main_point(result)
    genes = spec.unnamed.genes if spec.unnamed else sum(e.used != 0 for e in result.effects)
    notes = []
    if point and genes:
        notes.append(
            f"With {count(point.n, 'patient')}, a signature holds on average "
            f"{point.true_selected:.1f} of the {count(genes, 'prognostic feature')}."
        )
    if pilot and (result.pilot_range or (point and point.pilot_range)):
        notes.append(
            f"The range for another pilot comes from planning again on parts of these "
            f"{count(pilot.patients, 'patient')}. Only a larger pilot narrows it."
            + " It takes the effects as given."
            * (spec.pilot_effects is None)
        )
    # A pilot that does not validate is among the result's own warnings.
    if pilot and pilot.validates and pilot.p is not None:
        notes.append(f"The pilot's own signature validates ({p_phrase(pilot.p)}).")
    if spec.synthetic:
        notes.append(
            "These features are synthetic. Real expression is skewed and more widely correlated, "
            "so plan from a pilot when you have one."
        )
    return notes


def _power_table(result: SampleSizeResult) -> Table:
    columns: list[Column[Point]] = [
        *design.POWER_COLUMNS,
        field("True features chosen", "true_selected", decimal),
        field("Concordance", "c_index", decimal),
        Column("Other pilot, low", lambda p: p.pilot_range and p.pilot_range.low, percent),
        Column("Other pilot, high", lambda p: p.pilot_range and p.pilot_range.high, percent),
    ]
    caption = "Events, features chosen and concordance are averages over the simulated studies."
    return table("power", "Power at each size", caption, result.curve, columns)


def _effects_table(result: SampleSizeResult) -> list[Table]:
    def hazard_ratio(label: str, name: str) -> Column[Effect]:
        def value(effect: Effect) -> float | None:
            log = getattr(effect, name)
            return None if log is None else math.exp(log)

        return Column(label, value, ratio)

    columns = [
        field("Feature", "feature"),
        hazard_ratio("HR used", "used"),
        field("Log HR used", "used", "{:.3f}".format),
        hazard_ratio("HR as fitted (biased)", "fitted"),
        hazard_ratio("HR shrunk", "shrunk"),
    ]
    caption = f"Hazard ratios are per {per(result.spec)}."
    made = table("features", "The prognostic features", caption, result.effects, columns)
    return [made] * bool(result.effects)
