"""Connections and transactions that behave alike on SQLite and Postgres."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import Double, Select, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.functions import FunctionElement

from survalid.errors import InputError

IDLE_TRANSACTION_MS = 60_000
# Keep-alives notice a database machine that vanished without closing its connections.
_TO_POSTGRES = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 20_000,
}


class now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(now, "sqlite")
def _now_on_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(now)
def _now_on_postgres(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


@dataclass(frozen=True)
class Window:
    """The part of a list that is wanted."""

    limit: int = 50
    offset: int = 0


class Listing(NamedTuple):
    """The items in a window, and how many there are in all."""

    items: list[Any]
    total: int


class Database:
    """Short sessions, whose objects stay readable after they close."""

    def __init__(self, url: str) -> None:
        self.url, self.is_sqlite = url, _is_sqlite(url)
        self.engine = create_engine(
            url,
            connect_args={"timeout": 30} if self.is_sqlite else _TO_POSTGRES,
            pool_pre_ping=not self.is_sqlite,
            pool_size=10,
            max_overflow=10,
            hide_parameters=True,
            json_serializer=_json,
        )
        self._reader = self.engine
        self._turn: AbstractContextManager[Any] = nullcontext()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            # SQLite makes a blocked writer sleep and poll; a lock hands over at once.
            self._turn = threading.Lock()
        else:
            event.listen(self.engine, "connect", _configure_postgres)
            self._reader = self.engine.execution_options(isolation_level="AUTOCOMMIT")

    def read(self) -> Session:
        """A session that takes no locks; each statement sees what is committed."""
        return Session(self._reader)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. Compute outside it: on SQLite it holds the only write lock."""
        with self._turn, Session(self.engine, expire_on_commit=False) as session, session.begin():
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session

    def listing(self, query: Select[Any], window: Window) -> Listing:
        """A window on an ordered query of one entity or column."""
        with self.read() as session:
            total = session.scalar(
                select(func.count()).select_from(query.order_by(None).subquery())
            )
            items = session.scalars(query.limit(window.limit).offset(window.offset))
            return Listing(list(items), total or 0)

    def close(self) -> None:
        self.engine.dispose()


def _is_sqlite(url: str) -> bool:
    """Which of the two databases a URL names. Anything else is refused."""
    try:
        parts = make_url(url)
    except (ArgumentError, ValueError):
        parts = None
    if parts and parts.drivername in ("postgresql", "postgresql+psycopg"):
        return False
    if not (
        parts and parts.drivername == "sqlite" and parts.database not in (None, "", ":memory:")
    ):
        raise InputError("SURVALID_DATABASE_URL must be a postgresql:// or sqlite:///FILE URL")
    if sqlite3.sqlite_version_info < (3, 35):  # The first with RETURNING.
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the server needs 3.35 or later: "
            "use another Python, or Postgres (SURVALID_DATABASE_URL)"
        )
    return True


def _json(value: Any) -> str:
    # It takes models as they are, and writes no NaN, which Postgres would refuse.
    return to_json(value, inf_nan_mode="null").decode()


def _configure_postgres(connection: Any, _: Any) -> None:
    # A worker whose machine stops in mid-transaction would hold its job's lock for hours, and
    # every other worker would come to wait for it.
    connection.execute(f"SET idle_in_transaction_session_timeout = {IDLE_TRANSACTION_MS}")
    connection.commit()


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    # Searches ignore case by this function, and SQLite's own knows only A to Z.
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
    # Deleted patient data are overwritten. That is also a reason to keep the rollback journal:
    # a write-ahead log would hold on to them.
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        connection.execute("PRAGMA auto_vacuum = FULL")
