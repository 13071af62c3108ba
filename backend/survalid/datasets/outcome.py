"""Choosing an outcome's columns, and reading them as times and events."""

import re
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Bools, Floats, Ints
from survalid.datasets import barcodes, names
from survalid.datasets.columns import Columns
from survalid.datasets.dates import day_numbers
from survalid.datasets.endpoints import Endpoint, find_endpoints
from survalid.datasets.ref import DatasetRef
from survalid.datasets.spelling import Column, number_text
from survalid.datasets.statuses import event_labels, meaning
from survalid.datasets.wording import listed, quoted, refusal
from survalid.schema import YEARS_PER, Unit

COLUMN_FIELDS = ("time", "start_date", "end_date", "last_contact", "event")


@dataclass(frozen=True)
class FollowUp:
    time: Floats  # NaN where it is missing
    event: Bools
    has_status: Bools
    ref: DatasetRef
    warnings: list[str]


def spelled(columns: Columns, ref: DatasetRef) -> DatasetRef:
    """`ref` with its outcome columns in the dataset's own spelling."""
    given = {field: name for field in COLUMN_FIELDS if (name := getattr(ref, field)) is not None}
    if "time" in given and given.keys() & {"start_date", "end_date"}:
        raise refusal("Give either time, or start_date and end_date.", "time")
    return ref.model_copy(update={f: columns.name(n, f"dataset.{f}") for f, n in given.items()})


def is_complete(ref: DatasetRef) -> bool:
    return bool(ref.event and (ref.time or (ref.start_date and ref.end_date)))


def with_endpoint(ref: DatasetRef, endpoint: Endpoint) -> DatasetRef:
    missing = {f: name for f, name in endpoint.model_dump().items() if getattr(ref, f) is None}
    return ref.model_copy(update=missing)


def choose_columns(columns: Columns, ref: DatasetRef) -> DatasetRef:
    """`ref` with its outcome columns filled in, if only one choice makes sense."""
    ref = spelled(columns, ref)
    endpoints = find_endpoints(columns, ref)
    if len(endpoints) == 1 and endpoints[0].sure:
        return with_endpoint(ref, endpoints[0])
    if is_complete(ref):
        return ref
    field = "event" if ref.time or ref.end_date else "time"
    if endpoints:
        choices = "; or ".join(map(str, endpoints[:6]))
        raise refusal(f"Say which outcome to use: {choices}.", field)
    found = listed(columns.dataset.columns, 30) or "none"
    raise refusal(
        "No outcome was recognised. Set event, and either time or start_date and end_date, or add "
        f"a clinical table. The clinical columns are: {found}.",
        field,
    )


def status_cells(columns: Columns, name: str) -> Column:
    """A status column, in which a dash says nothing unless it stands against a plus."""
    cells = columns.text(name)
    levels, dashes = set(cells), {"-", "–"}
    if "+" in levels or levels.isdisjoint(dashes):
        return cells
    return [None if cell in dashes else cell for cell in cells]


def read_follow_up(columns: Columns, ref: DatasetRef, rows: Ints) -> FollowUp:
    """The outcome of these patients, from the columns that `ref` names."""
    assert ref.event is not None
    if ref.event == ref.time:
        raise refusal("The time and the event must be different columns.", "event")
    warnings: list[str] = []
    cells = status_cells(columns, ref.event)
    statuses = np.array(cells, dtype=object)[rows]
    has_status = statuses.astype(bool)
    if ref.event == ref.end_date and ref.last_contact:
        # A date of death is itself the record of the event.
        event, has_status = has_status, np.ones(len(rows), bool)
    else:
        labels = sorted(set(filter(None, cells)))
        if not labels:
            raise refusal(f"{quoted(ref.event)} is empty.", "event")
        events = event_labels(ref.event, labels, ref)
        if len(labels) > 2 or any(meaning(label) is False for label in events):
            rest = listed(label for label in labels if label not in events) or "nothing"
            warnings.append(f"In {quoted(ref.event)}, event: {listed(events)}; censored: {rest}.")
        ref = ref.model_copy(update={"event_value": events[0] if len(events) == 1 else events})
        event = np.any([statuses == label for label in events], axis=0)
    time, unit = _times(columns, ref, rows, event)
    if ref.time_unit and unit and ref.time_unit != unit:
        if ref.time is None:
            time = time * (YEARS_PER[unit] / YEARS_PER[ref.time_unit])
        else:
            warnings.append(
                f"{quoted(ref.time)} seems to be in {unit}s, but is read in {ref.time_unit}s as "
                "time_unit says."
            )
    _check_times(columns, ref, rows, time, event, has_status)
    ref = ref.model_copy(update={"time_unit": ref.time_unit or unit})
    return FollowUp(time, event, has_status, ref, warnings)


def _times(
    columns: Columns, ref: DatasetRef, rows: Ints, event: Bools
) -> tuple[Floats, Unit | None]:
    given = [name for name in (ref.time or ref.end_date, ref.last_contact) if name]
    unit: Unit | None = "day"
    if ref.time is None:
        start, *ends = day_numbers(columns, [ref.start_date or "", *given], rows, ref.date_order)
        times = [end - start for end in ends]
    else:
        times = [columns.numbers(name, rows, "dataset.time") for name in given]
        unit = _unit(columns, ref.time)
        if len({names.unit_of(name) for name in given} - {None}) > 1:
            raise refusal(f"{listed(given)} are in different units.", "last_contact")
    # The last contact of a patient who died is not the time of their death.
    return np.where(np.isnan(times[0]) & ~event, times[-1], times[0]), unit


def _unit(columns: Columns, time: str) -> Unit | None:
    """The unit that the name states, or a column beside it, or TCGA's own convention of days."""
    if unit := names.unit_of(time):
        return unit
    dataset = columns.dataset
    for name in dataset.clinical:
        if names.plain(name) in (f"{names.plain(time)} unit", "time unit"):
            units = {names.unit_of(cell) for cell in dataset.clinical[name] if cell}
            if len(units) > 1:
                raise refusal(f"{quoted(name)} gives the times in several units.", "time")
            return units.pop() if units else None
    tcga = re.fullmatch(r"(OS|DSS|DFI|PFI)\.time|_OS|_RFS", time)
    return "day" if tcga and barcodes.parse(dataset.patients[0]) else None


def _check_times(
    columns: Columns, ref: DatasetRef, rows: Ints, time: Floats, event: Bools, has_status: Bools
) -> None:
    name = quoted(ref.time or ref.end_date or "")
    if len(negative := np.flatnonzero(time < 0)):
        more = f", and so do {len(negative) - 1:,} more" if len(negative) > 1 else ""
        raise refusal(
            f"{name} gives {columns.who(rows[negative[0]])} a negative follow-up time, "
            f"{number_text(float(time[negative[0]]))}{more}. Correct it, or add it to missing.",
            "time",
        )
    censored = has_status & ~event
    if censored.sum() > 2 and np.isnan(time[censored]).all():
        raise refusal(
            f"{name} is blank for every censored patient, and leaving them out would bias the "
            "result. Set last_contact to the column that holds their follow-up.",
            "last_contact",
        )
