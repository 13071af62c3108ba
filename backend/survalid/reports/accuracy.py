"""How well a signature predicts, as both validation and scoring report it."""

from collections.abc import Sequence

from survalid.analyses.validation.result import (
    AtHorizon,
    PatientScore,
    ScoringResult,
    ValidationResult,
)
from survalid.reports.parts import Column, field, figure, table
from survalid.reports.view import Fact, Figure, Table
from survalid.reports.words import count, decimal, figures, percent, sentences, span, whole

Judged = ValidationResult | ScoringResult

POSITIVE = '"Positive" means event-free'


def when(result: Judged, horizon: AtHorizon) -> str:
    """The horizon in words: the user's own, if they gave it."""
    unit = f" {result.time_unit}{'s' * (horizon.time != 1)}" if result.time_unit else ""
    return result.spec.horizon or (f"{horizon.time:g}{unit}" if unit else f"time {horizon.time:g}")


def facts(result: Judged) -> list[Fact]:
    """The concordance, and the AUC at the horizon."""
    measures = [("Concordance", result.c_index)]
    if result.horizon:
        measures.append((f"AUC at {when(result, result.horizon)}", result.horizon.auc))
    return [
        Fact(label=label, value=decimal(value.estimate), note=f"95% CI {span(value, decimal)}")
        for label, value in measures
        if value is not None
    ]


def notes(result: Judged) -> list[str]:
    """What the concordance and the measures at the horizon mean."""
    found = []
    if result.c_index:
        found.append(
            "Concordance is how often, of two patients, the one with the higher score has the "
            "earlier event: 0.5 is chance, and 1 is perfect."
        )
    if at := result.horizon:
        new, old = at.validation, at.training
        everyone = at.events + at.event_free + at.censored == result.patients
        who = "patient" if everyone else "tested patient"
        found.append(
            sentences(
                f"By {when(result, at)}, {count(at.events, who)} had had an event, "
                f"{at.event_free:,} had not, and {at.censored:,} had been censored.",
                new
                and new.accuracy is not None
                and f"The prediction was right for {percent(new.accuracy)} of unseen patients"
                + (
                    f", against {percent(old.accuracy)} of those it was fitted to."
                    if old and old.accuracy is not None
                    else "."
                ),
                at.brier is not None
                and f"The Brier score is {at.brier:.3f}, against {at.brier_reference:.3f} with no "
                "signature; lower is better.",
                at.brier is not None
                and at.brier > at.brier_reference
                and "So the predicted probabilities should not be taken at face value.",
            )
        )
    return found


def horizon_figures(result: Judged) -> list[Figure]:
    """The ROC curve and the calibration."""
    if (at := result.horizon) is None:
        return []
    time = when(result, at)
    roc = f"Every threshold of the risk score. {POSITIVE}; the diagonal is chance."
    made = [figure("roc", f"ROC curve at {time}", roc, "prediction:roc", at)]
    if at.calibration:
        caption = (
            "Patients are grouped by their prediction, and bars are 95% intervals. On the "
            "diagonal, the predicted probabilities can be taken at face value."
        )
        title, drawer = f"Calibration at {time}", "prediction:calibration"
        made.append(figure("calibration", title, caption, drawer, at.calibration, time))
    return made


def horizon_tables(result: Judged) -> list[Table]:
    """Every measure at the horizon, and the calibration groups."""
    if (at := result.horizon) is None:
        return []
    time = when(result, at)

    def rates(label: str, name: str) -> tuple[str, float | None, float | None]:
        return label, getattr(at.validation, name, None), getattr(at.training, name, None)

    lines = [
        rates("Accuracy", "accuracy"),
        rates("TPF", "tpf"),
        rates("FPF", "fpf"),
        ("AUC", at.auc.estimate, None),
        ("Brier score", at.brier, None),
        ("Brier score with no signature", at.brier_reference, None),
        ("Variance of the error (%) across folds", at.error_variance, None),
    ]
    measures = table(
        "accuracy",
        f"Predictions at {time}",
        f"{POSITIVE}: TPF is the share of the event-free, and FPF the share of those with an "
        "event, who were predicted to be event-free.",
        [line for line in lines if line[1] is not None],
        [
            Column("Measure", lambda line: line[0]),
            Column("Unseen patients", lambda line: line[1], figures),
            Column("Training (optimistic)", lambda line: line[2], figures),
        ],
    )
    groups = table(
        "calibration",
        f"Calibration at {time}",
        "The share event-free, from the worst outlook to the best.",
        at.calibration,
        [
            field("Patients", "patients", whole),
            field("Predicted", "predicted", percent),
            field("Observed", "observed", percent, interval=True),
        ],
    )
    return [measures, groups] if at.calibration else [measures]


def scores_table(scores: Sequence[PatientScore], caption: str, horizon: str | None) -> Table:
    """A row for each patient."""
    columns: list[Column[PatientScore]] = [
        field("Patient", "patient"),
        field("Risk score", "score", "{:.3f}".format),
        Column("Group", lambda row: "high risk" if row.high_risk else "low risk"),
        field(f"Chance event-free at {horizon}", "survival", percent),
        Column("Fold", lambda row: None if row.fold is None else row.fold + 1, whole),
    ]
    return table("scores", "Each patient's risk", caption, scores, columns)


def methods(result: Judged) -> str:
    """How predictions at the horizon were judged."""
    if (at := result.horizon) is None:
        return ""
    return sentences(
        f"At {when(result, at)} we computed the time-dependent AUC (Uno et al., 2007)"
        + (
            "."
            if at.brier is None
            else " and the Brier score (Graf et al., 1999); a patient was predicted event-free if "
            "the model's survival probability exceeded 0.5."
        ),
        "Earlier censoring was handled by inverse-probability weights."
        if result.spec.censored == "weight"
        else "Patients censored earlier were left out.",
    )
