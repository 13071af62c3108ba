"""From columns of numbers to the rows of a result."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import compress, repeat
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from scipy.special import chdtrc

from survalid.analyses.cutpoint.gather import Gathered
from survalid.analyses.cutpoint.parts import places_of
from survalid.analyses.cutpoint.result import MarkerRow, PooledRow, Skipped
from survalid.analyses.cutpoint.spec import Pooling
from survalid.arrays import Floats
from survalid.cutpoints.estimates import SHRINK_FROM, estimates, shrunk, signed_deviate
from survalid.cutpoints.found import explain
from survalid.cutpoints.large_samples import SMALLEST_P
from survalid.cutpoints.null import false_discovery_rates
from survalid.cutpoints.pooling import pool, stouffer, widened

TINY = float(np.finfo(float).tiny)
_MARKER_ROWS, _POOLED_ROWS = TypeAdapter(list[MarkerRow]), TypeAdapter(list[PooledRow])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A scan's rows hold no cycles, and looking for some while they are made triples the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collector_paused()
def marker_rows(gathered: Gathered) -> list[MarkerRow]:
    """A row for each marker that has a cut, in the order of the data."""
    found, part = gathered.found, gathered.part
    log_p, permutations = gathered.tests.log_p, gathered.tests.permutations
    logs, three = _estimates(gathered), part.design.rules.groups == 3
    if len(gathered.rows) >= SHRINK_FROM and not three:
        logs["shrunk"] = shrunk(found, log_p, logs["adjusted"][:, 0, 0])
    columns: dict[str, Any] = {
        "marker": gathered.markers,
        "cohort": repeat(part.name),
        "patients": found.patients,
        "events": found.events,
        "cut": found.cuts[:, 0],
        "n_low": found.sizes[:, 0],
        "n_high": found.patients - found.sizes[:, -1],
        "chi_square": found.chi_square,
        "p_naive": np.maximum(chdtrc(1 + three, found.chi_square), TINY),
        **_significance(log_p),
        "z": signed_deviate(found, log_p),
        "permutations": permutations,
        "firth": found.firth,
        "median_firth": found.median_firth,
        "hr": _records({name: intervals(log[:, -1]) for name, log in logs.items()}),
    }
    if (family := gathered.family_p()) is not None:
        columns["p_family"] = np.maximum(family, columns["p"])
    if three:
        columns["upper_cut"], columns["n_middle"] = found.cuts[:, 1], np.diff(found.sizes)[:, 0]
        columns["hr_middle"] = _records({name: intervals(log[:, 0]) for name, log in logs.items()})
    return _MARKER_ROWS.validate_python(_records(columns))


def skipped_rows(gathered: Gathered) -> list[Skipped]:
    part, reason, patients = gathered.part, gathered.columns["reason"], gathered.columns["patients"]
    return [
        Skipped(
            marker=part.markers[row],
            cohort=part.name,
            reason=explain(reason[row], patients[row], part.design.rules),
        )
        for row in np.flatnonzero(reason)
    ]


@_collector_paused()
def pooled_rows(cohorts: list[Gathered], union: Gathered, how: Pooling) -> list[PooledRow]:
    """A row for each marker that has a cut in the union and in two or more cohorts."""
    markers = union.markers
    places = [places_of(markers, each.markers) for each in cohorts]
    counts = (np.array(places) >= 0).sum(axis=0)
    kept = counts > 1

    def side_by_side(columns: Iterable[Any]) -> Floats:
        # A marker that a cohort lacks has place -1, where it finds the NaN.
        pairs = zip(columns, places, strict=True)
        return np.column_stack([np.append(column, np.nan)[at[kept]] for column, at in pairs])

    own = [_estimates(each) for each in cohorts]
    pooled = {}
    for name in own[0]:
        fits = [each.found.median_fit if name == "median" else each.found.fit for each in cohorts]
        pooled[name] = pool(
            side_by_side(logs[name][:, -1, 0] for logs in own),
            side_by_side(fit[:, -1, 1] ** 2 for fit in fits),
            reml=how.method == "reml",
            hartung_knapp=how.hartung_knapp,
        )
    deviates = side_by_side(signed_deviate(each.found, each.tests.log_p) for each in cohorts)
    z, log_p = stouffer(deviates - side_by_side(e.columns["drift"][e.rows] for e in cohorts))
    found = union.found
    headline = widened(_estimates(union)["adjusted"], union.columns["disagreement"][union.rows])
    quantiles = (found.sizes / found.patients[:, None])[kept]
    columns: dict[str, Any] = {
        "marker": list(compress(markers, kept)),
        "cohorts": counts[kept],
        "patients": found.patients[kept],
        "events": found.events[kept],
        "hr": intervals(headline[kept, -1]),
        "quantile": quantiles[:, 0],
        "firth": found.firth[kept],
        **_significance(log_p),
        "z": z,
        "random_effects": _records({name: intervals(p.interval) for name, p in pooled.items()}),
        "tau2": pooled["adjusted"].tau2,
        "i2": pooled["adjusted"].i2,
        "p_heterogeneity": np.maximum(pooled["adjusted"].p_heterogeneity, TINY),
    }
    if union.part.design.rules.groups == 3:
        columns |= {"hr_middle": intervals(headline[kept, 0]), "upper_quantile": quantiles[:, 1]}
    return _POOLED_ROWS.validate_python(_records(columns))


def _estimates(gathered: Gathered) -> dict[str, Floats]:
    tests, searched = gathered.tests, not gathered.part.design.rules.fixed
    return estimates(gathered.found, tests.plain, tests.log_effect, searched)


def _significance(log_p: Floats) -> dict[str, Any]:
    # exp(log(0.05)) is not 0.05, and a p at exactly alpha must reject.
    p = np.maximum(np.exp(log_p).round(15), SMALLEST_P)
    return {"p": p, "p_is_bound": p == SMALLEST_P, "q": false_discovery_rates(p)}


def intervals(logs: Floats) -> list[dict[str, float] | None]:
    """Hazard ratios from rows of log [estimate, low, high]; None for a row of NaN."""
    return [
        {"estimate": estimate, "low": low, "high": high} if estimate == estimate else None
        for estimate, low, high in np.exp(logs.clip(-700, 700)).tolist()
    ]


def _records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    lists = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=False)]
