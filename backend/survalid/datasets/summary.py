"""What was read, for a user to confirm: the same on upload and from `survalid inspect`."""

from collections import Counter
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from survalid.datasets import scale
from survalid.datasets.cells import to_numbers
from survalid.datasets.cohort import select
from survalid.datasets.columns import Columns
from survalid.datasets.dataset import Dataset, Matching
from survalid.datasets.endpoints import Endpoint, find_endpoints
from survalid.datasets.outcome import (
    COLUMN_FIELDS,
    choose_columns,
    spelled,
    status_cells,
    with_endpoint,
)
from survalid.datasets.ref import DatasetRef
from survalid.datasets.wording import quoted
from survalid.errors import InputError
from survalid.survival.kaplan_meier import Curve, kaplan_meier

_MOST_LEVELS = 40
_CHOICE = {*COLUMN_FIELDS, "time_unit", "date_order", "event_value", "censored_values"}


class Level(BaseModel):
    value: str
    count: int


class ColumnSummary(BaseModel):
    name: str
    kind: Literal["identifier", "number", "category", "text"]
    missing: int
    levels: list[Level] = Field(description="Commonest first; empty if there are over 40.")


class Proposal(BaseModel):
    """The outcome as it would be read. Nothing here is used until it is sent in a spec."""

    choice: dict[str, Any] = Field(default={}, description="Fields for the spec's dataset.")
    doubts: list[str] = Field(default=[], description="What the user should confirm.")
    problem: str | None = Field(default=None, description="Why this choice cannot be used yet.")
    problem_field: str | None = Field(default=None, description="The field that would mend it.")
    statuses: list[Level] = Field(default=[], description="The labels in the event column.")
    patients: int | None = None
    events: int | None = None
    warnings: list[str] = Field(default=[], description="Who is left out under this choice.")
    curve: Curve | None = None


class Summary(BaseModel):
    patients: int
    features: int
    columns: list[str] = Field(description="The clinical columns.")
    warnings: list[str]
    column_details: list[ColumnSummary]
    feature_names: list[str] = Field(description="The first 20.")
    genotypes: bool
    untransformed: bool = Field(description="Whether log2 is worth offering.")
    matching: Matching
    endpoints: list[Endpoint] = Field(description="Every outcome that the columns seem to hold.")
    outcome: Proposal


def summarise(dataset: Dataset, ref: DatasetRef | None = None) -> Summary:
    """Describe a dataset, with the outcome that `ref` chooses or else the likeliest."""
    ref, columns = ref or DatasetRef(), Columns(dataset)
    untransformed = scale.looks_untransformed(dataset.values)
    advice = [scale.LOG2_ADVICE] if untransformed and not ref.log2 else []
    return Summary(
        patients=len(dataset.patients),
        features=len(dataset.features),
        columns=dataset.columns,
        warnings=dataset.warnings + advice,
        column_details=[_describe(columns, name) for name in dataset.clinical],
        feature_names=dataset.features[:20],
        genotypes=dataset.genotypes,
        untransformed=untransformed,
        matching=dataset.matching,
        endpoints=find_endpoints(columns, DatasetRef()),
        outcome=_propose(columns, ref),
    )


def _levels(cells: list[str | None]) -> list[Level]:
    counts = Counter(filter(None, cells)).most_common(_MOST_LEVELS + 1)
    return [Level(value=value, count=n) for value, n in counts if len(counts) <= _MOST_LEVELS]


def _describe(columns: Columns, name: str) -> ColumnSummary:
    cells = columns.text(name)
    levels = _levels(cells)
    kind: Literal["identifier", "number", "category", "text"] = "category" if levels else "text"
    if name in columns.dataset.id_columns:
        kind, levels = "identifier", []
    elif any(cells) and not np.isnan(to_numbers(list(filter(None, cells)))).any():
        kind = "number"
    return ColumnSummary(name=name, kind=kind, missing=cells.count(None), levels=levels)


def _propose(columns: Columns, ref: DatasetRef) -> Proposal:
    proposal, dataset = Proposal(), columns.dataset
    try:
        ref = spelled(columns, ref)
        try:
            ref = choose_columns(columns, ref)
        except InputError as doubt:
            if not (endpoints := find_endpoints(columns, ref)):
                raise
            proposal.doubts.append(str(doubt))
            ref = with_endpoint(ref, endpoints[0])
        proposal.statuses = _levels(status_cells(columns, ref.event or ""))
        cohort = select(dataset, ref, markers=None if dataset.features else [])
    except InputError as error:
        proposal.problem, proposal.problem_field = str(error), error.field
    else:
        ref = cohort.ref
        proposal.patients, proposal.events = len(cohort.patients), int(cohort.event.sum())
        proposal.warnings = cohort.warnings[len(dataset.warnings) :]
        proposal.curve = kaplan_meier(cohort.time, cohort.event, label="All patients")
        if ref.time_unit is None:
            longest = float(cohort.time.max())
            likely = "years" if longest <= 30 else "months" if longest <= 400 else "days"
            proposal.doubts.append(
                f"The unit of {quoted(ref.time or '')} is not stated. Its longest time is "
                f"{longest:g}, which suggests {likely}: set time_unit."
            )
    proposal.choice = ref.model_dump(include=_CHOICE, exclude_defaults=True)
    return proposal
