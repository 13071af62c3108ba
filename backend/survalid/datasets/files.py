"""Reading the files that a spec names. A file's content tells its format, not its name."""

from collections.abc import Mapping
from pathlib import Path

from survalid.datasets.assembly import assemble
from survalid.datasets.dataset import Dataset
from survalid.datasets.formats import read_text
from survalid.datasets.parquet import read_parquet
from survalid.datasets.ref import FILE_FIELDS, DatasetRef
from survalid.datasets.table import Source, Table
from survalid.datasets.wording import refusal
from survalid.datasets.workbook import read_workbook
from survalid.limits import Limits

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password. Save it as plain .xlsx",
    b"%PDF": "a PDF. Save the table as CSV or .xlsx",
    b"\x89HDF": "an HDF5 file. Export the matrix as TSV or Parquet",
    b"\x6c\x1b\x01": "a PLINK .bed file. Convert it with plink --recode A",
    b"BZh9": "a bzip2 file. Unpack it first",
    b"\xfd7zXZ": "an xz file. Unpack it first",
    b"version https://git-lfs": "a Git LFS pointer. Download the file that it stands for",
    b"<!DOCTYPE": "a web page, so the download may have failed",
}


def read_files(ref: DatasetRef, limits: Limits, names: Mapping[str, str] | None = None) -> Dataset:
    """Read and match the files of `ref`. `names` gives, by field, what messages call each."""
    if not ref.features:
        raise refusal("Name the file of features: a matrix, or one table with all.", "features")
    paths = {role: Path(path) for role in FILE_FIELDS if (path := getattr(ref, role))}
    shown = {role: path.name for role, path in paths.items()} | dict(names or {})
    if ref.clinical_sheet is not None and "clinical" not in paths:
        paths["clinical"], shown["clinical"] = paths["features"], shown["features"]
    tables = {
        role: read_table(Source(shown[role], ref, limits, role), paths[role])
        # The small files come first, so that a fault in one is not found after a long wait.
        for role in reversed(FILE_FIELDS)
        if role in paths
    }
    return assemble(tables["features"], tables.get("clinical"), tables.get("samples"))


def read_table(source: Source, path: Path) -> Table:
    try:
        if not path.is_file():
            raise source.error(f"there is no file at {path}.")
        if path.stat().st_size > source.limits.max_file_bytes:
            raise source.past_limit("it has more bytes than", "max_file_bytes")
        with path.open("rb") as file:
            start = file.read(32)
        if start.startswith(b"PK\x03\x04"):
            return read_workbook(source, path)
        if start.startswith(b"PAR1\x15"):
            return read_parquet(source, path)
        for magic, what in _OTHER_FORMATS.items():
            if start.startswith(magic):
                raise source.error(f"this is {what}.")
        return read_text(source, path)
    except OSError as error:
        raise source.error(f"it cannot be read: {error.strerror}.") from error
