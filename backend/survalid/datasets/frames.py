"""DataFrames. pandas is slow to import, and whoever has a frame has imported it already."""

from typing import TYPE_CHECKING, Any

import numpy as np

from survalid.datasets.assembly import assemble
from survalid.datasets.cells import CellReader
from survalid.datasets.dataset import Dataset
from survalid.datasets.orientation import plainly_in_rows
from survalid.datasets.ref import Reading
from survalid.datasets.spelling import cell_text
from survalid.datasets.table import Source, Table, label_columns
from survalid.limits import Limits

if TYPE_CHECKING:
    from pandas import DataFrame, Index, Series


def from_frames(
    features: "DataFrame",
    clinical: "DataFrame | None" = None,
    ref: Reading | None = None,
    limits: Limits | None = None,
) -> Dataset:
    """A dataset from frames, matched by their index or an id column."""
    options, limits = ref or Reading(), limits or Limits()
    table = frame_table(Source("features", options, limits), features)
    table.features_in = options.features_in or ("rows" if plainly_in_rows(table) else "columns")
    if clinical is None:
        return assemble(table)
    return assemble(table, frame_table(Source("clinical", options, limits, "clinical"), clinical))


def frame_table(source: Source, frame: "DataFrame") -> Table:
    """A frame's cells, with the levels of its index as columns in front."""
    if frame.empty:
        raise source.error("it is empty.")
    source.check_values(len(frame) * (frame.shape[1] - 1))
    levels = _naming_levels(frame)
    header = ["" if level.name is None else str(level.name) for level in levels]
    header += [str(name).strip() for name in frame.columns]
    dtypes = frame.dtypes.tolist()
    numeric = np.array([dtype.kind in "iuf" for dtype in dtypes])

    numbers = np.full((len(header), len(frame)), np.nan).T
    plain = frame if numeric.all() else frame.iloc[:, numeric]
    numbers[:, len(levels) + np.flatnonzero(numeric)] = plain.to_numpy(np.float64, na_value=np.nan)
    reader = CellReader("point", source.options.missing)
    reader.blank_codes(numbers)

    # An infinity is read as the word that a file would hold.
    wordy = np.append(np.ones(len(levels), bool), ~numeric) | np.isinf(numbers).any(axis=0)
    labelled = label_columns(header, source.options)
    table = Table(source, header, numbers, {}, {}, [])
    for i in sorted(labelled.union(np.flatnonzero(wordy).tolist())):
        if not wordy[i] and dtypes[i - len(levels)].kind == "f":
            continue  # its numbers say all that it holds
        texts = _texts(levels[i] if i < len(levels) else frame.iloc[:, i - len(levels)])
        if i in labelled:
            table.labels[i] = texts
        if wordy[i]:
            numbers[:, i], table.words[i] = reader.read(texts)
    others = np.flatnonzero(~numeric)
    table.categorical = [header[len(levels) + i] for i in others if dtypes[i].name == "category"]
    return table


def _naming_levels(frame: "DataFrame") -> list["Index[Any]"]:
    """The levels of the index, unless they only count the rows or repeat a column."""
    index = frame.index
    if index.name is None and index.dtype.kind in "iu" and list(index) == list(range(len(index))):
        return []
    levels = map(index.get_level_values, range(index.nlevels))
    return [level for level in levels if level.name is None or level.name not in frame.columns]


def _texts(cells: "Index[Any] | Series[Any]") -> list[str]:
    values = cells.tolist()
    if set(map(type, values)) == {str}:
        return list(map(str.strip, values))
    pairs = zip(values, cells.isna().tolist(), strict=True)
    return ["" if absent else cell_text(value).strip() for value, absent in pairs]
