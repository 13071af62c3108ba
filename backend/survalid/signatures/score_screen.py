"""The top features by the Cox score test. Float32 bounds shortlist them, and float64 decides."""

import numpy as np

from survalid.arrays import Bools, Floats, Floats32, Ints
from survalid.jit import kernel, simd_kernel
from survalid.signatures.features import WIDTH, Features, aligned, columns
from survalid.signatures.null_model import NullModels, null_models
from survalid.signatures.score_bound import score_bounds
from survalid.signatures.splits import Splits

TIE = 1e-9
LANES = 16  # features scored at once
FOLDS_AT_ONCE = 16
_ROWS = 120  # of one matrix product: enough to pay for packing the tile
_BOUNDS = 8_000_000  # held at once


def top_by_score(features: Features, splits: Splits, orders: Ints, m: int) -> Ints:
    """Orders x folds x m features, best first; the first feature wins a tie.

    A feature that does not vary among a fold's patients at risk is never chosen, so -1 may pad
    the list.
    """
    parts = []
    for first in range(0, splits.folds, FOLDS_AT_ONCE):
        last = first + FOLDS_AT_ONCE
        part = splits if splits.folds <= FOLDS_AT_ONCE else splits.part(first, last)
        batch = max(1, min(_ROWS, _BOUNDS // features.energy.size) // part.folds)
        parts.append(_screen(features, part, orders, m, batch))
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)


@kernel
def _screen(features: Features, splits: Splits, orders: Ints, m: int, batch: int) -> Ints:
    count, folds, tiles = len(orders), splits.folds, len(features.high)
    null, selected = null_models(splits), np.full((count, folds, m), -1)
    seen = np.zeros(tiles * WIDTH, np.bool_)
    storage = aligned(tiles * min(batch, count) * folds * WIDTH)
    for start in range(0, count, batch):
        some = orders[start : start + batch]
        rows = len(some) * folds
        bounds = storage[: tiles * rows * WIDTH].reshape((tiles, rows, WIDTH))
        score_bounds(features, splits.fold, null, some, bounds)
        for b in range(len(some)):
            own = selected[start + b]
            _choose(features, splits.fold, null, some[b], bounds, b * folds, seen, own)
    return selected


@simd_kernel
def _choose(
    features: Features,
    fold: Ints,
    null: NullModels,
    order: Ints,
    bounds: Floats32,
    row: int,
    seen: Bools,
    selected: Ints,
) -> None:
    """Score features for all folds at once, since folds shortlist much the same ones."""
    (folds, m), tiles = selected.shape, len(bounds)
    highest, scores = np.full((folds, WIDTH), np.float32(-1.0)), np.zeros((folds, m))
    for t in range(tiles):
        for k in range(folds):
            for w in range(WIDTH):
                highest[k, w] = max(highest[k, w], bounds[t, row + k, w])
    for j in range(len(seen)):
        seen[j] = False
    queue, waiting = np.empty(LANES, np.int64), 0
    # The first pass takes each fold's highest bounds, whose scores let the second skip the rest.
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
                    if waiting == LANES:
                        _admit(features, fold, null, order, queue, scores, selected)
                        floor, waiting = max(floor, scores[k, m - 1] - TIE), 0
        if waiting:
            _admit(features, fold, null, order, queue[:waiting], scores, selected)
            waiting = 0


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
    """(U, V), each folds x LANES, of up to LANES features in float64. V is 0 with no variation."""
    (folds, n), high, low = null.residual.shape, features.high, features.low
    x, later = np.zeros((n, LANES)), np.zeros((n + 1, LANES))
    u, v = np.zeros((folds, LANES)), np.zeros((folds, LANES))
    incomplete = False
    for c in range(len(chosen)):
        t, w = chosen[c] // WIDTH, chosen[c] % WIDTH
        incomplete |= features.missing[t, w] > 0.0
        for i in range(n):
            x[i, c] = high[t, np.uint64(order[i]), w]
        if len(low):
            for i in range(n):
                x[i, c] += low[t, np.uint64(order[i]), w]
    rows, origin, squares = np.empty(n, np.int64), np.empty(LANES), np.empty(LANES)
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
        for c in range(LANES):
            origin[c], squares[c] = x[rows[size - 1], c], 0.0
        for i in range(n - 1, -1, -1):
            residual, expected, trains = null.residual[k, i], null.expected[k, i], fold[i] != k
            for c in range(LANES):
                value = (x[i, c] - origin[c]) * trains
                later[i, c] = later[i + 1, c] + value
                u[k, c] += residual * value
                squares[c] += expected * value * value
        for e in range(null.events[k]):
            first, after = np.uint64(null.first[k, e]), np.uint64(null.after[k, e])
            first_weight, after_weight = null.first_weight[k, e], null.after_weight[k, e]
            for c in range(LANES):
                mean = first_weight * later[first, c] + after_weight * later[after, c]
                v[k, c] += mean * mean
        for c in range(LANES):
            v[k, c] = squares[c] - v[k, c] if v[k, c] < squares[c] * (1.0 - 1e-12) else 0.0
    return u, v


@kernel
def score_z(features: Features, splits: Splits, order: Ints) -> Floats:
    """Folds x features: every feature's signed score statistic, or 0 if it does not vary."""
    null, p = null_models(splits), len(features.scale)
    z = np.zeros((splits.folds, p))
    for start in range(0, p, LANES):
        chosen = np.arange(start, min(start + LANES, p))
        u, v = score_terms(features, splits.fold, null, order, chosen)
        for k in range(splits.folds):
            for c in range(len(chosen)):
                if v[k, c] > 0.0:
                    z[k, start + c] = u[k, c] / np.sqrt(v[k, c])
    return z
