"""The best cut and the Cox fits of each marker in a block, or why it has none."""

from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.blocks import fit_groups
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.search import search_block


class Reason(IntEnum):
    """Why a marker has no cut."""

    NONE = 0
    TOO_FEW = 1
    CONSTANT = 2
    TIED = 3
    NO_EVENTS = 4
    NO_CONTRAST = 5
    NO_FIT = 6


def explain(reason: int, patients: int, rules: Rules) -> str:
    """A reason in words, for a marker that `patients` patients have."""
    groups = f"{rules.groups} groups of at least {rules.smallest(patients)}"
    return {
        Reason.TOO_FEW: f"only {patients} patients have a value, too few for {groups}",
        Reason.CONSTANT: "it has the same value in every patient",
        Reason.TIED: "the fixed cut leaves a group empty; is the marker on the same scale here?"
        if rules.fixed
        else f"too many of its values are tied for a cut to leave {groups}",
        Reason.NO_EVENTS: "no patient with a value has an event",
        Reason.NO_CONTRAST: "its groups are never at risk together, beyond what strata and "
        "covariates already tell",
        Reason.NO_FIT: "the Cox model at its best cut cannot be fitted",
    }[Reason(reason)]


@dataclass
class Found:
    """Columns by marker. A fit is [log HR, SE, low, high] for each upper group."""

    reason: Ints
    patients: Ints
    events: Ints
    cuts: Floats
    sizes: Ints  # patients at or below each cut
    chi_square: Floats
    fit: Floats
    firth: Bools
    median_fit: Floats
    median_firth: Bools

    @classmethod
    def of(cls, columns: dict[str, NDArray[Any]]) -> "Found":
        return cls(*(columns[field.name] for field in fields(cls)))


def find(values: Floats, design: Design) -> tuple[Found, Bools]:
    """(what was found, where each marker could be cut), for markers x sorted patients."""
    rules, outcome = design.rules, design.outcome
    missing, ordered = np.isnan(values), np.sort(values, axis=1)
    patients, cuttable = design.n - missing.sum(axis=1), rules.cuttable(ordered)
    events = (~missing[:, outcome.event]).sum(axis=1)
    chi_square, sizes, cuts = search_block(values, ordered, cuttable, design)
    possible = cuttable.any(axis=1) if design.plain else sizes[:, 0] > 0

    # A fixed cut may be fitted although the two groups do exactly as expected.
    contrast = possible & ((chi_square > 0) | bool(rules.fixed))
    cuts = np.where(contrast[:, None], cuts, np.nan)
    fit, firth = fit_at(values, cuts, design)
    even = np.where(contrast[:, None], _even_cuts(ordered, patients, rules.groups), np.nan)
    median_fit, median_firth = fit_at(values, even, design)
    checks = {
        Reason.TOO_FEW: patients < rules.groups * rules.smallest(patients),
        Reason.CONSTANT: ordered[:, 0] == ordered[np.arange(len(values)), patients - 1],
        Reason.TIED: ~possible,
        Reason.NO_EVENTS: events == 0,
        Reason.NO_CONTRAST: ~contrast,
        Reason.NO_FIT: ~np.isfinite(fit).all(axis=(1, 2)),
    }
    reason = np.select(list(checks.values()), list(checks), Reason.NONE)
    found = Found(
        reason, patients, events, cuts, sizes, chi_square, fit, firth, median_fit, median_firth
    )
    return found, cuttable


def fit_at(values: Floats, cuts: Floats, design: Design) -> tuple[Floats, Bools]:
    """(each marker's fit at its cuts, or NaN; whether it needed Firth's penalty)."""
    outcome = design.outcome
    return fit_groups(values, cuts, design.covariates, outcome.time, outcome.event, outcome.stratum)


def _even_cuts(ordered: Floats, patients: Ints, groups: int) -> Floats:
    """The median or the tertiles. One that is also the largest value moves down to the next."""
    ranks = -(-patients[:, None] * np.arange(1, groups) // groups)
    below_top = (ordered < np.take_along_axis(ordered, patients[:, None] - 1, axis=1)).sum(axis=1)
    return np.take_along_axis(ordered, np.minimum(ranks, below_top[:, None]) - 1, axis=1)
