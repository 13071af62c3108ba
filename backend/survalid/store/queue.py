"""Jobs as workers see them: steps that are claimed under a lease, and written back under it.

A job starts with one planning step. Planning adds a round of chunks, and whoever finishes the
round's last chunk adds the next planning step, until planning ends in a result. A round that is
too quick to be worth sharing is run by the planning step, so a small job is one step in all.
"""

import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from survalid.analyses.base import Chunk, Output, Task, progress
from survalid.store import fairness, jobs, results
from survalid.store.database import Database, now
from survalid.store.models import Job, Step, User, new_id
from survalid.version import VERSION

MAX_ATTEMPTS = 3


class LeaseLost(Exception):
    """The job has ended, or the step was given to another worker."""


@dataclass(frozen=True)
class Lease:
    """The right to write one step's outcome. With no task, the step is to plan."""

    job_id: str
    position: int
    token: str
    task: Task | None

    @property
    def key(self) -> dict[str, Any]:
        return {"job_id": self.job_id, "position": self.position, "lease": self.token}


def has_work(db: Database) -> bool:
    with db.read() as session:
        return session.scalar(fairness.next_job(VERSION, ())) is not None


def claim(db: Database, seconds: float, prepared: Collection[str] = ()) -> Lease | None:
    """Lease the step whose turn it is, and count the attempt."""
    while True:
        with db.read() as session:
            job_id = session.scalar(fairness.next_job(VERSION, prepared))
        if job_id is None:
            return None
        with db.write() as session:
            if lease := _claim_from(session, job_id, seconds):
                return lease


def _claim_from(session: Session, job_id: str, seconds: float) -> Lease | None:
    job = jobs.locked(session, job_id)
    if job is None or job.version != VERSION:
        return None
    token = new_id()
    first = select(func.min(Step.position)).filter_by(state="waiting", job_id=job_id)
    step = session.execute(
        update(Step)
        .filter_by(job_id=job_id, position=first.scalar_subquery())
        .values(
            state="leased", lease=token, lease_until=now() + seconds, attempts=Step.attempts + 1
        )
        .returning(Step.position, Step.task),
        execution_options={"synchronize_session": False},
    ).first()
    if step is None:
        return None
    if job.status == "queued":
        job.status, job.started_at = "running", session.scalar(select(now()))
        job.revision += 1
    return Lease(job_id, step.position, token, step.task and Task.model_validate(step.task))


def renew(db: Database, lease: Lease, seconds: float) -> None:
    with db.write() as session:
        session.execute(update(Step).filter_by(**lease.key).values(lease_until=now() + seconds))


@contextmanager
def _settling(
    db: Database, lease: Lease, seconds: float, **outcome: Any
) -> Iterator[tuple[Session, Job]]:
    """End a lease that is still held, in a transaction that holds the job's lock."""
    with db.write() as session:
        job = jobs.locked(session, lease.job_id)
        ended = update(Step).filter_by(**lease.key).values(lease=None, **outcome)
        if job is None or session.scalar(ended.returning(Step.position)) is None:
            raise LeaseLost
        yield session, job
        served = User.served + fairness.charge(seconds)
        session.execute(update(User).filter_by(id=job.user_id).values(served=served))


def add_round(
    db: Database,
    lease: Lease,
    seconds: float,
    tasks: Sequence[Task],
    estimate: float | None = None,
    ran: Sequence[Chunk] = (),
) -> None:
    """Queue a round of chunks, with the whole job's cost if that is now better known.

    `ran` are the chunks of the rounds before it that the planning step ran itself.
    """
    states = [(chunk.task, "done", _pack(chunk.output)) for chunk in ran]
    steps = [
        {"position": position, "task": task, "state": state, "output": output}
        for position, (task, state, output) in enumerate(
            [*states, *((task, "waiting", None) for task in tasks)], lease.position + 1
        )
    ]
    finished = sum(chunk.task.seconds for chunk in ran)
    with _settling(db, lease, seconds, state="done") as (session, job):
        session.execute(insert(Step).values(job_id=job.id), steps)
        job.planned_seconds += finished + sum(task.seconds for task in tasks)
        job.estimate = estimate or job.estimate
        job.handicap = fairness.handicap(job.estimate)
        if ran:
            _advance(job, finished, session.scalars(select(now())).one())


def _pack(output: Output) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **output)
    return packed.getvalue()


def add_output(db: Database, lease: Lease, seconds: float, output: Output) -> bool:
    """Store a chunk's output. True asks the caller for a partial result."""
    with _settling(db, lease, seconds, state="done", output=_pack(output)) as (session, job):
        steps = select(Step.position).filter_by(job_id=job.id)
        time, more = session.execute(
            select(now(), steps.where(Step.state.in_(("waiting", "leased"))).exists())
        ).one()
        if not more:
            last = session.scalars(steps.order_by(Step.position.desc()).limit(1)).one()
            session.add(Step(job_id=job.id, position=last + 1))
        _advance(job, cast("Task", lease.task).seconds, time)
        due = time >= job.preview_at
        if due:
            job.preview_at = time + 60  # Until the caller sets it by what the preview cost.
    return due


def _advance(job: Job, seconds: float, time: float) -> None:
    job.done_seconds += seconds
    job.progress = max(job.progress, progress(job.done_seconds, job.planned_seconds, job.estimate))
    job.revision += 1
    # The pace is taken from the first chunk's end, which leaves out preparing and compiling.
    if job.paced_at is None or job.paced_from is None:
        job.paced_at, job.paced_from = time, job.progress
    elif time - job.paced_at >= 1 and job.progress > job.paced_from:
        pace = (time - job.paced_at) / (job.progress - job.paced_from)
        job.remaining_seconds = pace * (1 - job.progress)


def finished_chunks(db: Database, job_id: str) -> list[Chunk]:
    """A job's finished chunks, in the order in which they were planned."""
    query = select(Step.task, Step.output).where(Step.job_id == job_id, Step.output.is_not(None))
    with db.read() as session:
        rows = session.execute(query.order_by(Step.position)).all()
    return [
        Chunk(Task.model_validate(task), dict(np.load(io.BytesIO(output or b""))))
        for task, output in rows
    ]


def add_preview(db: Database, job_id: str, packed: results.Packed | None, pause: float) -> None:
    """Store a partial result, if there is one, and say when the next is due."""
    with db.write() as session:
        job = jobs.locked(session, job_id)
        if job and job.status == "running" and job.version == VERSION:
            job.preview_at = session.scalars(select(now() + pause)).one()
            if packed:
                job.revision += 1
                results.save(session, job, packed)


def succeed(db: Database, lease: Lease, seconds: float, packed: results.Packed) -> None:
    with _settling(db, lease, seconds, state="done") as (session, job):
        job.progress = 1.0
        jobs.finish(session, job, "succeeded")
        results.save(session, job, packed)


def fail(db: Database, lease: Lease, message: str) -> None:
    with _settling(db, lease, 0, state="done") as (session, job):
        jobs.finish(session, job, "failed", message)


def give_back(db: Database, lease: Lease, cause: str) -> None:
    """Offer a step again after an attempt that went wrong, or fail its job after the last."""
    with _settling(db, lease, 0, state="waiting") as (session, job):
        step = session.get_one(Step, (lease.job_id, lease.position))
        if step.attempts >= MAX_ATTEMPTS:
            message = f"Part of this job failed on each of {MAX_ATTEMPTS} attempts: {cause}"
            jobs.finish(session, job, "failed", message)
