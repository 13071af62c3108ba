"""From tables to a Dataset: lay each out, match their rows, and gather the values."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from survalid.datasets import barcodes, names
from survalid.datasets.columns import as_floats
from survalid.datasets.dataset import MISSING_CALL, Dataset, Matching, by_reason
from survalid.datasets.layout import lay_out_clinical, lay_out_features
from survalid.datasets.matching import Pairing, pair
from survalid.datasets.orientation import features_in_rows
from survalid.datasets.records import Records
from survalid.datasets.ref import Reading
from survalid.datasets.table import Numbers, Table, as_index
from survalid.datasets.wording import counted, listed, quoted

_BLOCK_VALUES = 2**17


def assemble(table: Table, clinical: Table | None = None, samples: Table | None = None) -> Dataset:
    source, options = table.source, table.source.options
    linked = [other for other in (samples, clinical) if other is not None]
    others = [
        lay_out_clinical(other, options.clinical_id_column if other is clinical else None)
        for other in linked
    ]
    table, records, features = lay_out_features(table, features_in_rows(table, others))
    identifiers = records.identifiers()
    _refuse_repeats(records, identifiers)
    warnings = [warning for part in (table, *linked) for warning in part.warnings]

    # A matrix alone keeps every sample, as there is no outcome yet to count a patient twice in.
    alone = not others and not any(map(names.is_outcome, records.columns))
    reasons = {} if alone else barcodes.surplus(identifiers, options.sample_types)
    rows = [i for i in range(len(records)) if i not in reasons]
    if not rows:
        raise source.error(
            "no sample is a primary tumour. Set sample_types to the codes to use, such as 06.",
            "sample_types",
        )
    records = records.take(rows)
    matching = Matching(samples=len(identifiers), matched=0)
    unused: list[tuple[str, str]] = []
    shared = None
    for other in others:
        pairing = pair(records, other)
        reason = f"no row in {other.source.name}"
        reasons |= {row: reason for i, row in enumerate(rows) if i not in pairing.rows}
        rows = [rows[i] for i in pairing.rows]
        records = _joined(records, other, pairing, warnings)
        matching.clinical_rows, matching.matched_on = len(other), [pairing.left, pairing.right]
        used = {other.columns[pairing.right][i] for i in pairing.rows.values()}
        absent = [c for c in other.columns[pairing.right] if c not in used]
        unused = [
            (cell or "(blank)", f"in {other.source.name}, but with no sample to use")
            for cell in absent
        ]
        shared = pairing.left if len(used) < len(rows) else shared
    matching.matched = len(rows)
    matching.dropped = by_reason([*((identifiers[i], r) for i, r in reasons.items()), *unused])
    warnings += map(str, matching.dropped)

    values = _gather(table, features, rows)
    if values.dtype == np.int8 and options.genotypes is None and not table.leading:
        warnings.append(
            "Every value is 0, 1 or 2, so the features are read as genotypes. Set genotypes to "
            "false if they are not."
        )
    patients, feature_names = [identifiers[i] for i in rows], [table.names[i] for i in features]
    checksum = hashlib.sha256(json.dumps([patients, feature_names, records.columns]).encode())
    checksum.update(values.reshape(-1).data)
    return Dataset(
        patients=patients,
        features=feature_names,
        values=values,
        clinical=records.columns,
        checksum=checksum.hexdigest(),
        warnings=warnings,
        matching=matching,
        reading=Reading(**options.model_dump(include=set(Reading.model_fields))),
        lines=records.lines,
        id_columns=records.ids,
        categorical=[name for part in (table, *linked) for name in part.categorical],
        unmeasured=_unmeasured(values),
        patient_column=shared or next(filter(names.is_patient_id, records.columns), None),
    )


def _refuse_repeats(records: Records, identifiers: list[str]) -> None:
    if len(set(identifiers)) == len(identifiers):
        return
    repeated = [name for name, count in Counter(identifiers).items() if count > 1]
    lines = [n for n, i in zip(records.lines, identifiers, strict=True) if i == repeated[0]]
    where = f" (first on lines {lines[0]} and {lines[1]})" if lines[0] else ""
    raise records.source.error(
        f"these patients or samples occur more than once{where}: {listed(repeated)}. Keep one "
        "of each, or set id_column if another column identifies them.",
        "id_column",
    )


def _joined(left: Records, right: Records, pairing: Pairing, warnings: list[str]) -> Records:
    """The matched rows with the columns of both tables."""
    ours, theirs = left.take(list(pairing.rows)), right.take(list(pairing.rows.values()))
    if pairing.respelled:
        warnings.append(
            f"{counted(pairing.respelled, 'identifier')} matched those of {right.source.name} "
            "only apart from letter case, punctuation or leading zeros."
        )
    columns = dict(ours.columns)
    for name, cells in theirs.columns.items():
        if name in ours.ids and name in theirs.ids:
            continue
        if columns.get(name, cells) != cells:
            renamed = f"{name} ({left.source.role})"
            columns[renamed] = columns[name]
            warnings.append(
                f"Both files have a column {quoted(name)}, and they differ. That of "
                f"{left.source.name} is now called {quoted(renamed)}."
            )
        columns[name] = cells
    ids = list(dict.fromkeys([*ours.ids, *theirs.ids]))
    return replace(ours, ids=ids, columns=columns, lines=theirs.lines)


def _gather(table: Table, features: list[int], rows: list[int]) -> NDArray[Any]:
    """Features x patients: int8 if they are genotypes, and else float64."""
    wanted = table.source.options.genotypes
    if wanted is not False and features:
        calls = np.empty((len(features), len(rows)), np.int8)
        for part, numbers in _blocks(table, features, rows):
            absent = np.isnan(numbers)
            if not (absent | (numbers == 0) | (numbers == 1) | (numbers == 2)).all():
                break
            calls[part] = np.where(absent, MISSING_CALL, numbers)
        else:
            # Without a 2 they could as well be flags for mutations.
            if wanted or table.leading or calls.max() == 2:
                return calls
        if wanted:
            raise table.source.error("genotypes must be 0, 1, 2 or missing.", "genotypes")
    values = np.empty((len(features), len(rows)))
    for part, numbers in _blocks(table, features, rows):
        values[part] = numbers
    return values


def _blocks(table: Table, features: list[int], rows: list[int]) -> Iterator[tuple[slice, Numbers]]:
    """A few features at a time, so that no second copy of the matrix is made."""
    step, patients = max(1, _BLOCK_VALUES // len(table.numbers)), as_index(rows)
    for start in range(0, len(features), step):
        part = slice(start, start + step)
        yield part, table.numbers.T[as_index(features[part])][:, patients]


def _unmeasured(values: NDArray[Any]) -> list[int]:
    if len(values) < 2:
        return []
    left = np.arange(values.shape[1])
    for start in range(0, len(values), 256):
        left = left[np.isnan(as_floats(values[start : start + 256].take(left, axis=1))).all(axis=0)]
        if not len(left):
            break
    return list(left.tolist())
