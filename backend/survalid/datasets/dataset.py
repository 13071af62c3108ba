"""What was read from a user's files, before any outcome is chosen."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from numpy.typing import NDArray
from pydantic import BaseModel, Field

from survalid.datasets.ref import Reading
from survalid.datasets.wording import listed

MISSING_CALL = -1


class Dropped(BaseModel):
    """Those who were left out for one reason."""

    reason: str
    count: int
    identifiers: list[str] = Field(description="The first 1,000 of them.")

    def __str__(self) -> str:
        more = f" and {self.count - 10:,} more" if self.count > 10 else ""
        return f"Left out {self.count:,} ({self.reason}): {listed(self.identifiers[:10])}{more}."


def by_reason(pairs: Iterable[tuple[str, str]]) -> list[Dropped]:
    """(identifier, reason) pairs, grouped."""
    groups = defaultdict(list)
    for identifier, reason in pairs:
        groups[reason].append(identifier)
    return [Dropped(reason=r, count=len(ids), identifiers=ids[:1000]) for r, ids in groups.items()]


class Matching(BaseModel):
    """Who was in the files, and who is in the dataset."""

    samples: int = Field(description="Samples in the features file.")
    clinical_rows: int | None = Field(default=None, description="Rows of the clinical file.")
    matched: int
    matched_on: list[str] = Field(default=[], description="The columns that were compared.")
    dropped: list[Dropped] = []


@dataclass(frozen=True)
class Dataset:
    """Matched patients with their features and clinical columns.

    `values` is features x patients and may be a read-only memory map: float64 with NaN for
    missing, or int8 for genotypes with `MISSING_CALL`. Each column of `clinical` has a cell for
    each patient, in the same order, of text or None.
    """

    patients: list[str]
    features: list[str]
    values: NDArray[Any]
    clinical: dict[str, list[str | None]]
    checksum: str
    warnings: list[str]
    matching: Matching
    reading: Reading  # the options that it was read with
    lines: list[int]  # of each patient's clinical row in its file, or 0
    id_columns: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)  # by their type in a DataFrame
    unmeasured: list[int] = field(default_factory=list)  # patients with no value at all
    patient_column: str | None = None  # where samples of one patient share a value

    @property
    def columns(self) -> list[str]:
        return list(self.clinical)

    @property
    def genotypes(self) -> bool:
        return bool(self.values.dtype == "int8")

    def to_json(self) -> str:
        """Everything but `values`, in ASCII."""
        parts = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "values"}
        return json.dumps(parts, default=lambda model: model.model_dump(exclude_defaults=True))

    @classmethod
    def from_json(cls, text: str | bytes, values: NDArray[Any]) -> "Dataset":
        parts = json.loads(text)
        parts |= {"matching": Matching(**parts["matching"]), "reading": Reading(**parts["reading"])}
        return cls(values=values, **parts)
