"""Webhooks, and the outbox of messages for them, filled in the transaction that ends a job."""

import base64
import json
import secrets
from collections.abc import Collection
from datetime import UTC, datetime

from pydantic import HttpUrl
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from survalid.errors import InputError
from survalid.store import audit
from survalid.store.audit import Actor
from survalid.store.database import Database, Listing, Window, now
from survalid.store.errors import NotFound, OverQuota
from survalid.store.models import Delivery, Job, Webhook

MAX_PER_PROJECT = 10
RETRY_SECONDS = (2, 10, 60, 300, 1800, 2 * 3600, 6 * 3600, 16 * 3600)
SEND_SECONDS = 60
"""A message whose sender has not reported back in this time is sent again."""


def check_url(url: HttpUrl, hosts: Collection[str]) -> None:
    """Refuse a URL unless its host is listed; a port other than the scheme's must be too."""
    usual = url.port == {"http": 80, "https": 443}[url.scheme]
    if url.username or url.password:
        raise InputError("A webhook's URL cannot hold a name or a password", field="url")
    if f"{url.host}:{url.port}" not in hosts and not (usual and url.host in hosts):
        host = url.host if usual else f"{url.host}:{url.port}"
        raise InputError(
            f"The administrator has not listed {host} in SURVALID_WEBHOOK_HOSTS", field="url"
        )


def create(db: Database, actor: Actor, project_id: str, url: HttpUrl) -> Webhook:
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(project_id=project_id, url=str(url), secret=secret, last_outcome=None)
    with db.write() as session:
        count = select(func.count(Webhook.id)).filter_by(project_id=project_id)
        if session.scalars(count).one() >= MAX_PER_PROJECT:
            raise OverQuota(f"A project can have {MAX_PER_PROJECT} webhooks: delete one first")
        session.add(webhook)
        session.flush()
        audit.record(session, actor, "webhook.create", project_id, webhook.id, url.host)
    return webhook


def listing(db: Database, project_id: str, window: Window) -> Listing:
    query = select(Webhook).filter_by(project_id=project_id)
    return db.listing(query.order_by(Webhook.created_at, Webhook.id), window)


def remove(db: Database, actor: Actor, project_id: str, webhook_id: str) -> None:
    with db.write() as session:
        gone = delete(Webhook).filter_by(id=webhook_id, project_id=project_id)
        if session.scalar(gone.returning(Webhook.id)) is None:
            raise NotFound("webhook")
        audit.record(session, actor, "webhook.delete", project_id, webhook_id)


def announce(session: Session, job: Job) -> None:
    """Queue the news that a job has ended. It holds no results: the receiver fetches those."""
    body = {
        "type": f"job.{job.status}",
        "timestamp": datetime.fromtimestamp(job.finished_at or 0, UTC).isoformat(),
        "data": {
            "id": job.id,
            "project": job.project_id,
            "kind": job.kind,
            "status": job.status,
            "reference": job.reference,
        },
    }
    for webhook_id in session.scalars(
        select(Webhook.id).filter_by(project_id=job.project_id)
    ).all():
        session.add(Delivery(webhook_id=webhook_id, job_id=job.id, body=json.dumps(body)))


def claim(db: Database) -> Delivery | None:
    """A message that is due, which no other sender will take for `SEND_SECONDS`."""
    due = select(Delivery).where(Delivery.due_at <= now())
    with db.read() as session:
        # First attempts come first, so that a dead receiver's retries do not hold up the others.
        delivery = session.scalar(due.order_by(Delivery.attempts, Delivery.due_at).limit(1))
    if delivery is None:
        return None
    with db.write() as session:
        taken = session.scalar(
            update(Delivery)
            .filter_by(id=delivery.id, attempts=delivery.attempts)
            .values(attempts=delivery.attempts + 1, due_at=now() + SEND_SECONDS)
            .returning(Delivery.id)
        )
    return delivery if taken else None


def report(db: Database, delivery: Delivery, accepted: bool, outcome: str) -> None:
    """Record how a claimed message fared, and schedule its next attempt if it has one."""
    with db.write() as session:
        webhook = update(Webhook).filter_by(id=delivery.webhook_id)
        session.execute(webhook.values(last_outcome=outcome))
        if accepted or delivery.attempts >= len(RETRY_SECONDS):
            session.execute(delete(Delivery).filter_by(id=delivery.id))
        else:
            retry = now() + RETRY_SECONDS[delivery.attempts]
            session.execute(update(Delivery).filter_by(id=delivery.id).values(due_at=retry))
