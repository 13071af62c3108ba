"""Parquet files, which are read through a DataFrame."""

from pathlib import Path

from survalid.datasets.frames import frame_table
from survalid.datasets.table import Source, Table
from survalid.errors import InputError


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
