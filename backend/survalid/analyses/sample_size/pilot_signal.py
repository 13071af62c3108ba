"""What a pilot's own outcomes say: its top genes, their effects, and whether they validate."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from survalid.analyses.base import Output
from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.shrinkage import posterior_mean
from survalid.datasets.cohort import Cohort
from survalid.errors import InputError
from survalid.planning.exponential import exponential_effects
from survalid.planning.pilot import standard_scores
from survalid.signatures.features import standardise
from survalid.signatures.pipeline import Pipeline, shuffles
from survalid.signatures.score_screen import score_z
from survalid.signatures.splits import Scheme, whole
from survalid.signatures.top import Top
from survalid.streams import stream
from survalid.survival.kaplan_meier import Z95
from survalid.survival.outcome import sort_outcome
from survalid.survival.permutation import hits, permutation_p

PERMUTATIONS = 199
_BLOCK = 16_384
_NULL_SCORES = 400_000


@dataclass(frozen=True)
class Signal:
    """The pilot's top genes. Effects are log hazard ratios per standard deviation."""

    genes: Ints
    fitted: Floats
    kept: Floats  # the share of each effect that is expected to hold in new patients

    @property
    def shrunk(self) -> Floats:
        return self.fitted * self.kept


def check_pipeline(genes: int) -> Pipeline:
    """What tests the pilot: its own top genes, by 10-fold cross-validation."""
    return Pipeline(Top(genes), Scheme(folds=10))


def find_signal(cohort: Cohort, count: int) -> Signal:
    """Screen the pilot, fit its top genes together, and shrink them by empirical Bayes."""
    needed, events = check_pipeline(count).least_events(), int(cohort.event.sum())
    if events < needed:
        raise InputError(
            f"The pilot has {events} events, and {count} effects need at least {needed}. "
            "Take fewer genes, or give the effects as hazard_ratios or unnamed.",
            field="pilot_effects.genes",
        )
    outcome, p, blocks = sort_outcome(cohort.time, cohort.event), len(cohort.features), []
    # Not the job's seed: a pilot's effects should read the same in every plan made from it.
    shuffled = shuffles(len(cohort.time), min(math.ceil(_NULL_SCORES / p), 500), stream(0))
    for start in range(0, p, _BLOCK):
        features = standardise(cohort.floats(slice(start, start + _BLOCK)))
        orders = [outcome.order, *shuffled]
        blocks.append([score_z(features, whole(outcome), order)[0] for order in orders])
    scores = np.hstack(blocks)
    z = np.abs(scores[0])
    varying = np.flatnonzero(z)
    if not len(varying):
        raise InputError("No feature varies among the pilot's patients at risk", field="dataset")
    best = np.argsort(-z[varying].round(9), kind="stable")[:count]
    genes = varying[best]
    fitted = exponential_effects(gene_scores(cohort, genes)[0], cohort.time, cohort.event)
    normal = _as_normal(z[varying], np.abs(scores[1:, varying]).ravel())
    return Signal(genes, fitted, posterior_mean(normal)[best] / normal[best])


def _as_normal(z: Floats, null: Floats) -> Floats:
    """The normal deviates with the same permutation tails as these |z|.

    With skewed genes and few events the score's null has long tails, which would pass for signal.
    """
    null = np.sort(null)
    normal: Floats = -ndtri((hits(z, null) + 0.5) / (len(null) + 1) / 2)
    return normal * np.maximum(z / max(null[-1], 1.0), 1.0)


def gene_scores(
    cohort: Cohort, genes: Ints, patients: Ints | slice = slice(None)
) -> tuple[Floats, Floats, Floats]:
    """(standardised values with 0 for missing, means, SDs) of some genes."""
    z, centre, scale = standard_scores(cohort.floats(genes)[:, patients])
    return np.nan_to_num(z), centre, scale


def check_signal(cohort: Cohort, signal: Signal, rng: np.random.Generator) -> Output:
    """The permutation p of the pilot's own signature, and the shape of its hazard."""
    outcome, pipeline = sort_outcome(cohort.time, cohort.event), check_pipeline(len(signal.genes))
    splits = pipeline.scheme.draw(outcome.time, outcome.event, rng)
    orders = np.vstack([outcome.order, shuffles(len(cohort.time), PERMUTATIONS, rng)])
    z = pipeline.statistics(standardise(cohort.values), [splits], orders)
    risk = signal.fitted @ gene_scores(cohort, signal.genes)[0]
    return {
        "p": np.array(permutation_p(z[0], z[1:])),
        "shape": _weibull_shape(risk, cohort.time, cohort.event),
    }


def _weibull_shape(risk: Floats, time: Floats, event: Bools) -> Floats:
    """[estimate, low, high], or nothing if it cannot be fitted."""
    import pandas as pd
    from lifelines import WeibullAFTFitter
    from lifelines.exceptions import ConvergenceError

    # A Weibull density has no finite value at zero, so those times move to half the next.
    positive = np.maximum(time, time[time > 0].min() / 2)
    table = pd.DataFrame({"risk": risk, "time": positive / positive.mean(), "event": event})
    try:
        with warnings.catch_warnings(action="ignore"):
            fit = WeibullAFTFitter().fit(table, "time", "event")
    except ConvergenceError:
        return np.empty(0)
    log_shape, se = fit.params_["rho_"].iloc[0], fit.standard_errors_["rho_"].iloc[0]
    shape: Floats = np.exp(log_shape + Z95 * se * np.array([0, -1, 1]))
    return shape if np.isfinite(shape).all() else np.empty(0)
