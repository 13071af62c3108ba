import numpy as np
import pandas as pd
import pytest

from survalid.datasets.files import read_files
from survalid.datasets.ref import FILE_FIELDS, DatasetRef
from survalid.limits import Limits


@pytest.fixture
def base():
    """40 patients with times 1 to 40, every fourth censored, and a shuffle as the marker."""
    time = np.arange(1, 41)
    return pd.DataFrame(
        {
            "id": [f"P{i:02}" for i in time],
            "time": time,
            "status": (time % 4 > 0).astype(int),
            "marker": time * 17 % 41,
        }
    )


@pytest.fixture
def read(tmp_path):
    """Reads files given as text, bytes or a DataFrame to save as CSV."""

    def read(*contents, limits=None, **options):
        for role, content in zip(FILE_FIELDS, contents, strict=False):
            if isinstance(content, pd.DataFrame):
                content = content.to_csv(index=False)
            path = tmp_path / role
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            options[role] = str(path)
        return read_files(DatasetRef(**options), limits or Limits())

    return read
