"""Refusals that depend on what is stored, and the recognition of a full disk or an outage."""

import errno

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError, TimeoutError

from survalid.errors import InputError

DISK_FULL = "The server's disk is full, so this could not be saved. Free some space and try again."


class NotFound(InputError):
    """It does not exist, or the caller may not know that it does."""

    def __init__(self, what: str, *, field: str | None = None) -> None:
        super().__init__(f"There is no such {what}", field=field)


class Conflict(InputError):
    """A request that the present state does not allow."""


class OverQuota(InputError):
    """A request past a quota, which may succeed later."""


def is_disk_full(error: BaseException) -> bool:
    """Whether a write failed for lack of room, in a file or in either database."""
    if isinstance(error, DBAPIError):
        # SQLite reports a spent disk quota as a failed write.
        return _code(error) in ("53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE")
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_outage(error: BaseException) -> bool:
    """Whether the database is away or overloaded, so that the same call may succeed later."""
    if not isinstance(error, DBAPIError):
        return isinstance(error, TimeoutError)
    # Both drivers also call a statement that can never work, as one past a limit, "operational".
    hopeless = is_disk_full(error) or _code(error).startswith(("54", "SQLITE_ERROR"))
    away = error.connection_invalidated or isinstance(error, OperationalError | InterfaceError)
    return away and not hopeless


def _code(error: DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")
