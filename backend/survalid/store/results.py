"""Results, and a scan's rows in a table of their own."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from survalid.analyses.base import Result
from survalid.store.database import Database, Listing, Window
from survalid.store.errors import NotFound
from survalid.store.models import Job, MarkerRow, StoredResult

SortKey = Literal["row", "marker", "cohort", "patients", "cut", "chi_square", "p", "q", "hr"]
ROWS_AT_ONCE = 10_000
_COPIED = ("marker", "cohort", "patients", "cut", "chi_square", "p", "q")


@dataclass(frozen=True)
class Packed:
    """A result ready to store, made before the transaction that stores it."""

    body: bytes
    rows: list[dict[str, Any]]
    size: int


def pack(result: Result, *, final: bool) -> Packed:
    text = result.model_dump_json().encode()
    body = zlib.compress(text, 1)
    rows = [
        {name: getattr(row, name) for name in _COPIED}
        | {"position": position, "hr": row.hr.adjusted.estimate, "body": row}
        for position, row in enumerate(getattr(result, "markers", []) if final else [])
    ]
    return Packed(body, rows, len(body) + (len(text) if rows else 0))


def save(session: Session, job: Job, packed: Packed) -> None:
    session.execute(delete(StoredResult).filter_by(job_id=job.id))
    session.add(StoredResult(job_id=job.id, body=packed.body))
    add_rows = insert(MarkerRow.__table__).values(job_id=job.id)  # type: ignore[arg-type]
    # In batches, since the transaction is idle while one is made ready, and Postgres limits that.
    for start in range(0, len(packed.rows), ROWS_AT_ONCE):
        session.execute(add_rows, packed.rows[start : start + ROWS_AT_ONCE])
    job.stored_bytes, job.result_revision = packed.size, job.revision


def text(db: Database, job_id: str) -> bytes:
    """The result as JSON."""
    with db.read() as session:
        body = session.scalar(select(StoredResult.body).filter_by(job_id=job_id))
    if body is None:
        raise NotFound("result")
    return zlib.decompress(body)


def markers(
    db: Database, job_id: str, search: str, key: SortKey, descending: bool, window: Window
) -> Listing:
    """A scan's rows, each with its position in the result as `row`."""
    column = MarkerRow.position if key == "row" else getattr(MarkerRow, key)
    order = (column.desc() if descending else column.asc()).nulls_last()
    # Ties, as at the floor of p, keep the result's order.
    query = select(MarkerRow).filter_by(job_id=job_id).order_by(order, MarkerRow.position)
    if search:
        query = query.where(MarkerRow.marker.icontains(search, autoescape=True))
    rows, total = db.listing(query, window)
    return Listing([row.body | {"row": row.position} for row in rows], total)
