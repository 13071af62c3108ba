"""Puts right what a dead worker or an upgrade left behind. Any process may do so at any time."""

import re
from contextlib import suppress

from sqlalchemy import delete, select

from survalid.logs import log
from survalid.store import datasets, jobs, queue
from survalid.store.database import Database, now
from survalid.store.models import ACTIVE, Job, Step, StoredResult
from survalid.version import VERSION

_DIED = "the process that ran it died, as happens when memory runs out"


def free_leases(db: Database, *, expired_only: bool = True) -> None:
    """Offer again the steps whose workers have fallen silent."""
    query = select(Step).filter_by(state="leased")
    with db.read() as session:
        steps = session.scalars(query.where(Step.lease_until < now()) if expired_only else query)
        leases = [queue.Lease(step.job_id, step.position, step.lease or "", None) for step in steps]
    for lease in leases:
        with suppress(queue.LeaseLost):
            queue.give_back(db, lease, _DIED)
            log("lease expired", job=lease.job_id, step=lease.position)


def take_over(db: Database) -> None:
    """Resume at once after a restart, when this is known to be the database's only process."""
    free_leases(db, expired_only=False)
    restart_outdated(db, newer_too=True)
    datasets.discard_abandoned(db, 0)


def has_suspects(db: Database) -> bool:
    """Whether any step is down to its last attempt."""
    waiting = (Step.state == "waiting") & (Step.attempts >= queue.MAX_ATTEMPTS - 1)
    running = (Step.state == "leased") & (Step.attempts >= queue.MAX_ATTEMPTS)
    with db.read() as session:
        return session.scalar(select(Step.job_id).where(waiting | running).limit(1)) is not None


def restart_outdated(db: Database, *, newer_too: bool = False) -> None:
    """Start other releases' unfinished jobs again from their seeds.

    Their chunks may not fit this engine. A worker leaves newer jobs alone, so that one that has
    missed an upgrade cannot fight over them.
    """
    others = select(Job.id, Job.version).where(Job.status.in_(ACTIVE), Job.version != VERSION)
    with db.read() as session:
        found = session.execute(others).all()
    outdated = [(id_, old) for id_, old in found if newer_too or _order(old) < _order(VERSION)]
    for job_id, version in outdated:
        with db.write() as session:
            job = jobs.locked(session, job_id)
            if job is None or job.status not in ACTIVE or job.version != version:
                continue
            for table in (Step, StoredResult):
                session.execute(delete(table).filter_by(job_id=job_id))
            session.add(Step(job_id=job_id, position=0))
            job.version, job.status = VERSION, "queued"
            job.progress = job.planned_seconds = job.done_seconds = job.preview_at = 0.0
            job.paced_at = job.remaining_seconds = job.result_revision = None
            job.revision += 1
        log("job restarted", job=job_id, version=VERSION)


def _order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
