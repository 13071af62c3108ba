"""How much one user or project may store and queue. Callers hold the user's row lock."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from survalid.settings import Settings
from survalid.store.database import Database
from survalid.store.errors import OverQuota
from survalid.store.models import ACTIVE, Job, StoredDataset


def stored_bytes(session: Session, **whose: str) -> int:
    """The datasets and results of a `project_id`, of a `user_id`, or of all."""
    return sum(
        int(session.scalar(select(func.sum(table.stored_bytes)).filter_by(**whose)) or 0)
        for table in (StoredDataset, Job)
    )


def check_storage(
    session: Session, settings: Settings, user_id: str, project_id: str, more: int
) -> None:
    # Counting by user too means that a new project brings no new room.
    for holder, used in (
        ("This project", stored_bytes(session, project_id=project_id)),
        ("Your account", stored_bytes(session, user_id=user_id)),
    ):
        if used + more > settings.max_stored_bytes:
            raise OverQuota(
                f"{holder} would hold {used + more:,} bytes, above the storage quota of "
                f"{settings.max_stored_bytes:,} (SURVALID_MAX_STORED_BYTES). "
                "Delete datasets or jobs that are no longer needed."
            )


def check_room(db: Database, settings: Settings, user_id: str, project_id: str) -> None:
    """Refuse an upload before it is sent, if not a byte more would fit."""
    with db.read() as session:
        check_storage(session, settings, user_id, project_id, 1)


def check_queue(session: Session, settings: Settings, user_id: str, more: float) -> None:
    left = func.coalesce(func.sum(Job.estimate * (1 - Job.progress)), 0.0)
    unfinished = select(func.count(), left).where(Job.user_id == user_id, Job.status.in_(ACTIVE))
    count, seconds = session.execute(unfinished).one()
    advice = "Wait for some to finish, or cancel them."
    if count >= settings.max_queued_jobs:
        raise OverQuota(
            f"You have {count} unfinished jobs, which is the quota (SURVALID_MAX_QUEUED_JOBS). "
            + advice
        )
    if seconds + more > settings.max_queued_seconds:
        raise OverQuota(
            f"Your unfinished jobs would need {seconds + more:,.0f} seconds of one core, above "
            f"the quota of {settings.max_queued_seconds:,.0f} (SURVALID_MAX_QUEUED_SECONDS). "
            + advice
        )
