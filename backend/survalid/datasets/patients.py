"""Narrowing a dataset's patients: by the user's filters, and to one sample of each."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from survalid.arrays import Ints
from survalid.datasets import barcodes, names
from survalid.datasets.cells import MISSING, MISSING_NUMBER
from survalid.datasets.columns import Columns, level_key
from survalid.datasets.dataset import by_reason
from survalid.datasets.outcome import COLUMN_FIELDS
from survalid.datasets.ref import DatasetRef
from survalid.datasets.wording import listed, quoted, refusal

_SAMPLE_KIND = ("sample type", "tissue", "tissue type")
_NOBODY = MISSING | MISSING_NUMBER


class Selection:
    """The patients who are still in, and a warning for each reason that others left."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.rows: Ints = np.arange(len(columns.dataset.patients))
        self.warnings: list[str] = []

    def patients(self) -> list[str]:
        everyone = self.columns.dataset.patients
        if len(self.rows) == len(everyone):
            return everyone
        return [everyone[i] for i in self.rows.tolist()]

    def drop(self, rows: Iterable[int], reason: str) -> None:
        patients = self.columns.dataset.patients
        gone = np.zeros(len(patients), bool)
        gone[np.fromiter(rows, np.int64)] = True
        leaving = gone[self.rows]
        self.warnings += map(str, by_reason((patients[i], reason) for i in self.rows[leaving]))
        self.rows = self.rows[~leaving]

    def apply_filters(self, filters: dict[str, list[str]]) -> None:
        for typed, wanted in filters.items():
            name = self.columns.name(typed, "dataset.filters")
            cells = self.columns.text(name)
            keys = {cell: level_key(cell) for cell in set(filter(None, cells))}
            if unknown := [value for value in wanted if level_key(value) not in keys.values()]:
                raise refusal(
                    f"No patient has {listed(unknown)} in {quoted(name)}, which holds "
                    f"{listed(sorted(keys), 20) or 'nothing'}.",
                    "filters",
                )
            chosen = set(map(level_key, wanted))
            self.rows = self.rows[[keys.get(cells[i] or "") in chosen for i in self.rows]]
            if not len(self.rows):
                raise refusal("No patient passes all the filters.", "filters")

    def keep_primary_tumours(self) -> None:
        dataset, rows = self.columns.dataset, self.rows
        surplus = barcodes.surplus(self.patients(), dataset.reading.sample_types)
        for reason in dict.fromkeys(surplus.values()):
            self.drop((rows[i] for i in surplus if surplus[i] == reason), reason)

    def keep_one_sample_each(self, ref: DatasetRef) -> None:
        """Of a patient's samples keep a primary one, and else the first by identifier."""
        dataset = self.columns.dataset
        typed = ref.patient_column or dataset.patient_column
        if typed is None:
            return
        name = self.columns.name(typed, "dataset.patient_column")
        owners = self.columns.text(name)
        if len(set(owners)) == len(owners):
            return
        samples = defaultdict(list)
        for row in self.rows.tolist():
            if (owners[row] or "").casefold() not in _NOBODY:
                samples[owners[row]].append(row)
        outcome = [self.columns.text(n) for f in COLUMN_FIELDS if (n := getattr(ref, f))]
        kinds = [cells for n, cells in dataset.clinical.items() if names.plain(n) in _SAMPLE_KIND]

        def rank(row: int) -> tuple[bool, bool, str]:
            kind = " ".join(cells[row] or "" for cells in kinds).casefold()
            return "normal" in kind, "primary" not in kind, dataset.patients[row]

        extra = []
        for owner, rows in (item for item in samples.items() if len(item[1]) > 1):
            if len({tuple(cells[row] for cells in outcome) for row in rows}) > 1:
                raise refusal(
                    f"{listed(dataset.patients[row] for row in rows)} share the {quoted(name)} "
                    f"{quoted(owner or '')} but differ in outcome. Filter to one sample of each "
                    "patient, or set patient_column to the column that tells patients apart.",
                    "patient_column",
                )
            extra += sorted(rows, key=rank)[1:]
        self.drop(extra, f"a further sample of the same {quoted(name)}")
