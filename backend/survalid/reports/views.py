"""The view of any result."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from survalid.analyses.base import Result
from survalid.analyses.kinds import analysis_type
from survalid.reports.citations import references
from survalid.reports.view import Provenance, View

if TYPE_CHECKING:
    from survalid.analyses.cutpoint.result import CutpointResult, MarkerDetail, MarkerRow

Uploads = Mapping[str, Mapping[str, Any]]
"""For each uploaded dataset's id, its files' names and reading options, as a spec gives them."""


def view_of(result: Result, *, partial: bool = False, files: Uploads | None = None) -> View:
    """What to show of a result. A `partial` one gives no answer, as its numbers will change."""
    # Each kind of job has a package of its name here, loaded only when it is needed.
    view: View = resolve_name(f"survalid.reports.{result.spec.kind}.view:view")(result)
    if partial:
        return View(
            title=view.title,
            partial=True,
            verdict="neutral",
            headline="Still running: what is shown so far will change.",
            warnings=result.warnings,
            figures=view.figures[:1],
            tables=view.tables[:1],
        )
    view.warnings = list(dict.fromkeys([*result.warnings, *view.warnings]))
    return _signed(view, result, files or {})


def marker_view(
    result: "CutpointResult", row: "MarkerRow", detail: "MarkerDetail", files: Uploads | None = None
) -> View:
    """What to show of one row of a cut-point job, given its `Cutpoint.detail`."""
    from survalid.reports.cutpoint.view import row_view

    view = row_view(result, row, detail)
    # The job's warnings may be about other markers.
    view.warnings = [*view.warnings, *(f"From the whole job: {text}" for text in result.warnings)]
    return _signed(view, result, files or {})


def _signed(view: View, result: Result, files: Uploads) -> View:
    view.references = references(view.methods)
    spec = _stated(result.spec)
    refs = [*spec.get("datasets", {}).values(), *([spec["dataset"]] if "dataset" in spec else [])]
    # With no server to ask, an uploaded dataset goes by its files' names.
    for ref in refs:
        if ref.get("id") in files:
            ref |= {key: value for key, value in files[ref.pop("id")].items() if value is not None}
    view.provenance = Provenance(
        version=result.version,
        seed=result.spec.seed,
        checksum=result.checksum,
        spec=spec,
        command=_command(result, spec, from_files=all("features" in ref for ref in refs)),
    )
    return view


def _command(result: Result, spec: dict[str, Any], *, from_files: bool) -> str:
    """DataFrames, a user's own model and split halves can be given again only in Python."""
    if not isinstance(result, analysis_type(result.spec.kind).result_type):
        return 'survalid.split_half(features, clinical, **json.load(open("spec.json")))'
    data = "" if from_files else ", cohorts" if "datasets" in spec else ", features, clinical"
    if spec.get("model", {}).get("method") == "custom":
        return (
            'spec = json.load(open("spec.json")); spec["model"]["method"] = model; '
            f"survalid.run(spec{data})"
        )
    return f'survalid.run("spec.json"{data})' if data else "survalid run spec.json"


def _stated(part: Any) -> Any:
    """A spec as JSON, without the empty fields that say no more than their absence would."""
    if isinstance(part, BaseModel):
        fields = type(part).model_fields
        return {
            key: _stated(value)
            for key, value in part
            if value not in (None, [], {}) or value != fields[key].default
        }
    if isinstance(part, dict):
        return {key: _stated(value) for key, value in part.items()}
    return [_stated(value) for value in part] if isinstance(part, list | tuple) else part
