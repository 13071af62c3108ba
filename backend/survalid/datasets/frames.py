"""DataFrames, and Parquet files, which are read through one."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from survalid.datasets.assembly import assemble
from survalid.datasets.cells import CellReader
from survalid.datasets.dataset import Dataset
from survalid.datasets.ref import Reading
from survalid.datasets.table import Source, Table, label_columns
from survalid.datasets.workbook import cell_text
from survalid.errors import InputError
from survalid.limits import Limits


def from_frames(
    features: pd.DataFrame,
    clinical: pd.DataFrame | None = None,
    ref: Reading | None = None,
    limits: Limits | None = None,
) -> Dataset:
    """A dataset from frames with patients in rows, matched by their index or an id column."""
    options, limits = ref or Reading(), limits or Limits()
    table = frame_table(Source("features", options, limits), features)
    table.features_in = options.features_in or "columns"
    if clinical is None:
        return assemble(table)
    return assemble(table, frame_table(Source("clinical", options, limits, "clinical"), clinical))


def read_parquet(source: Source, path: Path) -> Table:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        raise source.error("Parquet needs an extra: pip install 'survalid[parquet]'.") from error
    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            source.check_values(about.num_rows * max(1, about.num_columns - 1))
            size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            if size > source.limits.max_unpacked_bytes:
                raise source.past_limit("it unpacks to more bytes than", "max_unpacked_bytes")
            frame = file.read().to_pandas()
    except InputError:
        raise
    # Damage to the schema that pandas keeps in the file comes out as Python's own errors.
    except (pyarrow.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise source.error("the Parquet file is damaged or cut short.") from error
    return frame_table(source, frame)


def frame_table(source: Source, frame: pd.DataFrame) -> Table:
    """A frame's cells, with each level of its index as a column in front."""
    if not isinstance(frame, pd.DataFrame):
        raise source.error(f"expected a pandas DataFrame, not a {type(frame).__name__}.")
    if frame.empty:
        raise source.error("it is empty.")
    source.check_values(len(frame) * (frame.shape[1] - 1))
    index = frame.index
    levels = [i for i, name in enumerate(index.names) if name is None or name not in frame.columns]
    if index.name is None and index.equals(pd.RangeIndex(len(frame))):
        levels = []
    header = ["" if index.names[i] is None else str(index.names[i]) for i in levels]
    header += [str(name).strip() for name in frame.columns]

    @cache
    def texts(column: int) -> list[str]:
        cells = (
            index.get_level_values(levels[column])
            if column < len(levels)
            else frame.iloc[:, column - len(levels)]
        )
        pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
        return ["" if absent else cell_text(cell).strip() for cell, absent in pairs]

    dtypes = frame.dtypes.tolist()
    numeric = np.array([dtype.kind in "iuf" for dtype in dtypes])
    numbers = np.full((len(header), len(frame)), np.nan).T
    plain = frame if numeric.all() else frame.iloc[:, numeric]
    numbers[:, len(levels) + np.flatnonzero(numeric)] = plain.to_numpy(np.float64, na_value=np.nan)
    reader = CellReader("point", source.options.missing)
    reader.blank_codes(numbers)
    infinite = np.flatnonzero(np.isinf(numbers).any(axis=0))
    words = {}
    others = len(levels) + np.flatnonzero(~numeric)
    for column in (*range(len(levels)), *others.tolist(), *infinite.tolist()):
        numbers[:, column], words[column] = reader.read(texts(column))
    labels = {column: texts(column) for column in label_columns(header, source.options)}
    table = Table(source, header, numbers, words, labels, [])
    table.categorical = [header[i] for i in others if dtypes[i - len(levels)].name == "category"]
    return table
