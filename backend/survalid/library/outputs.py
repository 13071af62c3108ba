"""A result's words, figures, tables and files, from Python."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from survalid.analyses.base import Result
from survalid.errors import InputError
from survalid.reports.files import write_file
from survalid.reports.render import drawing
from survalid.reports.text import to_text
from survalid.reports.view import View
from survalid.reports.views import view_of
from survalid.runner.inputs import read_result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def view(result: Result | View) -> View:
    """All that a report says: `headline`, `notes`, `methods`, and its `figures` and `tables`."""
    if not isinstance(result, Result | View):
        raise InputError(f"Expected the result of a job, not a {type(result).__name__}")
    return result if isinstance(result, View) else view_of(result)


def summary(result: Result | View, *, full: bool = False) -> str:
    """What the command line prints. `full` adds every table and the methods paragraph."""
    return to_text(view(result), full=full)


def figure(result: Result | View, key: str | None = None) -> "Figure":
    """One of the result's figures, by default the main one, as a matplotlib figure."""
    return drawing(view(result).figure(key))


def table(result: Result | View, key: str | None = None) -> pd.DataFrame:
    """One of the result's tables, by default the main one, with every row at full precision."""
    return pd.DataFrame(view(result).table(key).export())


def save(result: Result | View, path: str | PathLike[str], key: str | None = None) -> None:
    """Write the file that the suffix names.

    .html is the report, .xlsx every table and .json the result itself. .csv is the table `key`,
    and .svg, .pdf and .png are the figure `key`: by default, the main one. With .json, `key` may
    be "spec" or, for a validation, "signature".
    """
    write_file(result, Path(path), key)


def load(path: str | PathLike[str]) -> Result:
    """A result that was saved as JSON, by any door."""
    return read_result(path)
