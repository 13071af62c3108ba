"""The methods paragraph of a sample-size job."""

import math

from survalid.analyses.sample_size.result import SampleSizeResult
from survalid.analyses.sample_size.spec import SampleSizeSpec
from survalid.analyses.study_design import Baseline
from survalid.reports import design, pipeline
from survalid.reports.study import preparation, software
from survalid.reports.words import count, ratio, sentences, series, setting


def per(spec: SampleSizeSpec) -> str:
    """The unit of the effects."""
    return "allele" if spec.effects_per == "allele" else "standard deviation"


def methods(result: SampleSizeResult) -> str:
    """What was simulated, ready for a grant."""
    spec, pilot, spread = result.spec, result.pilot, result.spec.pilot_uncertainty
    hazard = pilot and pilot.hazard_per_year
    baseline = spec.baseline or (Baseline(hazard=hazard, per="year") if hazard else None)
    whose = (
        "a patient with no effect allele" if spec.effects_per == "allele" else "an average patient"
    )
    if spec.baseline is None:
        whose = f"{whose if spec.pilot_effects else 'the population'}, as in the pilot"
    return sentences(
        "Sample size was determined by simulating the whole study, from the choice of features to "
        "their validation (Pang and Jung, 2013).",
        _features(result),
        preparation([spec.dataset]),
        _effects(result),
        baseline and design.follow_up(spec, baseline, whose),
        pipeline.building(spec.model),
        pipeline.validating(spec.model, spec.validation),
        spec.null == "pooled"
        and pipeline.permutes(spec.validation)
        and "The permutation distribution was estimated by pooling a few permutations from each "
        "simulated study of one size.",
        design.simulation(result),
        spread
        and (result.pilot_range is not None or any(p.pilot_range for p in result.curve))
        and f"Uncertainty from the pilot was assessed by planning again on {spread.subsamples} "
        "subsamples of its patients, drawn without replacement, with an allowance for the "
        "generator's own error as measured on real cohorts"
        + (
            f"; the {setting(spread.level)} range was "
            f"{design.patients_range(result.pilot_range, spec.max_n)} patients."
            if result.pilot_range
            else "."
        ),
        software(result),
    )


def _features(result: SampleSizeResult) -> str:
    spec, pilot, features = result.spec, result.pilot, count(result.features, "feature")
    if blocks := spec.synthetic:
        if blocks.rho == 0:
            return f"Each patient had {features}, independent and normal."
        return (
            f"Each patient had {features}, normal and in independent blocks of {blocks.block} "
            f"with first-order autoregressive correlation {blocks.rho:g}."
        )
    factors = f" with {count(pilot.factors, 'factor')}" if pilot and pilot.factors else ""
    how = {
        "factor": f"by a factor model{factors}, mapped to each feature's observed distribution",
        "multiplier": "by multiplying the pilot's standardised values by normal variates",
        "linkage": "as genotypes with its allele frequencies and its linkage between neighbours",
        "independent": "as independent features",
    }
    source = f"a pilot of {count(pilot.patients, 'patient')}" if pilot else "the pilot"
    return f"Values of {features} were generated from {source}, {how[spec.generator or 'factor']}."


def _effects(result: SampleSizeResult) -> str:
    spec = result.spec
    if spec.unnamed:
        return (
            f"In each study, {count(spec.unnamed.genes, 'feature')} drawn at random had a hazard "
            f"ratio of {spec.unnamed.hazard_ratio:g} per {per(spec)}."
        )
    ratios = [f"{ratio(math.exp(effect.used))} for {effect.feature}" for effect in result.effects]
    return sentences(
        f"The hazard ratios per {per(spec)} were {series(ratios, 10)}."
        if ratios
        else "No feature was prognostic.",
        spec.pilot_effects
        and "They came from an exponential model of the pilot's most prognostic features, and were "
        + "not " * (spec.pilot_effects.use == "fitted")
        + "shrunk by empirical Bayes to allow for that selection.",
    )
