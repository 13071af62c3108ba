"""Jobs from Python: a spec, or its fields as keywords, with DataFrames in place of files."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from survalid.analyses.base import Result
from survalid.datasets.ref import DatasetRef
from survalid.errors import InputError
from survalid.runner.inputs import File, Frames, LocalData, read_json
from survalid.runner.local import open_job, run_job

Data = pd.DataFrame | File
Cohorts = Mapping[str, Data | tuple[Data, Data]]


def run(
    spec: Mapping[str, Any] | BaseModel | File,
    features: Data | Cohorts | None = None,
    clinical: Data | None = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Run a spec: a dict, the path of a JSON file, or an earlier result's `spec`.

    `features` and `clinical`, if given, take the place of the files that the spec names. Every
    core works unless `workers` says otherwise, and a progress bar shows in a terminal or notebook.
    """
    folder = Path()
    if isinstance(spec, BaseModel):
        spec = spec.model_dump(mode="json")
    elif isinstance(spec, str | PathLike):
        folder, spec = Path(spec).parent, read_json(spec)
    if not isinstance(spec, Mapping):
        raise InputError("A spec is a JSON object with a kind")
    spec, frames = with_data(spec, features, clinical)
    options = {}
    model = spec.get("model")
    model = model if isinstance(model, Mapping) else {"method": model}
    if hasattr(model.get("method"), "fit"):
        if spec.get("kind") not in ("validation", "sample_size"):
            raise InputError("Only validation and sample_size jobs take a model", field="model")
        options["model"], spec["model"] = model["method"], {**model, "method": "custom"}
    return run_job(open_job(spec, LocalData(folder, frames), **options), workers, progress)


def with_fields(kind: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A spec from keywords, among which those of its `dataset` stand at the top level."""
    outcome = {name: value for name, value in fields.items() if name in DatasetRef.model_fields}
    spec = {name: value for name, value in fields.items() if name not in outcome}
    if outcome:
        spec["dataset"] = {**spec.get("dataset", {}), **outcome}
    return {**spec, "kind": kind}


def with_data(
    spec: Mapping[str, Any], features: Data | Cohorts | None, clinical: Data | None
) -> tuple[dict[str, Any], dict[str | None, Frames]]:
    """The spec pointed at the caller's data, and the DataFrames among them by dataset id."""
    spec = dict(spec)
    frames: dict[str | None, Frames] = {}
    if not isinstance(spec.get("dataset") or {}, Mapping):
        raise InputError("dataset must be a dict of its fields", field="dataset")

    def point(ref: Mapping[str, Any], name: str | None, first: Any, second: Any) -> dict[str, Any]:
        first = first.to_frame() if isinstance(first, pd.Series) else first
        source = {"id": None, "features": None, "clinical": None}
        if isinstance(first, pd.DataFrame) and isinstance(second, pd.DataFrame | None):
            frames[name] = first, second
            return {**ref, **source, "id": name}
        if isinstance(first, str | PathLike) and isinstance(second, str | PathLike | None):
            return {
                **ref,
                **source,
                "features": fspath(first),
                "clinical": second and fspath(second),
            }
        raise InputError("Give the features and the clinical table both as DataFrames or as paths")

    if isinstance(features, Mapping):
        pairs = {
            name: data if isinstance(data, tuple) else (data, None)
            for name, data in features.items()
        }
        if clinical is not None or any(len(pair) != 2 for pair in pairs.values()):
            raise InputError("With several cohorts, give each as a pair: (features, clinical)")
        common, own = spec.pop("dataset", None) or {}, spec.get("datasets") or {}
        spec["datasets"] = {
            name: point({**common, **own.get(name, {})}, name, *pair)
            for name, pair in pairs.items()
        }
    elif features is not None or clinical is not None:
        spec["dataset"] = point(spec.get("dataset") or {}, None, features, clinical)
    return spec, frames
