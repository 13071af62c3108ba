"""A dataset as two files: the form that the database stores and that workers map into memory."""

from pathlib import Path

import numpy as np

from survalid.datasets.dataset import Dataset

PARTS = ("values.npy", "labels.json")


def write_files(data: Dataset, folder: Path) -> None:
    values = np.ascontiguousarray(data.values)
    # np.save loses the reason for a failed write, which is how a full disk is recognised.
    with (folder / "values.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(values))
        file.write(values.data)
    (folder / "labels.json").write_text(data.to_json(), encoding="ascii")


def open_files(folder: Path) -> Dataset:
    """A dataset from the files that `write_files` made, with its values mapped and not loaded."""
    values = np.asarray(np.load(folder / "values.npy", mmap_mode="r"))
    return Dataset.from_json((folder / "labels.json").read_bytes(), values)
