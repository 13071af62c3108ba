"""Which columns look like an outcome, and which time goes with which status."""

import re
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel, Field

from survalid.datasets import names
from survalid.datasets.columns import Columns
from survalid.datasets.ref import DatasetRef
from survalid.datasets.statuses import MOST_STATUSES

_START = re.compile(r"\b(diagnos|dx|surg|start|entry|enrol|random|baseline|inclusion|operation)")
_LAST = re.compile(r"\b(last|end|exit|stop|follow|fu\b|contact|censor)")


class Endpoint(BaseModel):
    """Columns that together give an outcome, under the names of the spec's fields."""

    time: str | None = None
    start_date: str | None = None
    end_date: str | None = None
    last_contact: str | None = None
    event: str
    sure: bool = Field(default=True, exclude=True)

    def __str__(self) -> str:
        parts = self.model_dump(exclude_none=True)
        return " and ".join(f"{field} {name!r}" for field, name in parts.items())


def find_endpoints(columns: Columns, ref: DatasetRef) -> list[Endpoint]:
    """The endpoints that agree with the columns which `ref` names; overall survival first."""
    times, statuses = _candidates(columns)
    if ref.event is not None and ref.event not in statuses:
        statuses.append(ref.event)
    if ref.time is not None and ref.time not in times:
        times.append(ref.time)
    times = [name for name in times if name != ref.event]
    statuses = [name for name in statuses if name != ref.time]
    if ref.start_date or ref.end_date or (not times and ref.time is None):
        found = list(_from_dates(columns, ref, statuses))
    else:
        found = _from_times(times, statuses, ref)
    found = [
        endpoint
        for endpoint in found
        if ref.event in (None, endpoint.event) and ref.time in (None, endpoint.time)
    ]
    rank = {"os": 0, "~os": 1}
    return sorted(found, key=lambda e: rank.get(names.endpoint_of(e.time or e.event), 2))


def _candidates(columns: Columns) -> tuple[list[str], list[str]]:
    times, statuses = [], []
    for name in filter(names.is_outcome, columns.dataset.clinical):
        words, numbers = set(names.words(name)), columns.parsed(name)
        numbers = numbers[~np.isnan(numbers)]
        if words & names.TIME or names.unit_of(name):
            calendar = words == {"year"} and (numbers > 1800).all()
            if len(numbers) and not calendar:
                times.append(name)
            continue
        levels, distinct = set(columns.text(name)) - {None}, set(np.unique(numbers))
        if words & (names.STATUS | names.TWO_SENSES) or distinct <= {0, 1, 2}:
            if 0 < len(levels) <= MOST_STATUSES:
                statuses.append(name)
        elif len(distinct) > len(levels) / 2:
            times.append(name)
    return times, statuses


def _from_times(times: list[str], statuses: list[str], ref: DatasetRef) -> list[Endpoint]:
    key = {name: names.endpoint_of(name) for name in (*times, *statuses)}
    # The GDC's way: days to death for those who died, and days to last contact for the rest.
    death = [t for t in times if key[t] == "~os"]
    contact = [t for t in times if not key[t] and "last" in names.words(t)]
    completed = {death[0]: contact[0]} if len(death) == len(contact) == 1 else {}
    times = [t for t in times if t not in completed.values() or t == ref.time]

    pairs: dict[str, list[str]] = {}
    for time in filter(key.get, times):
        family = [s for s in statuses if key[s].lstrip("~") == key[time].lstrip("~")]
        same = [s for s in family if key[s] == key[time] or s == ref.event]
        pairs[time] = same or family
    spare = [s for s in statuses if not any(s in paired for paired in pairs.values())]
    generic = [s for s in spare if not key[s]]
    lacking = [time for time in times if not pairs.get(time)]
    for time in lacking:
        named = [s for s in spare if s == ref.event and not key[time]]
        pairs[time] = named or generic or ([] if key[time] else spare)
    # A status with no endpoint in its name could belong to any of the times that lack one.
    sure = len({key[time] for time in lacking if pairs[time]}) <= 1
    return [
        Endpoint(time=t, last_contact=completed.get(t), event=s, sure=sure or t not in lacking)
        for t in times
        for s in pairs[t]
    ]


def _from_dates(columns: Columns, ref: DatasetRef, statuses: list[str]) -> Iterator[Endpoint]:
    dates = [name for name in columns.dataset.clinical if _holds_dates(columns, name)]
    starts = [name for name in dates if _START.search(names.plain(name))]
    lasts = [name for name in dates if _LAST.search(names.plain(name)) and name not in starts]
    for status in statuses:
        family = names.endpoint_of(status).lstrip("~")
        ends = [
            name
            for name in dates
            if (key := names.endpoint_of(name).lstrip("~")) and family in ("", key)
        ]
        for start in [ref.start_date] if ref.start_date else starts:
            for end in [ref.end_date] if ref.end_date else ends or lasts:
                others: list[str | None] = [name for name in lasts if end not in lasts]
                for last in [ref.last_contact] if ref.last_contact else others or [None]:
                    yield Endpoint(start_date=start, end_date=end, last_contact=last, event=status)


def _holds_dates(columns: Columns, name: str) -> bool:
    first = next(filter(None, columns.dataset.clinical[name]), "")
    spelled = re.match(r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}", first)
    return bool(first and (spelled or "date" in names.words(name)))
