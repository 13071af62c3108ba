"""Counts over the whole server, for its metrics."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import func, select

from survalid.store import quotas
from survalid.store.database import Database, now
from survalid.store.models import Delivery, Job, Status, Step


@dataclass(frozen=True)
class Census:
    jobs: dict[str, int]
    steps: dict[str, int]
    wait: float
    stored_bytes: int
    deliveries: int


def take(db: Database) -> Census:
    with db.read() as session:
        jobs = session.execute(select(Job.status, func.count()).group_by(Job.status)).all()
        steps = session.execute(select(Step.state, func.count()).group_by(Step.state)).all()
        wait = select(now() - func.min(Job.created_at)).where(Job.status == "queued")
        return Census(
            jobs=dict.fromkeys(get_args(Status), 0) | dict(jobs),
            steps=dict.fromkeys(("waiting", "leased", "done"), 0) | dict(steps),
            wait=session.scalar(wait) or 0.0,
            stored_bytes=quotas.stored_bytes(session),
            deliveries=session.scalars(select(func.count(Delivery.id))).one(),
        )
