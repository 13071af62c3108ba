"""The patients, features and outcome that one job works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Bools, Floats, Ints
from survalid.datasets import scale
from survalid.datasets.columns import Columns, as_floats
from survalid.datasets.covariates import Covariates, code_covariates
from survalid.datasets.dataset import Dataset
from survalid.datasets.endpoints import find_endpoints
from survalid.datasets.leaks import hidden_outcomes
from survalid.datasets.outcome import COLUMN_FIELDS, choose_columns, read_follow_up
from survalid.datasets.patients import Selection
from survalid.datasets.ref import DatasetRef, Reading
from survalid.datasets.wording import find, listed, quoted, refusal
from survalid.errors import InputError
from survalid.schema import Unit, duration_in


@dataclass(frozen=True)
class Cohort:
    """Made by `select`. With no outcome, `time` and `event` are empty."""

    patients: list[str]
    features: list[str]
    time: Floats
    event: Bools
    ref: DatasetRef  # with everything that was inferred filled in
    warnings: list[str]
    _columns: Columns
    _rows: Ints  # of the patients, in the dataset
    _matrix: NDArray[Any]  # the dataset's own values, or a few named markers
    _matrix_rows: Ints
    _matrix_columns: Ints
    _log2: bool

    @property
    def has_outcome(self) -> bool:
        return len(self.time) > 0

    @property
    def time_unit(self) -> Unit | None:
        return self.ref.time_unit

    @property
    def checksum(self) -> str:
        return self._columns.dataset.checksum

    @property
    def genotypes(self) -> bool:
        return bool(self._matrix.dtype == np.int8)

    @cached_property
    def untransformed(self) -> bool:
        step = max(1, len(self.features) // 500)
        return not self._log2 and scale.looks_untransformed(self._take(slice(None, None, step)))

    @cached_property
    def values(self) -> NDArray[Any]:
        """Features x patients: float64 with NaN, or int8 genotypes with `MISSING_CALL`.

        This is the dataset's own array unless something was left out, so never write to it.
        """
        return self._take(slice(None))

    def floats(self, rows: slice | Sequence[int] | Ints = slice(None)) -> Floats:
        """These features as float64 with NaN for missing, without touching the others."""
        return as_floats(self._take(rows))

    def _take(self, which: slice | Sequence[int] | Ints) -> NDArray[Any]:
        rows = self._matrix_rows[which if isinstance(which, slice) else np.asarray(which, np.int64)]
        patients = self._matrix_columns
        everyone = len(patients) == self._matrix.shape[1]
        if len(rows) and (np.diff(rows) == 1).all():
            run = self._matrix[rows[0] : rows[-1] + 1]
            values = run if everyone else run.take(patients, axis=1)
        else:
            values = self._matrix[rows] if everyone else self._matrix[np.ix_(rows, patients)]
        return scale.log2(values) if self._log2 else values

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.features)}

    def feature_index(self, name: str, field: str | None = None) -> int:
        if name in self._positions:
            return self._positions[name]
        if name in self._columns.dataset.clinical:
            raise InputError(f"{quoted(name)} is a clinical column, not a feature.", field=field)
        return find(name, self.features, "feature", field)

    def column(self, name: str, field: str | None = None) -> list[str]:
        """A column's label for each patient; "" if it has none and `select` was not told of it."""
        cells = self._columns.text(self._columns.name(name, field))
        return [cells[i] or "" for i in self._rows.tolist()]

    def covariates(
        self, names: Sequence[str], levels: Mapping[str, Sequence[str]] | None = None
    ) -> Covariates:
        """These columns as numbers. Another cohort's `levels` give the same coding as there."""
        columns = self._columns
        categorical = [columns.name(name, "dataset.categorical") for name in self.ref.categorical]
        categorical += columns.dataset.categorical
        return code_covariates(columns, names, self._rows, categorical, levels)

    def duration(self, text: str, field: str | None = None) -> float:
        """A duration such as "5 years" in the unit of `time`."""
        if self.time_unit is None:
            raise refusal(
                f"To use {field or 'a duration'} {quoted(text)}, set time_unit: the name "
                f"{quoted(self.ref.time or '')} does not say whether it is in days, months or "
                f"years. Its longest time is {self.time.max(initial=0):g}.",
                "time_unit",
            )
        return duration_in(text, self.time_unit)


def select(
    dataset: Dataset,
    ref: DatasetRef,
    outcome: Literal["required", "optional", "ignored"] = "required",
    *,
    markers: Sequence[str] | None = None,
    columns: Sequence[str] = (),
) -> Cohort:
    """Apply the filters, and read the outcome of the patients who are left.

    `markers` keeps just those features, and may name numeric clinical columns. `columns` are the
    covariates, strata and the like: they are no features, and patients must have them.
    """
    _check_reading(dataset, ref)
    table = Columns(dataset)
    chosen = Selection(table)
    chosen.apply_filters(ref.filters)
    chosen.keep_primary_tumours()
    if markers is None:
        chosen.drop(dataset.unmeasured, "no value for any feature")
    needed = [table.name(name) for name in columns]
    for name in needed:
        absent = (i for i, cell in enumerate(table.text(name)) if cell is None)
        chosen.drop(absent, f"no value in {quoted(name)}")

    time, event = np.full(len(dataset.patients), np.nan), np.zeros(len(dataset.patients), bool)
    named = any(getattr(ref, field) is not None for field in (*COLUMN_FIELDS, "event_value"))
    observed = outcome == "required" or (outcome == "optional" and named)
    if outcome == "optional" and not named and find_endpoints(table, ref):
        try:
            return select(dataset, ref, "required", markers=markers, columns=columns)
        except InputError as error:
            chosen.warnings.append(f"The outcome was not used. {error}")
    if observed:
        rows = chosen.rows
        follow_up = read_follow_up(table, choose_columns(table, ref), rows)
        ref, time[rows], event[rows] = follow_up.ref, follow_up.time, follow_up.event
        chosen.warnings += follow_up.warnings
        chosen.drop(rows[np.isnan(follow_up.time)], "no follow-up time")
        chosen.drop(rows[~follow_up.has_status], "no status")
    chosen.keep_one_sample_each(ref if observed else DatasetRef(patient_column=ref.patient_column))
    rows = chosen.rows
    if not len(rows):
        raise refusal(" ".join(["No patient is left.", *chosen.warnings]), "filters")
    if observed and not event[rows].any():
        raise refusal(f"None of the {len(rows):,} patients has an event.", "event")

    used = [name for field in COLUMN_FIELDS if (name := getattr(ref, field))]
    left_out = {table.name(name) for name in (*used, *ref.filters)}.union(needed)
    if observed and markers is None:
        left_out |= _leaks(dataset, rows, time[rows], event[rows], left_out, chosen.warnings)
    kept = [i for i, name in enumerate(dataset.features) if name not in left_out]
    cohort = Cohort(
        patients=chosen.patients(),
        features=[dataset.features[i] for i in kept],
        time=time[rows] if observed else time[:0],
        event=event[rows] if observed else event[:0],
        ref=ref,
        warnings=[*dataset.warnings, *chosen.warnings],
        _columns=table,
        _rows=rows,
        _matrix=dataset.values,
        _matrix_rows=np.array(kept, dtype=np.int64),
        _matrix_columns=rows,
        _log2=ref.log2,
    )
    if markers is not None:
        cohort = _with_markers(cohort, markers)
    elif not kept:
        raise refusal(
            "The dataset has no features: every column is an identifier, an outcome or clinical. "
            "Add a file of features, or name the markers.",
            "features",
        )
    if ref.log2:
        _check_log2(cohort)
    return cohort


def _leaks(
    dataset: Dataset, rows: Ints, time: Floats, event: Bools, used: set[str], warnings: list[str]
) -> set[str]:
    """The features of a single table that are outcomes by their values, unless all of them are."""
    if dataset.genotypes or dataset.matching.matched_on:
        return set()
    found = [dataset.features[i] for i in hidden_outcomes(dataset.values, rows, time, event)]
    found = [name for name in found if name not in used]
    if not found or used.union(found).issuperset(dataset.features):
        return set()
    warnings.append(
        f"Not used as features, since their values repeat the outcome: {listed(found)}. Add any "
        "other outcome columns to clinical_columns."
    )
    return set(found)


def _with_markers(cohort: Cohort, markers: Sequence[str]) -> Cohort:
    table, rows = cohort._columns, cohort._rows
    names = list(dict.fromkeys(table.name(name, "markers", "marker") for name in markers))
    if all(name in table.feature_rows for name in names):
        positions = np.array([table.feature_rows[name] for name in names], dtype=np.int64)
        return replace(cohort, features=names, _matrix_rows=positions)

    def values(name: str) -> Floats:
        # A gene comes before a clinical column of the same name, such as its staining.
        if name in table.feature_rows:
            return table.feature(name)[rows]
        return table.numbers(name, rows, "markers")

    return replace(
        cohort,
        features=names,
        _matrix=np.array([values(name) for name in names]),
        _matrix_rows=np.arange(len(names)),
        _matrix_columns=np.arange(len(rows)),
    )


def _check_reading(dataset: Dataset, ref: DatasetRef) -> None:
    """An option that came too late to act must not look as if it had."""
    for option, field in Reading.model_fields.items():
        if getattr(ref, option) not in (field.default, getattr(dataset.reading, option)):
            raise refusal(f"{option} acts when files are read: upload them again with it.", option)


def _check_log2(cohort: Cohort) -> None:
    if cohort.genotypes:
        raise refusal("log2 does not apply to genotypes.", "log2")
    raw = replace(cohort, _log2=False)
    for start in range(0, len(raw.features), 1024):
        negative = (raw.floats(slice(start, start + 1024)) < 0).any(axis=1)
        if negative.any():
            raise refusal(
                f"log2 cannot be taken: {quoted(raw.features[start + int(negative.argmax())])} "
                "has negative values, so the data may be logarithms already.",
                "log2",
            )
