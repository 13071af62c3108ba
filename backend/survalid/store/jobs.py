"""Jobs as their users see them: submitted, listed, cancelled and deleted."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from survalid.errors import InputError
from survalid.settings import Settings
from survalid.store import audit, fairness, quotas, webhooks
from survalid.store.audit import Actor
from survalid.store.database import Database, Listing, Window, now
from survalid.store.errors import Conflict, NotFound
from survalid.store.models import ACTIVE, Input, Job, Status, Step, StoredDataset, User
from survalid.version import VERSION


def submit(db: Database, settings: Settings, actor: Actor, job: Job) -> Job:
    """Queue a job, or return the one that its idempotency key already made."""
    job.user_id, job.version, job.handicap = actor.id, VERSION, fairness.handicap(job.estimate)
    with db.write() as session:
        held = select(StoredDataset.id).where(StoredDataset.id.in_(job.datasets))
        held = held.with_for_update(read=True, key_share=True)
        if len(session.scalars(held).all()) < len(job.datasets):
            raise NotFound("dataset")
        # One user's submissions take turns, which settles races for a key or the last of a quota.
        job.user = session.get_one(User, actor.id, with_for_update={"key_share": True})
        if earlier := _repeated(session, job):
            return earlier
        quotas.check_queue(session, settings, actor.id, job.estimate)
        quotas.check_storage(session, settings, actor.id, job.project_id, 0)
        fairness.join_queue(session, job.user)
        session.add(job)
        session.flush()
        session.add_all([Input(job_id=job.id, dataset_id=each) for each in job.datasets])
        session.add(Step(job_id=job.id, position=0))
        audit.record(session, actor, "job.run", job.project_id, job.id, job.kind)
        session.refresh(job)
    return job


def _repeated(session: Session, job: Job) -> Job | None:
    if job.idempotency_key is None:
        return None
    earlier = session.scalar(
        select(Job).filter_by(
            user_id=job.user_id, project_id=job.project_id, idempotency_key=job.idempotency_key
        )
    )
    if earlier and earlier.request_digest != job.request_digest:
        raise InputError(f"This Idempotency-Key was used for a different request: job {earlier.id}")
    return earlier


def get(db: Database, job_id: str) -> Job | None:
    with db.read() as session:
        return session.get(Job, job_id)


def several(db: Database, ids: Collection[str]) -> list[Job]:
    with db.read() as session:
        return list(session.scalars(select(Job).where(Job.id.in_(ids))))


def request(db: Database, job_id: str) -> dict[str, Any]:
    """The spec to run."""
    with db.read() as session:
        found: dict[str, Any] | None = session.scalar(select(Job.request).filter_by(id=job_id))
    if found is None:
        raise NotFound("job")
    return found


def revisions(db: Database, ids: Collection[str]) -> dict[str, int]:
    """The revision of each of these jobs that still exists."""
    with db.read() as session:
        return dict(session.execute(select(Job.id, Job.revision).where(Job.id.in_(ids))).all())


def unfinished(db: Database, ids: Collection[str]) -> set[str]:
    with db.read() as session:
        return set(session.scalars(select(Job.id).where(Job.id.in_(ids), Job.status.in_(ACTIVE))))


@dataclass(frozen=True)
class Search:
    """What a list of jobs is narrowed to."""

    text: str | None = None
    status: Status | None = None
    kind: str | None = None
    reference: str | None = None
    dataset: str | None = None


def listing(db: Database, project_ids: Collection[str], search: Search, window: Window) -> Listing:
    query = select(Job).where(Job.project_id.in_(project_ids))
    exact = {"status": search.status, "kind": search.kind, "reference": search.reference}
    query = query.filter_by(**{name: value for name, value in exact.items() if value})
    if search.dataset:
        query = query.where(Job.id.in_(select(Input.job_id).filter_by(dataset_id=search.dataset)))
    if text := search.text:
        query = query.where(
            Job.name.icontains(text, autoescape=True)
            | Job.reference.icontains(text, autoescape=True)
            | Job.kind.icontains(text.replace(" ", "_"), autoescape=True)
        )
    return db.listing(query.order_by(Job.created_at.desc(), Job.id), window)


def locked(session: Session, job_id: str) -> Job | None:
    """A job, with the lock that every change to it or to its steps' states is made under."""
    return session.get(Job, job_id, with_for_update={"of": Job, "key_share": True})


def finish(session: Session, job: Job, status: Status, error: str | None = None) -> None:
    """End a locked job. Its steps go, and with them the leases of any that are still running."""
    job.status, job.error, job.remaining_seconds = status, error, None
    job.finished_at = session.scalar(select(now()))
    job.revision += 1
    session.execute(delete(Step).filter_by(job_id=job.id))
    webhooks.announce(session, job)


def cancel(db: Database, actor: Actor, job_id: str) -> Job:
    with db.write() as session:
        job = locked(session, job_id)
        if job is None:
            raise NotFound("job")
        if job.status in ACTIVE:
            finish(session, job, "cancelled")
            audit.record(session, actor, "job.cancel", job.project_id, job.id)
        elif job.status != "cancelled":
            raise Conflict(f"This job has already {job.status}")
    return job


def rename(db: Database, job_id: str, name: str) -> Job:
    with db.write() as session:
        job = locked(session, job_id)
        if job is None:
            raise NotFound("job")
        job.name = name
        job.revision += 1
    return job


def remove(db: Database, actor: Actor, job: Job) -> None:
    with db.write() as session:
        session.execute(delete(Job).filter_by(id=job.id))
        audit.record(session, actor, "job.delete", job.project_id, job.id, job.kind)
