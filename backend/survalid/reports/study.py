"""What every report on real outcomes says about its data."""

from collections.abc import Iterable

from survalid.analyses.base import Result
from survalid.datasets.ref import DatasetRef
from survalid.reports.view import Fact
from survalid.reports.words import count, sentences, series


def patients_fact(patients: int, events: int, ref: DatasetRef | None) -> Fact:
    """The counts, with the status that was read as the event: the quickest check of the input."""
    meaning = ""
    if ref and ref.event and (value := ref.event_value):
        meaning = f" ({ref.event} = {value if isinstance(value, str) else ' or '.join(value)})"
    return Fact(label="Patients", value=f"{patients:,}", note=count(events, "event") + meaning)


def preparation(refs: Iterable[DatasetRef | None]) -> str:
    """The filters and transforms that were applied, for a methods paragraph."""
    parts: list[str] = []
    for ref in filter(None, refs):
        rules = [f"{column} was {' or '.join(kept)}" for column, kept in ref.filters.items()]
        parts += [f"Patients were included if {series(rules)}."] * bool(rules)
        parts += ["Values were log2-transformed, with zeros set to 0.1."] * ref.log2
    return sentences(*dict.fromkeys(parts))


def software(result: Result) -> str:
    """The last sentence of a methods paragraph."""
    return f"Calculations used Survalid {result.version}, with random seed {result.spec.seed}."
