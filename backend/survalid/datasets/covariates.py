"""Clinical columns as the rows of a design matrix."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.datasets.cells import to_numbers
from survalid.datasets.columns import Columns, level_key
from survalid.datasets.wording import listed, quoted
from survalid.errors import InputError

_MOST_LEVELS = 50


@dataclass(frozen=True)
class Covariates:
    values: Floats  # terms x patients
    labels: list[str]  # "age", or "stage=III" for a level against the reference
    levels: dict[str, list[str]]  # of each categorical covariate, with the reference first


def code_covariates(
    columns: Columns,
    names: Sequence[str],
    rows: Ints,
    categorical: Sequence[str],
    saved: Mapping[str, Sequence[str]] | None,
) -> Covariates:
    """Numbers stand as they are. A category gets a 0/1 term for all but its commonest level."""
    terms: dict[str, Floats] = {}
    levels: dict[str, list[str]] = {}
    for typed in names:
        name = columns.name(typed, "covariates")
        column = columns.text(name)
        cells = [column[i] or "" for i in rows]
        if "" in cells:
            who = columns.who(rows[cells.index("")])
            raise InputError(f"{quoted(name)} is missing for {who}.", field="covariates")
        counts = Counter(cells)
        words = int(np.isnan(to_numbers(list(counts))).sum())
        # A few words among many numbers are slips, which `numbers` refuses by name.
        numeric = name not in categorical and (not words or len(counts) - words > max(10, words))
        if numeric if saved is None else typed not in saved:
            terms[typed] = columns.numbers(name, rows, "covariates")
            if np.isnan(terms[typed]).any():
                raise InputError(
                    f"{quoted(name)} has gaps; add them to missing.", field="covariates"
                )
            continue
        order = list(saved[typed]) if saved else sorted(counts, key=lambda c: (-counts[c], c))
        if len(order) > _MOST_LEVELS:
            raise InputError(
                f"{quoted(name)} has {len(order):,} different values, and a categorical covariate "
                f"may have {_MOST_LEVELS}.",
                field="covariates",
            )
        position = {level_key(level): i for i, level in enumerate(order)}
        codes = {cell: position.get(level_key(cell), -1) for cell in counts}
        if unseen := [cell for cell, code in codes.items() if code < 0]:
            raise InputError(
                f"{quoted(name)} holds {listed(unseen)}, but the model knows only {listed(order)}.",
                field="covariates",
            )
        coded = np.array([codes[cell] for cell in cells])
        terms |= {f"{typed}={level}": 1.0 * (coded == i) for i, level in enumerate(order) if i}
        levels[typed] = order
    values = np.array(list(terms.values()), dtype=np.float64).reshape(len(terms), len(rows))
    return Covariates(values, list(terms), levels)
