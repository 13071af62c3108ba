"""From tables to a Dataset: lay each out, match their rows, and gather the values."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from survalid.datasets.columns import as_floats
from survalid.datasets.dataset import MISSING_CALL, Dataset
from survalid.datasets.joining import match_records
from survalid.datasets.layout import lay_out_clinical, lay_out_features
from survalid.datasets.orientation import features_in_rows
from survalid.datasets.ref import Reading
from survalid.datasets.table import Numbers, Table, as_index

_BLOCK_VALUES = 2**17


def assemble(table: Table, clinical: Table | None = None, samples: Table | None = None) -> Dataset:
    """The dataset in a table of features, with any clinical table and any that links the two."""
    options = table.source.options
    linked = [other for other in (samples, clinical) if other is not None]
    others = [
        lay_out_clinical(other, options.clinical_id_column if other is clinical else None)
        for other in linked
    ]
    table, records, features = lay_out_features(table, features_in_rows(table, others))
    matched = match_records(records, others)
    rows, records = matched.rows, matched.records
    warnings = [warning for part in (table, *linked) for warning in part.warnings]
    warnings += matched.warnings

    values = _gather(table, features, rows)
    if values.dtype == np.int8 and options.genotypes is None and not table.leading:
        warnings.append(
            "Every value is 0, 1 or 2, so the features are read as genotypes. Set genotypes to "
            "false if they are not."
        )
    patients, feature_names = matched.patients, [table.names[i] for i in features]
    checksum = hashlib.sha256(json.dumps([patients, feature_names, records.columns]).encode())
    checksum.update(values.reshape(-1).data)
    return Dataset(
        patients=patients,
        features=feature_names,
        values=values,
        clinical=records.columns,
        checksum=checksum.hexdigest(),
        warnings=warnings,
        matching=matched.report,
        reading=Reading(**options.model_dump(include=set(Reading.model_fields))),
        lines=records.lines,
        id_columns=records.ids,
        categorical=[name for part in (table, *linked) for name in part.categorical],
        unmeasured=_unmeasured(values),
        patient_column=matched.patient_column,
    )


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
