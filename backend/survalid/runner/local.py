"""Runs one job in this process, for Python and the command line."""

from typing import Any

from survalid.analyses.base import Analysis, Loader, Result
from survalid.analyses.kinds import open_analysis, parse_spec
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.runner.pool import drive
from survalid.runner.progress import progress_display


def open_job(spec: object, load: Loader, **options: Any) -> Analysis[Any, Any]:
    """Check a spec in its JSON form against its data and the limits."""
    return open_analysis(parse_spec(spec), load, Limits(), **options)


def run_job(analysis: Analysis[Any, Any], workers: int | None, progress: bool | None) -> Result:
    """Run a checked job to its end."""
    if workers is not None and workers < 1:
        raise InputError(f"workers must be 1 or more, not {workers}")
    with progress_display(progress) as listener:
        result: Result = drive(analysis, workers=workers, on_progress=listener)
    return result
