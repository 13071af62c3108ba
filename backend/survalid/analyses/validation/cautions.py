"""What a validation's reader must be told: what was dropped, imputed, capped or penalised."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from survalid.analyses.base import Output
from survalid.analyses.pipeline_spec import METHOD_FIELDS
from survalid.analyses.validation.design import Design
from survalid.analyses.validation.result import HazardCheck
from survalid.arrays import Bools
from survalid.datasets.scale import LOG2_ADVICE
from survalid.datasets.wording import listed
from survalid.signatures.selection import room
from survalid.survival.cox import FAILED, FIRTH


def cautions(
    design: Design, repeats: list[Output], final: Output, checks: list[HazardCheck]
) -> list[str]:
    return [
        *design.cohort.warnings,
        *_about_design(design),
        *_about_features(design, repeats, final),
        *_about_fits(design, repeats, final),
        *_about_hazards(checks),
    ]


def _about_design(design: Design) -> Iterator[str]:
    model = design.spec.model
    if design.cohort.untransformed:
        yield LOG2_ADVICE
    if unused := model.unused():
        yield f"The method {model.method} does not use {listed(unused)}."
    if design.published and design.spec.validation.scheme != "holdout":
        yield (
            "The consensus as published is optimistic: held-out patients helped to choose its "
            "genes, so its curves, concordance, accuracy and stability look good even on noise. "
            "Only the permutation p allows for that."
        )
    if design.spec.halves and not design.halves:
        yield "Disjoint halves were not compared: half of the events are too few for a signature."
    if design.listed and design.listed[1]:
        yield f"The data lack these genes of the list: {listed(design.listed[1])}."


def _about_features(design: Design, repeats: list[Output], final: Output) -> Iterator[str]:
    names = design.cohort.features
    if missing := int(final["missing"][0]):
        yield (
            f"{missing:,} missing value{' was' if missing == 1 else 's were'} imputed by the "
            "feature's mean in each training set."
        )
    if len(constant := repeats[0]["constant"]):
        yield (
            "Dropped from the training sets in which they are constant: "
            f"{listed([names[j] for j in constant])}."
        )
    fits = [*repeats, final]
    dropped = np.concatenate([one["dropped"][one["status"] != FAILED].ravel() for one in fits])
    twins = np.setdiff1d(final["twins"], final["chosen"])
    if len(dropped := np.union1d(dropped[dropped >= 0], twins)):
        yield (
            "Dropped from the fits in which they only repeat other terms: "
            f"{listed([names[j] for j in dropped])}."
        )
    idle = [
        label for label, b in zip(design.coding.labels, final["covariates"], strict=True) if not b
    ]
    if idle and final["status"][0] != FAILED:
        yield f"Dropped because they only repeat other covariates: {listed(idle)}."


def _about_fits(design: Design, repeats: list[Output], final: Output) -> Iterator[str]:
    model = design.spec.model

    def where(test: Bools) -> str:
        """The last entry is the final model."""
        count = int(test[:-1].sum())
        places = {f"{count} of {len(test) - 1} training sets": count, "the final model": test[-1]}
        return " and in ".join(place for place, holds in places.items() if holds)

    status = np.concatenate([one["status"] for one in [*repeats, final]])
    sizes = np.concatenate([(one["chosen"] >= 0).sum(axis=1) for one in [*repeats, final]])
    if places := where(status == FIRTH):
        yield f"The likelihood had no finite maximum in {places}, so Firth's penalty was used."
    if places := where(status == FAILED):
        failed = [one["dropped"][one["status"] == FAILED].ravel() for one in [*repeats, final]]
        culprits = Counter(design.cohort.features[j] for j in np.concatenate(failed) if j >= 0)
        text = f"The fit did not converge in {places}; such a model gives everybody the same risk."
        if culprits:
            text += (
                " That happens when features order the events perfectly, as a copy of the outcome "
                f"does. Those models held {listed(name for name, _ in culprits.most_common())}."
            )
        yield text
    if model.method != "custom" and (places := where((sizes == 0) & (status != FAILED))):
        yield f"No gene was selected in {places}."
    if "max_features" in METHOD_FIELDS[model.method] and model.method != "top":
        most = room(model.max_features or 0, design.events, len(design.coding.labels))
        if sizes[-1] >= most:
            yield (
                f"The signature stops at {most} genes, the most that max_features and the number "
                "of events allow. A smaller screen_alpha would pass fewer."
            )


def _about_hazards(checks: list[HazardCheck]) -> Iterator[str]:
    if failing := [check.name for check in checks if check.p * len(checks) < 0.05]:
        yield (
            f"Hazards are not proportional for {listed(failing)} (p < 0.05 after allowing for "
            f"{len(checks)} tests): the effect changes over time, so its coefficient is a mean."
        )
