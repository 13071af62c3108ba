"""Whose work is next: start-time fair queueing over users, with a head start for small jobs.

Each user has a clock, `served`, that runs while their chunks do. The next chunk comes from the
job with the lowest `served + handicap`. The handicap grows with the logarithm of the job's cost,
so a small job overtakes any backlog, the user's own included, yet a flood of small jobs can get
no more than about a minute of work ahead of another user's long one.
"""

import math
from collections.abc import Collection

from sqlalchemy import Select, case, func, select
from sqlalchemy.orm import Session

from survalid.store.models import ACTIVE, Job, Step, User

TURN = 4.0
"""Seconds for which a worker stays with a job that it has prepared, before it changes."""


def handicap(estimate: float) -> float:
    # None below a second, or a quick job would wait for every user's still quicker ones.
    return TURN * math.log2(max(1, estimate))


def charge(seconds: float) -> float:
    """What a step adds to its user's clock: compiling a kernel is not the user's doing."""
    return min(seconds, TURN)


def join_queue(session: Session, user: User) -> None:
    """Bring a user's clock up to the present, so that idle time earns no credit."""
    waiting = select(Job.user_id).where(Job.status.in_(ACTIVE))
    present = session.scalar(select(func.min(User.served)).where(User.id.in_(waiting)))
    if present is None:
        present = session.scalar(select(func.max(User.served)))
    user.served = max(user.served, present or 0.0)


def next_job(version: str, prepared: Collection[str]) -> Select[str]:
    """The query for the job that a worker should serve."""
    # Asks for the first waiting step, which is one probe of the index however many there are.
    first = select(func.min(Step.position)).where(Step.state == "waiting", Step.job_id == Job.id)
    familiar = case((Job.id.in_(prepared), TURN), else_=0.0)
    # Users who arrive together are level. One with a single job is likely to be waiting for it.
    backlog = func.count().over(partition_by=Job.user_id)
    return (
        select(Job.id)
        .join(Job.user)
        .where(Job.status.in_(ACTIVE), Job.version == version, first.scalar_subquery().is_not(None))
        .order_by(User.served + Job.handicap - familiar, backlog, Job.estimate, Job.created_at)
        .limit(1)
    )
