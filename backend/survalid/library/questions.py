"""A function for each kind of job. Its keywords are the fields of that kind's spec.

The fields of the spec's `dataset` (`time`, `event`, `event_value`, `time_unit`, `filters`, `log2`)
are keywords too, and `workers` and `progress` are those of `run`. DataFrames have a row for each
patient; a path may stand in for any of them.
"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel

from survalid.analyses.kinds import parse_spec
from survalid.errors import InputError
from survalid.library.jobs import Cohorts, Data, run, with_data, with_fields
from survalid.limits import Limits
from survalid.runner.inputs import File, LocalData, read_names, read_signature, read_text
from survalid.runner.local import open_job, run_job

if TYPE_CHECKING:
    from survalid.analyses.cutpoint.analysis import Cutpoint
    from survalid.analyses.cutpoint.result import CutpointResult
    from survalid.analyses.cutpoint.spec import CutpointSpec
    from survalid.analyses.cutpoint.split_half import SplitHalfResult
    from survalid.analyses.marker_size.result import MarkerSizeResult
    from survalid.analyses.sample_size.result import SampleSizeResult
    from survalid.analyses.validation.result import ScoringResult, ValidationResult
    from survalid.reports.view import View


def _ask(
    kind: str, features: Data | Cohorts | None, clinical: Data | None, fields: dict[str, Any]
) -> Any:
    how = {name: fields.pop(name) for name in ("workers", "progress") if name in fields}
    return run(with_fields(kind, fields), features, clinical, **how)


def sample_size(
    pilot: Data | None = None, clinical: Data | None = None, **fields: Any
) -> "SampleSizeResult":
    """How many patients a signature needs in order to validate.

    Needs `accrual` and `follow_up`, such as "2 years". Without `effects` and `baseline`, both are
    taken from the pilot's outcomes. With no pilot, give `synthetic`.
    """
    return cast("SampleSizeResult", _ask("sample_size", pilot, clinical, fields))


def marker_size(**fields: Any) -> "MarkerSizeResult":
    """How many patients one marker needs, when its cut will be searched for.

    Needs `hazard_ratio`, `baseline`, `accrual` and `follow_up`.
    """
    return cast("MarkerSizeResult", _ask("marker_size", None, None, fields))


def validate(features: Data, clinical: Data | None = None, **fields: Any) -> "ValidationResult":
    """Build a signature, and test the whole of its building.

    `model` is a dict such as {"method": "lasso"}, or an object of your own whose
    `fit(x, time, event)` returns something with `predict(x)`, higher meaning worse. `gene_list` and
    `gene_classes` may be given as `Path`s.
    """
    for name, read in (("gene_list", read_names), ("gene_classes", read_text)):
        if isinstance(fields.get(name), PathLike):
            fields[name] = read(fields[name])
    return cast("ValidationResult", _ask("validation", features, clinical, fields))


def score(
    signature: BaseModel | Mapping[str, Any] | File,
    features: Data,
    clinical: Data | None = None,
    **fields: Any,
) -> "ScoringResult":
    """Apply a signature to another cohort, and validate it there if the outcomes are known.

    `signature` is the result of `validate`, a signature file, or each feature's coefficient.
    """
    if isinstance(signature, str | PathLike):
        fields["signature"] = read_signature(signature)
    else:
        fields["signature"] = getattr(signature, "signature_file", signature)
    return cast("ScoringResult", _ask("scoring", features, clinical, fields))


def cutpoint(
    features: Data | Cohorts, clinical: Data | None = None, **fields: Any
) -> "CutpointResult":
    """Find each marker's best cut, and correct its p-value and hazard ratio for the search.

    `markers` is a name, a list of names, or by default "all". For cohorts in separate tables,
    `features` is a dict from each cohort's name to its table or its (features, clinical).
    """
    return cast("CutpointResult", _ask("cutpoint", features, clinical, _with_markers(fields)))


def split_half(
    features: Data,
    clinical: Data | None = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
    **fields: Any,
) -> "SplitHalfResult":
    """Cut in a random half of the patients, and see what each estimate is worth in the other.

    The keywords are those of `cutpoint`. The result's `summary` gives each estimate's bias.
    """
    from survalid.analyses.cutpoint.split_half import split_half as experiment

    spec, frames = with_data(with_fields("cutpoint", _with_markers(fields)), features, clinical)
    return experiment(
        cast("CutpointSpec", parse_spec(spec)),
        LocalData(Path(), frames),
        Limits(),
        lambda job: cast("CutpointResult", run_job(job, workers, progress)),
    )


def marker(
    scan: "CutpointResult",
    name: str,
    features: Data | Cohorts | None = None,
    clinical: Data | None = None,
    *,
    cohort: str | None = None,
) -> "View":
    """One marker of a scan with its figures, for `summary`, `figure`, `table` and `save`.

    The figures need the data again: pass the same DataFrames, if the scan did not read files.
    """
    from survalid.reports.views import marker_view

    rows = [row for row in scan.markers if row.marker == name and cohort in (None, row.cohort)]
    if len(rows) != 1:
        raise InputError(
            f"{name} was cut in several cohorts: name one as cohort"
            if rows
            else f"{name} is not among the markers that were cut"
        )
    spec, frames = with_data(scan.spec.model_dump(mode="json"), features, clinical)
    job = cast("Cutpoint", open_job(spec, LocalData(Path(), frames)))
    if job.checksum != scan.checksum:
        raise InputError("These are not the data that the scan read")
    return marker_view(scan, rows[0], job.detail(rows[0]))


def _with_markers(fields: dict[str, Any]) -> dict[str, Any]:
    markers = fields.get("markers", "all")
    return (
        fields | {"markers": [markers]} if isinstance(markers, str) and markers != "all" else fields
    )
