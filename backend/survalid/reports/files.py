"""Writes a result to the kind of file that a path's suffix names."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from survalid.analyses.base import Result
from survalid.errors import InputError
from survalid.reports.export import to_csv, to_xlsx
from survalid.reports.render import IMAGE_FORMATS, image
from survalid.reports.view import View
from survalid.reports.views import view_of

FORMATS = ("html", "xlsx", "json", "csv", *IMAGE_FORMATS)


def check_targets(files: Sequence[Path], folder: Path | None, inputs: Sequence[Path]) -> None:
    """Refuse a bad place before a job runs, so that a slip costs neither the work nor an input."""
    if folder is not None:
        make_folder(folder)
    for path in files:
        _format(path)
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}")
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"{path} is one of this job's inputs: name another file to write")


def make_folder(folder: Path) -> None:
    """An empty folder, so that nothing is overwritten and no older figure passes for a new one."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty: name a new folder")
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}") from None


def write_file(result: Result | View, path: Path, key: str | None = None) -> None:
    """The report, the workbook, the result itself, or the part of it named `key`."""
    form = _format(path)
    if form == "json":
        parts = _json_parts(result)
        if (key or "result") not in parts:
            raise InputError(f"There is no {key!r} to save; this result has {', '.join(parts)}")
        content = parts[key or "result"].model_dump_json(indent=1 if key else None).encode()
    else:
        content = _content(result if isinstance(result, View) else view_of(result), form, key)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from None


def write_folder(result: Result, folder: Path) -> None:
    """Everything: the result, its spec, the report, and each figure and table in every format."""
    for key in _json_parts(result):
        write_file(result, folder / f"{key}.json", None if key == "result" else key)
    view = view_of(result)
    for name in ("report.html", "tables.xlsx"):
        write_file(view, folder / name)
    for table in view.tables:
        write_file(view, folder / f"{table.key}.csv", table.key)
    for figure in view.figures:
        for form in IMAGE_FORMATS:
            write_file(view, folder / f"{figure.key}.{form}", figure.key)


def _format(path: Path) -> str:
    form = path.suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise InputError(f"{path} must end in one of {', '.join('.' + f for f in FORMATS)}")
    return form


def _json_parts(result: Result | View) -> dict[str, BaseModel]:
    parts = {
        "result": result,
        "spec": getattr(result, "spec", None),
        "signature": getattr(result, "signature_file", None),
    }
    return {key: part for key, part in parts.items() if part is not None}


def _content(view: View, form: str, key: str | None) -> bytes:
    if form == "html":
        from survalid.reports.html import to_html

        return to_html(view).encode()
    if form == "xlsx":
        return to_xlsx(view, key)
    return to_csv(view.table(key)) if form == "csv" else image(view.figure(key), form)
