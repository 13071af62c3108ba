"""Copies a whole database into an empty one, as when a laptop's work moves to a server."""

from pathlib import Path

from pydantic import SecretStr
from sqlalchemy import insert, select

from survalid.settings import Settings, sqlite_url
from survalid.store.database import Database
from survalid.store.errors import Conflict
from survalid.store.migrations import opened
from survalid.store.models import Base, User

# Few enough rows at a time for tables of 8 MB pieces to fit in memory.
_BATCH = {"pieces": 4, "results": 4, "steps": 32}


def copy_laptop(file: Path, target: Database) -> int:
    """Copy every row, in one transaction on each side, and return how many there were."""
    with opened(Settings(database_url=SecretStr(sqlite_url(file)))) as source:
        if source.url == target.url:
            raise Conflict("That is this server's own database")
        return _copy(source, target)


def _copy(source: Database, target: Database) -> int:
    count = 0
    # Writing to the source locks it, so that the copy is of one moment.
    with source.write() as reading, target.write() as writing:
        if writing.scalar(select(User.id).limit(1)):
            raise Conflict("This database is in use: import before adding accounts or work")
        for table in Base.metadata.sorted_tables:
            query = select(table).execution_options(yield_per=_BATCH.get(table.name, 1000))
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
                count += len(rows)
    return count
