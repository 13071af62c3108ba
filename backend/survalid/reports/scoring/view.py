"""A fixed signature in another cohort."""

from survalid.analyses.validation.result import ScoringResult
from survalid.analyses.validation.signature_file import SignatureFile
from survalid.reports import accuracy
from survalid.reports.parts import field, figure, table
from survalid.reports.study import patients_fact, preparation, software
from survalid.reports.view import Fact, Figure, Table, Verdict, View
from survalid.reports.words import (
    count,
    decimal,
    estimate,
    p_phrase,
    p_value,
    ratio,
    sentences,
    series,
    setting,
    span,
    whole,
)


def view(result: ScoringResult) -> View:
    """The view of a `scoring` result."""
    high = sum(score.high_risk for score in result.scores)
    scored = f"The signature puts {high:,} of {count(result.patients, 'patient')} at high risk."
    caption = "A higher score means an earlier event."
    made = View(
        title="Does my signature hold in another cohort?",
        verdict="neutral",
        headline=sentences(
            scored,
            "With no outcomes, the signature cannot be tested here."
            if result.events is None
            else "The two groups cannot be compared in this cohort.",
        ),
        facts=[Fact(label="High risk", value=whole(high), note=f"{result.patients - high:,} low")],
        notes=[*accuracy.notes(result), *_notes(result)],
        figures=_figures(result),
        tables=[
            accuracy.scores_table(result.scores, caption, result.survival_at),
            *accuracy.horizon_tables(result),
            *_scale_table(result),
        ],
        methods=_methods(result),
    )
    if result.p is not None:
        hr = result.hazard_ratio
        made.verdict, answer = _answer(result, p_phrase(result.p, result.spec.alpha))
        made.headline = sentences(
            answer,
            hr
            and f"The high-risk group has {ratio(hr.estimate)} times the hazard of the low-risk "
            f"group (95% CI {span(hr)}).",
        )
        sided = f"log-rank, {_sides(result)}"
        made.facts = [Fact(label="p-value", value=p_value(result.p, result.spec.alpha), note=sided)]
        if hr:
            value, note = ratio(hr.estimate), f"95% CI {span(hr)}"
            made.facts.insert(0, Fact(label="Hazard ratio", value=value, note=note, role="main"))
    if result.events is not None:
        made.facts += accuracy.facts(result)
        made.facts.append(patients_fact(result.patients, result.events, result.spec.dataset))
    return made


def _answer(result: ScoringResult, p: str) -> tuple[Verdict, str]:
    if not result.validated:
        return "negative", f"The signature does not validate in this cohort ({p})."
    if (result.statistic or 0) < 0:
        return "negative", f"The test is significant ({p}), but backwards: high risk did better."
    file = result.spec.signature
    if not isinstance(file, SignatureFile) or file.checksum != result.checksum:
        return "positive", f"The signature validates in this cohort ({p})."
    if result.spec.dataset.filters:
        return (
            "neutral",
            f"The signature validates here ({p}) if none of these patients trained it.",
        )
    return "neutral", "These patients trained the signature, so they cannot validate it."


def _sides(result: ScoringResult) -> str:
    return "one-sided" if result.spec.sides == 1 else "two-sided"


def _notes(result: ScoringResult) -> list[str]:
    notes = []
    if result.slope:
        notes.append(
            f"The calibration slope is {estimate(result.slope, decimal)}. At 1 the effects are as "
            "large here as in training, and at 0 they are absent."
        )
    if result.firth:
        notes.append("The ordinary Cox fit has no finite answer here, so Firth's penalty was used.")
    return notes


def _figures(result: ScoringResult) -> list[Figure]:
    caption = "One bar for each patient."
    scores = figure("scores", "Risk scores", caption, "prediction:risk_scores", result.scores)
    if not result.curves:
        return [scores]
    remark = ""
    if result.hazard_ratio and result.p is not None:
        test = p_phrase(result.p, result.spec.alpha, f"{_sides(result)} log-rank p")
        remark = f"HR {estimate(result.hazard_ratio)}; {test}"
    curves = figure(
        "survival",
        "Survival by predicted risk",
        "Kaplan-Meier curves with 95% bands; ticks mark censored patients.",
        "survival:kaplan_meier",
        result.curves,
        result.time_unit,
        remark,
    )
    return [curves, *accuracy.horizon_figures(result), scores]


def _scale_table(result: ScoringResult) -> list[Table]:
    columns = [
        field("Feature", "feature"),
        field("Shift in mean (SDs)", "shift", decimal),
        field("Ratio of SDs", "spread", decimal),
        field("Differs", "differs"),
    ]
    caption = "Each feature here against the training cohort, before any standardising."
    made = table("scale", "The scale of measurement", caption, result.scale, columns)
    return [made] * bool(result.scale)


def _methods(result: ScoringResult) -> str:
    spec = result.spec
    file = spec.signature if isinstance(spec.signature, SignatureFile) else None
    size = len(
        spec.signature.features if isinstance(spec.signature, SignatureFile) else spec.signature
    )
    origin = f", built on {count(file.patients, 'patient')}," if file else ""
    events = "" if result.events is None else f" with {count(result.events, 'event')}"
    return sentences(
        f"A fixed signature of {count(size, 'feature')}{origin} was applied to "
        f"{count(result.patients, 'patient')}{events}.",
        preparation([spec.dataset]),
        bool(result.missing_features)
        and f"Features that were not measured were left out: {series(result.missing_features)}.",
        spec.scale == "standardise"
        and file
        and "Each feature was rescaled to its mean and standard deviation in the training cohort.",
        "Patients were called high risk above the cut fixed in the training cohort."
        if file
        else "Patients were called high risk above this cohort's median score.",
        result.p is not None
        and f"The groups were compared by the log-rank test, {_sides(result)} at the "
        f"{setting(spec.alpha)} level, and by Cox regression"
        + " with Firth's penalty (Heinze and Schemper, 2001)" * result.firth
        + ".",
        result.c_index
        and "Discrimination was measured by the concordance index (Harrell et al., 1982).",
        accuracy.methods(result),
        software(result),
    )
