"""The top features by the Cox score test. Float32 bounds shortlist them, and float64 decides."""

import numpy as np

from survalid.arrays import Floats, Floats32, Ints
from survalid.jit import kernel, simd_kernel
from survalid.signatures.features import WIDTH, Features, aligned, columns
from survalid.signatures.null_model import NullModels, null_models
from survalid.signatures.score_bound import score_bounds
from survalid.signatures.splits import Splits

TIE = 1e-9
_LANES = 16  # features scored at once
_FOLDS_AT_ONCE = 16
_ROWS = 120  # of one matrix product: enough to pay for packing the tile
_BOUNDS = 8_000_000  # held at once


def top_by_score(features: Features, splits: Splits, orders: Ints, m: int) -> Ints:
    """Orders x folds x m features, best first; the first feature wins a tie.

    A feature that does not vary among a fold's patients at risk is never chosen, so -1 may pad
    the list.
    """
    selected = np.empty((len(orders), splits.folds, m), np.int64)
    for first in range(0, splits.folds, _FOLDS_AT_ONCE):
        last = first + _FOLDS_AT_ONCE
        part = splits if splits.folds <= _FOLDS_AT_ONCE else splits.part(first, last)
        null, each = null_models(part), part.folds * features.energy.size
        batch = max(1, min(_ROWS // part.folds, _BOUNDS // each))
        storage = aligned(min(batch, len(orders)) * each)
        for start in range(0, len(orders), batch):
            some = orders[start : start + batch]
            bounds = storage[: len(some) * each].reshape(len(features.high), -1, WIDTH)
            score_bounds(features, part.fold, null, some, bounds)
            chosen = _choose(features, part.fold, null, some, bounds, m)
            selected[start : start + batch, first:last] = chosen
    return selected


@simd_kernel
def _choose(
    features: Features, fold: Ints, null: NullModels, orders: Ints, bounds: Floats32, m: int
) -> Ints:
    """Score features for all folds at once, since folds shortlist much the same ones."""
    folds, tiles = len(null.events), len(bounds)
    selected, scores = np.empty((len(orders), folds, m), np.int64), np.empty((folds, m))
    highest, queue = np.empty((folds, WIDTH), np.float32), np.empty(_LANES, np.int64)
    for b in range(len(orders)):
        order, best, row = orders[b], selected[b], b * folds
        seen, waiting = np.zeros(tiles * WIDTH, np.bool_), 0
        for k in range(folds):
            for a in range(m):
                scores[k, a], best[k, a] = 0.0, -1
            for w in range(WIDTH):
                highest[k, w] = -1.0
        for t in range(tiles):
            for k in range(folds):
                for w in range(WIDTH):
                    highest[k, w] = max(highest[k, w], bounds[t, row + k, w])
        # One pass takes each fold's highest bounds, whose scores let a second skip the rest.
        for seeding in (True, False):
            for k in range(folds):
                floor = _mth_largest(highest[k], m) if seeding else scores[k, m - 1] - TIE
                for w in range(WIDTH):
                    if highest[k, w] < floor:
                        continue
                    for t in range(tiles):
                        bound, j = bounds[t, row + k, w], t * WIDTH + w
                        if bound < max(floor, 0.0) or seen[j]:
                            continue
                        seen[j], queue[waiting] = True, j
                        waiting += 1
                        if waiting == _LANES:
                            _admit(features, fold, null, order, queue, scores, best)
                            floor, waiting = max(floor, scores[k, m - 1] - TIE), 0
            if waiting:
                _admit(features, fold, null, order, queue[:waiting], scores, best)
                waiting = 0
    return selected


@kernel
def _mth_largest(values: Floats32, m: int) -> float:
    best = np.zeros(m)
    for value in values:
        if value > best[m - 1]:
            a = m - 1
            while a and best[a - 1] < value:
                best[a] = best[a - 1]
                a -= 1
            best[a] = value
    return float(best[m - 1])


@kernel
def _admit(
    features: Features,
    fold: Ints,
    null: NullModels,
    order: Ints,
    chosen: Ints,
    scores: Floats,
    selected: Ints,
) -> None:
    """Enter the `chosen` features into each fold's ranking."""
    u, v = score_terms(features, fold, null, order, chosen)
    folds, m = selected.shape
    for k in range(folds):
        for c in range(len(chosen)):
            if v[k, c] == 0.0:
                continue
            score, a = u[k, c] * u[k, c] / v[k, c], m
            while a and (
                selected[k, a - 1] < 0
                or score > scores[k, a - 1] + (TIE if selected[k, a - 1] < chosen[c] else -TIE)
            ):
                if a < m:
                    scores[k, a], selected[k, a] = scores[k, a - 1], selected[k, a - 1]
                a -= 1
            if a < m:
                scores[k, a], selected[k, a] = score, chosen[c]


@simd_kernel
def score_terms(
    features: Features, fold: Ints, null: NullModels, order: Ints, chosen: Ints
) -> tuple[Floats, Floats]:
    """Float64 (U, V), each folds x _LANES, of at most that many features. A constant has V 0."""
    (folds, n), high, low = null.residual.shape, features.high, features.low
    x, later = np.zeros((n, _LANES)), np.zeros((n + 1, _LANES))
    u, v = np.zeros((folds, _LANES)), np.zeros((folds, _LANES))
    incomplete = False
    for c in range(len(chosen)):
        t, w = chosen[c] // WIDTH, chosen[c] % WIDTH
        incomplete |= features.missing[t, w] > 0.0
        for i in range(n):
            x[i, c] = high[t, np.uint64(order[i]), w]
        if len(low):
            for i in range(n):
                x[i, c] += low[t, np.uint64(order[i]), w]
    rows, origin, squares = np.empty(n, np.int64), np.empty(_LANES), np.empty(_LANES)
    for k in range(folds):
        size = 0
        for i in range(n):
            rows[size] = i
            size += fold[i] != k
        if incomplete:
            imputed = columns(features, chosen, order, rows[:size])
            for c in range(len(chosen)):
                for i in range(n):
                    x[i, c] = imputed[c, i]
        # From the value of the last at risk, so that a feature constant among them is exactly 0.
        for c in range(_LANES):
            origin[c], squares[c] = x[rows[size - 1], c], 0.0
        for i in range(n - 1, -1, -1):
            residual, expected, trains = null.residual[k, i], null.expected[k, i], fold[i] != k
            for c in range(_LANES):
                value = (x[i, c] - origin[c]) * trains
                later[i, c] = later[i + 1, c] + value
                u[k, c] += residual * value
                squares[c] += expected * value * value
        for e in range(null.events[k]):
            first, after = np.uint64(null.first[k, e]), np.uint64(null.after[k, e])
            first_weight, after_weight = null.first_weight[k, e], null.after_weight[k, e]
            for c in range(_LANES):
                mean = first_weight * later[first, c] + after_weight * later[after, c]
                v[k, c] += mean * mean
        for c in range(_LANES):
            v[k, c] = squares[c] - v[k, c] if v[k, c] < squares[c] * (1.0 - 1e-12) else 0.0
    return u, v


@kernel
def score_z(features: Features, splits: Splits, order: Ints) -> Floats:
    """Folds x features: every feature's signed score statistic, or 0 if it does not vary."""
    null, p = null_models(splits), len(features.scale)
    z = np.zeros((splits.folds, p))
    for start in range(0, p, _LANES):
        chosen = np.arange(start, min(start + _LANES, p))
        u, v = score_terms(features, splits.fold, null, order, chosen)
        for k in range(splits.folds):
            for c in range(len(chosen)):
                if v[k, c] > 0.0:
                    z[k, start + c] = u[k, c] / np.sqrt(v[k, c])
    return z
