"""The cohorts of a job, each ready to be searched, and their union for the pooled estimate."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survalid.analyses.base import Loader
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.pooling import share_below
from survalid.cutpoints.search import Search
from survalid.datasets.cohort import Cohort, select
from survalid.datasets.ref import DatasetRef
from survalid.errors import InputError
from survalid.schema import TimeUnit
from survalid.survival.outcome import sort_outcome

# Up to this many markers, and rows over all cohorts, each row gets its own null and its figures.
FEW_MARKERS, FEW_ROWS = 10, 50


@dataclass(frozen=True)
class Part:
    """Patients who are searched together. `read(rows)` gives markers x sorted patients."""

    name: str | None
    markers: list[str]
    design: Design
    read: Callable[[Ints], Floats]
    shares_null: bool
    time_unit: TimeUnit | None = None
    cohort: Ints | None = None  # each patient's, in the union of several
    _searches: dict[int, Search] = field(default_factory=dict, init=False)

    def search(self, row: int) -> Search:
        """One marker's search. Those of a few markers are kept, since each step asks again."""
        search = self._searches.get(row) or Search(self.read(np.array([row]))[0], self.design)
        if len(self.markers) <= FEW_MARKERS:
            self._searches[row] = search
        return search

    @cached_property
    def reference(self) -> Search | None:
        """A complete marker with no ties, if its null can serve the others."""
        if not self.shares_null:
            return None
        rank = np.arange(self.design.n, dtype=np.float64)
        if self.cohort is not None:  # every marker interleaves the cohorts alike
            sizes = np.bincount(self.cohort)
            share = (rank - (np.cumsum(sizes) - sizes)[self.cohort]) / sizes[self.cohort]
            rank = np.argsort(np.argsort(share, kind="stable")).astype(np.float64)
        search = Search(rank, self.design)
        return search if search.possible else None

    def among(self, keep: Bools) -> "Part":
        """The same markers in some of the patients."""
        return replace(
            self,
            design=self.design.among(keep),
            read=lambda rows: self.read(rows).compress(keep, axis=1),
        )


class Opened(NamedTuple):
    """What a spec names, once read."""

    spec: CutpointSpec
    parts: list[Part]
    warnings: list[str]
    checksum: str


def open_parts(spec: CutpointSpec, load: Loader) -> Opened:
    """Read each cohort. One that is too small to cut is left out with a warning."""
    cohorts: dict[str | None, Cohort] = {}
    if spec.dataset is not None:
        cohorts[None] = _select(spec, None, spec.dataset, load)
    name: str | None
    for name, ref in (spec.datasets or {}).items():
        cohorts[name] = _select(spec, name, ref, load)
    warnings = [
        text if name is None else f"{name}: {text}"
        for name, cohort in cohorts.items()
        for text in cohort.warnings
    ]
    members: list[tuple[str | None, Cohort, Ints]] = [
        (name, cohort, np.arange(len(cohort.patients))) for name, cohort in cohorts.items()
    ]
    if spec.cohort is not None:
        places = defaultdict(list)
        for patient, label in enumerate(cohorts[None].column(spec.cohort)):
            places[label].append(patient)
        members = [(label, cohorts[None], np.array(at)) for label, at in places.items()]

    rules, parts, faults = _rules(spec), [], []
    for name, cohort, at in members:
        smallest = rules.smallest(len(at))
        if len(at) < rules.groups * smallest:
            fault = (
                f"{len(at)} patients are too few for {rules.groups} groups of {smallest} or more"
            )
            faults.append((name, f"{fault} (see min_group)"))
        elif not cohort.event[at].any():
            faults.append((name, "no patient has an event"))
        else:
            parts.append(_part(spec, rules, name, cohort, at))
    if not parts:
        name, fault = faults[0]
        if name is None:
            raise InputError(f"Nothing can be cut: {fault}", field="min_group")
        raise InputError(f"No cohort can be cut. In {name!r}, {fault}", field="cohort")
    warnings += [f"Cohort {name!r} is left out: {fault}." for name, fault in faults[:20]]
    if faults[20:]:
        warnings.append(f"{len(faults) - 20:,} more cohorts are left out for such reasons.")
    if len(parts) == 1 and parts[0].name is not None:
        warnings.append(f"{parts[0].name!r} is the only cohort, so nothing is pooled.")

    filled = {name: cohort.ref for name, cohort in cohorts.items()}
    update = {"datasets": filled} if spec.datasets else {"dataset": filled[None]}
    checksums = [cohort.checksum for cohort in cohorts.values()]
    joint = hashlib.sha256("".join(checksums).encode()).hexdigest()
    checksum = joint if spec.datasets else checksums[0]
    return Opened(spec.model_copy(update=update), parts, warnings, checksum)


def _select(spec: CutpointSpec, name: str | None, ref: DatasetRef, load: Loader) -> Cohort:
    columns = [*spec.covariates, *spec.strata_columns, *filter(None, [spec.cohort])]
    markers = None if spec.markers == "all" else list(dict.fromkeys(spec.markers))
    if both := [marker for marker in markers or [] if marker in columns]:
        raise InputError(
            f"{both[0]!r} cannot be a marker and also a covariate, stratum or cohort",
            field="markers",
        )
    try:
        return select(load(ref), ref, markers=markers, columns=columns)
    except InputError as error:
        if name is None:
            raise
        path = error.field and error.field.replace("dataset.", f"datasets.{name}.", 1)
        raise type(error)(f"{name}: {error}", field=path) from None


def _rules(spec: CutpointSpec) -> Rules:
    return Rules(
        share=spec.min_group.share,
        patients=spec.min_group.patients,
        groups=spec.groups,
        maxstat=spec.statistic == "maxstat",
        fixed=spec.fixed_cuts,
        fixed_quantiles=spec.cut_scale == "quantile",
    )


def _part(spec: CutpointSpec, rules: Rules, name: str | None, cohort: Cohort, at: Ints) -> Part:
    strata = covariates = None
    if spec.strata_columns:
        labels = np.column_stack([np.array(cohort.column(c))[at] for c in spec.strata_columns])
        strata = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
        if strata.max() >= len(at) / 2:
            raise InputError(
                f"strata puts {len(at):,} patients into {strata.max() + 1:,} groups, too small to "
                "compare within. A measurement such as age belongs in covariates",
                field="strata",
            )
    if spec.covariates:
        covariates = cohort.covariates(spec.covariates).values[:, at]
    design = Design.of(
        cohort.time[at], cohort.event[at], rules, strata=strata, covariates=covariates
    )
    terms, events = design.terms, cohort.event[at].sum()
    if terms >= events:
        where = "" if name is None else f" in {name!r}"
        raise InputError(
            f"The covariates take {terms} terms (up to three for a number, one for each further "
            f"category), but there are only {events} events{where}. Adjust for fewer",
            field="covariates",
        )
    columns = at[design.outcome.order]
    return Part(
        name,
        cohort.features,
        design,
        lambda rows: cohort.floats(rows).take(columns, axis=1),
        shares_null=strata is None and covariates is None and not rules.fixed,
        time_unit=cohort.time_unit,
    )


def unite(parts: list[Part]) -> Part:
    """All cohorts as strata of one, with each marker as its rank within the cohort."""
    from scipy.linalg import block_diag  # slow to import, and one cohort does without

    designs = [part.design for part in parts]
    rules, outcomes = designs[0].rules, [design.outcome for design in designs]
    starts = np.cumsum([0, *(design.n for design in designs)])
    # Each cohort is sorted already and the sort is stable, so the patients keep their places.
    outcome = sort_outcome(
        np.concatenate([each.time for each in outcomes]),
        np.concatenate([each.event for each in outcomes]),
        np.concatenate([each.stratum + at for each, at in zip(outcomes, starts, strict=False)]),
    )
    counts = Counter(marker for part in parts for marker in part.markers)
    markers = [marker for marker, count in counts.items() if count > 1]
    own_rows = [places_of(markers, part.markers) for part in parts]

    def read(rows: Ints) -> Floats:
        united = np.full((len(rows), starts[-1]), np.nan)
        for part, own, start in zip(parts, own_rows, starts, strict=False):
            has = own[rows] >= 0
            if has.any():
                ranked = _ranked(part.read(own[rows][has]), part.design)
                united[has, start : start + part.design.n] = ranked
        return united

    if rules.fixed:
        rules = replace(rules, fixed=(0.0, 1.0)[: len(rules.fixed)], fixed_quantiles=False)
    # Each cohort keeps its own coefficients, since its covariates may be coded in its own way.
    covariates = np.ascontiguousarray(block_diag(*(design.covariates for design in designs)))
    cohort = np.repeat(np.arange(len(parts)), np.diff(starts))
    shares_null = all(part.shares_null for part in parts)
    return Part(None, markers, Design(outcome, covariates, rules), read, shares_null, None, cohort)


def places_of(wanted: Iterable[str], markers: Iterable[str]) -> Ints:
    """Where each wanted marker stands among `markers`, or -1."""
    place = {marker: at for at, marker in enumerate(markers)}
    return np.array([place.get(marker, -1) for marker in wanted], dtype=np.int64)


def _ranked(values: Floats, design: Design) -> Floats:
    """Markers on a scale common to all cohorts; NaN throughout for one that has no cut here."""
    ranked = share_below(values)
    if design.rules.groups == 2 and not design.rules.fixed:
        ranked[~design.rules.cuttable(np.sort(values, axis=1)).any(axis=1)] = np.nan
        return ranked
    for marker, out in zip(values, ranked, strict=True):
        search = Search(marker, design)
        if not search.possible:
            out[:] = np.nan
        elif design.rules.fixed:
            out[search.present] = np.searchsorted(search.fixed_cuts(), search.x)
    return ranked
