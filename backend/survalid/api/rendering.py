"""Makes views, figures, tables and reports from stored results. It runs in a helper process."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from survalid.analyses.base import Result
from survalid.analyses.cutpoint.result import CutpointResult
from survalid.analyses.kinds import analysis_type, parse_result
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.reports import export, html, render, views
from survalid.reports.parts import figure
from survalid.reports.view import View
from survalid.settings import Settings
from survalid.store import datasets, jobs, results
from survalid.store.cache import DatasetCache, Recent
from survalid.store.database import Database
from survalid.store.errors import NotFound
from survalid.survival.kaplan_meier import Curve
from survalid.upkeep import every


@dataclass(frozen=True)
class Subject:
    """One revision of a job's result, or one marker of it."""

    job_id: str
    revision: int
    partial: bool
    datasets: tuple[str, ...]
    row: int | None = None


class _Studio:
    def __init__(self, settings: Settings) -> None:
        self._db = Database(settings.database)
        self._datasets = DatasetCache(self._db, settings)
        self._results: Recent[Result] = Recent(4)
        self._scans: Recent[Any] = Recent(2)
        self._views: Recent[View] = Recent(8)
        every(2, self._forget)

    def _forget(self) -> None:
        for kept in (self._results, self._scans, self._views):
            kept.retain(lambda ids: set(jobs.revisions(self._db, ids)))
        self._datasets.sweep()

    def result(self, subject: Subject) -> Result:
        def load() -> Result:
            return parse_result(json.loads(results.text(self._db, subject.job_id)))

        return self._results.get(subject.job_id, load, subject.revision)

    def view(self, subject: Subject) -> View:
        return self._views.get(subject.job_id, lambda: self._make_view(subject), subject)

    def _make_view(self, subject: Subject) -> View:
        result = self.result(subject)
        rows = [datasets.get(self._db, each) for each in subject.datasets]
        files = {row.id: row.files | row.reading for row in rows if row}
        if subject.row is None:
            return views.view_of(result, partial=subject.partial, files=files)
        if not isinstance(result, CutpointResult) or subject.row >= len(result.markers):
            raise NotFound("marker")
        spec, marker = result.spec, result.markers[subject.row]
        scan = self._scans.get(
            subject.job_id, lambda: analysis_type(spec.kind)(spec, self._datasets.load, Limits())
        )
        return views.marker_view(result, marker, scan.detail(marker), files)


@cache
def _studio(settings: Settings) -> _Studio:
    return _Studio(settings)


def view(settings: Settings, subject: Subject) -> bytes:
    return _studio(settings).view(subject).model_dump_json().encode()


def part(settings: Settings, subject: Subject, key: str, extension: str) -> bytes:
    """A figure or a table, as the extension decides."""
    whole = _studio(settings).view(subject)
    is_table = extension in ("csv", "xlsx")
    try:
        found: Any = whole.table(key) if is_table else whole.figure(key)
    except InputError:
        raise NotFound("table" if is_table else "figure") from None
    if extension == "xlsx":
        return export.to_xlsx(whole, key)
    return export.to_csv(found) if is_table else render.image(found, extension)


def workbook(settings: Settings, subject: Subject) -> bytes:
    return export.to_xlsx(_studio(settings).view(subject))


def report(settings: Settings, subject: Subject, name: str | None) -> bytes:
    return html.to_html(_studio(settings).view(subject), name=name).encode()


def signature(settings: Settings, subject: Subject) -> bytes:
    found = getattr(_studio(settings).result(subject), "signature_file", None)
    if found is None:
        raise NotFound("signature: only a validation job makes one")
    text: str = found.model_dump_json(indent=2)
    return text.encode()


def survival_curve(curve: Curve, unit: str | None) -> bytes:
    return render.image(
        figure("outcome", "", "", "survival:kaplan_meier", [curve], unit, ""), "svg"
    )
