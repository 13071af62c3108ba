"""Connections and transactions that behave alike on SQLite and Postgres."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Double, Select, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.functions import FunctionElement

from survalid.errors import InputError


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
        try:
            backend = make_url(url).get_backend_name()
        except (ArgumentError, ValueError):
            backend = None
        if backend not in ("sqlite", "postgresql"):
            raise InputError("SURVALID_DATABASE_URL must be a postgresql:// or sqlite:/// URL")
        self.url = url
        self.is_sqlite = backend == "sqlite"
        # Keep-alives notice a database machine that vanished without closing its connections.
        postgres = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
        self.engine = create_engine(
            url,
            connect_args={"timeout": 30} if self.is_sqlite else postgres,
            pool_pre_ping=not self.is_sqlite,
            pool_size=10,
            max_overflow=10,
            hide_parameters=True,
        )
        self._reader = self.engine
        self._turn: AbstractContextManager[Any] = nullcontext()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            # SQLite makes a blocked writer sleep and poll; a lock hands over at once.
            self._turn = threading.Lock()
        else:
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


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    # Deleted patient data are overwritten. That is also a reason to keep the rollback journal:
    # a write-ahead log would hold on to them.
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        connection.execute("PRAGMA auto_vacuum = FULL")
