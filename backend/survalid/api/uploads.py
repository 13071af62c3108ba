"""Turns uploaded files into the two that the store keeps. Parsing runs in a helper process."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from survalid.datasets.files import read_files
from survalid.datasets.ref import FILE_FIELDS, DatasetRef, Reading
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.settings import Settings
from survalid.store.dataset_files import write_files

_PREFIX = "survalid-scratch-"
_LISTS = {name for name, field in Reading.model_fields.items() if field.default == []}


@contextmanager
def scratch(settings: Settings) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=settings.folder("uploads")) as name:
        yield Path(name)


def clear_scratch(settings: Settings) -> None:
    # Only our own: the data folder may have had an "uploads" before it was ours.
    for folder in settings.folder("uploads").glob(f"{_PREFIX}*"):
        shutil.rmtree(folder)


def unpack(form: FormData, folder: Path, limits: Limits) -> tuple[DatasetRef, dict[str, str]]:
    """Save a form's files under names of our own; return how to read them, and their own names."""
    fields: dict[str, Any] = {}
    names: dict[str, str] = {}
    for key, value in form.multi_items():
        if key not in (*FILE_FIELDS, *Reading.model_fields, "name"):
            raise InputError(f"{key}: unknown field", field=key)
        if key in fields and key not in _LISTS:
            raise InputError(f"{key} was sent twice", field=key)
        if not (value.filename if isinstance(value, UploadFile) else value):
            continue  # A browser's empty input.
        if isinstance(value, UploadFile) != (key in FILE_FIELDS):
            raise InputError(
                f"{key} must be {'a file' if key in FILE_FIELDS else 'text'}", field=key
            )
        if isinstance(value, UploadFile):
            names[key] = PureWindowsPath(value.filename or key).name[-200:] or key
            fields[key] = _save(value, folder / key, names[key], limits)
        elif key in _LISTS:
            fields.setdefault(key, []).append(value)
        elif key != "name":
            fields[key] = value
    if "features" not in names:
        raise InputError("Send the table as a multipart file named features", field="features")
    try:
        return DatasetRef.model_validate(fields), names
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}") from error


def _save(upload: UploadFile, path: Path, name: str, limits: Limits) -> str:
    if (upload.size or 0) > limits.max_file_bytes:
        raise LimitError(
            f"{name} is above the limit of {limits.max_file_bytes:,} bytes "
            "(SURVALID_MAX_FILE_BYTES)"
        )
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file, 2**20)
    return str(path)


def parse(ref: DatasetRef, names: Mapping[str, str], limits: Limits, folder: Path) -> None:
    write_files(read_files(ref, limits, names=names), folder)
