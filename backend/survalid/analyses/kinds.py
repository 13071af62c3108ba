"""The kinds of job, and the checks that every door applies before one starts."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from survalid.analyses.base import Analysis, Loader, Result, Spec
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.schema import problems

# By name, so that a command imports only the analysis that it runs.
KINDS = {
    "sample_size": "survalid.analyses.sample_size.analysis:SampleSize",
    "marker_size": "survalid.analyses.marker_size.analysis:MarkerSize",
    "validation": "survalid.analyses.validation.analysis:Validation",
    "scoring": "survalid.analyses.scoring:Scoring",
    "cutpoint": "survalid.analyses.cutpoint.analysis:Cutpoint",
}


def analysis_type(kind: object) -> type[Analysis[Any, Any]]:
    """The class that runs jobs of this kind."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}", field="kind")
    found: type[Analysis[Any, Any]] = resolve_name(KINDS[kind])
    return found


def parse_spec(data: object) -> Spec:
    """A spec from its JSON form."""
    if not isinstance(data, Mapping):
        raise InputError("A spec is a JSON object with a kind")
    try:
        return analysis_type(data.get("kind")).spec_type.model_validate(data)
    except ValidationError as error:
        faults = problems(error)
        message = "; ".join(f"{field}: {text}" if field else text for field, text in faults)
        raise InputError(message, field=faults[0][0] or None) from None


def parse_result(data: Mapping[str, Any]) -> Result:
    """A result from its JSON form."""
    return analysis_type(data["spec"]["kind"]).result_type.model_validate(data)


def open_analysis(spec: Spec, load: Loader, limits: Limits, **options: Any) -> Analysis[Any, Any]:
    """Check a design against its data and the limits, and return it ready to run.

    `options` are what only Python can give, such as a user's own `model`.
    """
    analysis = analysis_type(spec.kind)(spec, load, limits, **options)
    seconds = analysis.estimate()
    if seconds > limits.max_job_seconds:
        raise LimitError(
            f"This job would take about {seconds:,.0f} seconds of one core, above the ceiling of "
            f"{limits.max_job_seconds:,.0f} (SURVALID_MAX_JOB_SECONDS). Try {analysis.cheaper}."
        )
    return analysis
