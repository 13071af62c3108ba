"""How well a signature predicts: its null, its errors by fold, its ROC curve and calibration."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from survalid.analyses.validation.result import (
    AtHorizon,
    CalibrationGroup,
    Fold,
    Histogram,
    PatientScore,
)
from survalid.reports.figures.canvas import BLUE, GREY, INK, PALE, RED, canvas, key, percent_axis
from survalid.reports.words import decimal, span


def _unit_square(across: str, up: str, *, top: float = 0.15) -> tuple[Figure, Axes]:
    figure, axes = canvas(3.3, width=4.3, left=0.75, top=top)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=across, ylabel=up)
    percent_axis(axes.xaxis)
    percent_axis(axes.yaxis)
    return figure, axes


_FPF, _TPF = "FPF: had an event, predicted event-free", "TPF: event-free, predicted event-free"


def fractions(folds: Sequence[Fold]) -> Figure:
    """Each fold's true and false positive fractions, training joined to validation."""
    figure, axes = _unit_square(_FPF, _TPF, top=0.4)
    # fold x (training, validation, a gap that parts the joining lines) x (FPF, TPF)
    points = np.array(
        [
            [(f.training.fpf, f.training.tpf), (f.validation.fpf, f.validation.tpf), (None, None)]
            for f in folds
        ],
        dtype=float,
    )
    axes.plot(*points.reshape(-1, 2).T, color=PALE, linewidth=0.7)
    handles = axes.plot(*points[:, 0].T, "^", color=RED, markerfacecolor="none", markersize=6)
    handles += axes.plot(*points[:, 1].T, "o", color=BLUE, alpha=0.75, markersize=6, mew=0)
    key(axes, handles, ["Training (optimistic)", "Validation"])
    return figure


def roc(horizon: AtHorizon) -> Figure:
    """The ROC curve at the horizon."""
    figure, axes = _unit_square(_FPF, _TPF)
    axes.plot(horizon.roc_fpf, horizon.roc_tpf, color=BLUE)
    auc = f"AUC {decimal(horizon.auc.estimate)} ({span(horizon.auc, decimal)})"
    axes.text(1, 0.02, auc, ha="right")
    return figure


def calibration(groups: Sequence[CalibrationGroup], when: str) -> Figure:
    """Observed against predicted survival, for groups of patients with similar predictions."""
    figure, axes = _unit_square(f"Predicted event-free at {when}", "Observed (Kaplan-Meier)")
    predicted = [group.predicted for group in groups]
    lows, highs = [g.observed.low for g in groups], [g.observed.high for g in groups]
    axes.vlines(predicted, lows, highs, color=BLUE, linewidth=1)
    axes.plot(predicted, [group.observed.estimate for group in groups], "o-", color=BLUE)
    return figure


def permutation_null(null: Histogram, observed: float, label: str) -> Figure:
    """The observed statistic against what permuted data give."""
    figure, axes = canvas(2.3, top=0.4)
    bars = axes.stairs(null.counts, null.edges, fill=True, color=PALE)
    line = axes.axvline(observed, color=RED, linewidth=2)
    axes.set(xlabel=label, ylabel="Permutations")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    key(axes, [bars, line], ["Permuted data", f"Observed: {decimal(observed)}"])
    return figure


def risk_scores(scores: Sequence[PatientScore]) -> Figure:
    """Every patient's risk score, in rising order."""
    figure, axes = canvas(2.5, top=0.4)
    ordered = sorted(scores, key=lambda patient: patient.score)
    # Past a thousand bars, each stands for its neighbours too. The extremes are kept.
    ranks = np.unique(np.linspace(0, len(ordered) - 1, 1000).round().astype(int))
    values = np.array([ordered[rank].score for rank in ranks])
    high = np.array([ordered[rank].high_risk for rank in ranks])
    edges = np.append(ranks, len(ordered)) + 0.5
    for chosen, colour in ((~high, BLUE), (high, RED)):
        heights = np.append(np.where(chosen, values, 0), 0)
        axes.fill_between(edges, heights, step="post", color=colour, lw=0)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="Patients, from the lowest score to the highest", ylabel="Risk score")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    axes.set_xlim(edges[0], edges[-1])
    key(axes, [Patch(color=BLUE), Patch(color=RED)], ["Low risk", "High risk"])
    return figure
