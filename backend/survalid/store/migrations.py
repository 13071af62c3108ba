"""Brings a database to the schema of this release."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from survalid.errors import InputError
from survalid.settings import Settings, bundled
from survalid.store.database import Database

_ADVISORY_LOCK = 0x5355_5256


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(bundled("alembic")).replace("%", "%%"))
    return config


@cache
def revisions() -> list[str]:
    """Every revision of the schema, oldest first."""
    scripts = ScriptDirectory.from_config(_config()).walk_revisions()
    return [script.revision for script in scripts][::-1]


def current(db: Database) -> str | None:
    """The database's revision; None when it is empty."""
    with db.read() as session:
        return MigrationContext.configure(session.connection()).get_current_revision()


def upgrade(db: Database, revision: str = "head") -> None:
    """Migrate in one transaction, which other processes that try the same wait for."""
    if current(db) not in [None, *revisions()]:
        raise InputError("The database belongs to a newer release of Survalid than this one")
    with db.write() as session:
        if not db.is_sqlite:
            session.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        config = _config()
        config.attributes["connection"] = session.connection()
        command.upgrade(config, revision)


@contextmanager
def opened(settings: Settings, *, may_upgrade: bool = False) -> Iterator[Database]:
    """The database, at this release's schema. A shared one is upgraded only on purpose."""
    db = Database(settings.database)
    try:
        try:
            found = current(db)
        except DBAPIError as error:
            raise InputError(f"Cannot open the database: {error.orig}") from None
        if found in revisions()[:-1] and not (db.is_sqlite or may_upgrade):
            raise InputError(
                "The database has an older schema: back it up and run survalid migrate"
            )
        if found != revisions()[-1]:
            upgrade(db)
        yield db
    finally:
        db.close()
