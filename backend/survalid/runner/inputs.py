"""Reads what a local job names: its spec and other small files, and its data."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationError

from survalid.analyses.base import Result
from survalid.analyses.kinds import parse_result
from survalid.datasets.dataset import Dataset
from survalid.datasets.files import read_files
from survalid.datasets.frames import from_frames
from survalid.datasets.ref import FILE_FIELDS, DatasetRef, Reading
from survalid.datasets.table import Source
from survalid.datasets.text import read_lines
from survalid.errors import InputError, LimitError
from survalid.limits import Limits

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | PathLike[str]
Frames: TypeAlias = "tuple[DataFrame, DataFrame | None]"


@contextmanager
def _reading(path: File) -> Iterator[Path]:
    most = Limits().max_file_bytes
    try:
        if Path(path).stat().st_size > most:
            raise LimitError(f"{path} is larger than {most:,} bytes (SURVALID_MAX_FILE_BYTES)")
        yield Path(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from None


def read_text(path: File) -> str:
    """A small text file, decoded as the data's files are."""
    with _reading(path) as file:
        return "".join(read_lines(Source(file.name, Reading(), Limits()), file))


def read_names(path: File) -> list[str]:
    """A file with one name to a line."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: File) -> Any:
    """A JSON file. Given bytes, `json` reads every Unicode encoding."""
    with _reading(path) as file:
        content = file.read_bytes()
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Left to itself, `json` keeps the last of two values and drops the other without a word.
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{key!r} is given twice")
        found[key] = value
    return found


def read_signature(path: File) -> Any:
    """A signature file, or the one in a validation's result."""
    content = read_json(path)
    return content.get("signature_file", content) if isinstance(content, dict) else content


def read_result(path: File) -> Result:
    """A result that any door saved as JSON."""
    try:
        return parse_result(read_json(path))
    except (KeyError, TypeError, ValidationError):
        raise InputError(f"{path} does not hold the result of a job") from None


class LocalData:
    """A `Loader` for files, and for the caller's DataFrames by the spec's dataset id."""

    def __init__(self, folder: Path, frames: Mapping[str | None, Frames] | None = None) -> None:
        self._folder, self._frames = folder, frames or {}
        self.opened: list[Path] = []

    def __call__(self, ref: DatasetRef) -> Dataset:
        if ref.features is not None:
            named = {role: getattr(ref, role) for role in FILE_FIELDS}
            paths = {role: self._locate(name) for role, name in named.items() if name}
            self.opened += map(Path, paths.values())
            return read_files(ref.model_copy(update=paths), Limits())
        if ref.id not in self._frames:
            raise InputError(
                "Name the data file in dataset.features"
                + (": a dataset id means something only to its server" if ref.id else ""),
                field="dataset.features",
            )
        return from_frames(*self._frames[ref.id], ref, Limits())

    def _locate(self, name: str) -> str:
        """A relative name is looked for beside the spec file and in the working folder."""
        here = Path(name).expanduser() if name.startswith("~/") else Path(name)
        beside = self._folder / here
        if not beside.exists():
            return str(here)
        if here.exists() and not here.samefile(beside):
            raise InputError(
                f"{name} could mean {beside.resolve()} or {here.resolve()}: give its full path"
            )
        return str(beside)
