"""Who did what. An entry is written in the transaction of the deed that it records."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from survalid.store.database import Database, Listing, Window, now
from survalid.store.models import AuditEntry


@dataclass(frozen=True)
class Actor:
    """A user, and the API token if one was used."""

    id: str
    name: str
    token_id: str | None = None


# No account can have this name.
ADMINISTRATOR = Actor("", "(administrator)")


def record(
    session: Session,
    actor: Actor,
    action: str,
    project_id: str | None = None,
    target: str | None = None,
    detail: str | None = None,
) -> None:
    session.add(
        AuditEntry(
            user=actor.name,
            token_id=actor.token_id,
            project_id=project_id,
            action=action,
            target=target,
            detail=detail,
        )
    )


def record_access(
    db: Database, actor: Actor, project_id: str, target: str, file: str | None = None
) -> None:
    """Note that a file was downloaded or, with none, that something was looked at.

    A live page asks again and again, so repeats within ten minutes count once.
    """
    action = "download" if file else "view"
    same = select(AuditEntry.id).filter_by(project_id=project_id, target=target, detail=file)
    same = same.filter_by(user=actor.name, token_id=actor.token_id, action=action)
    with db.read() as session:
        if session.scalar(same.where(AuditEntry.at > now() - 600).limit(1)):
            return
    with db.write() as session:
        record(session, actor, action, project_id, target, file)


def entries(db: Database, window: Window, project_id: str | None = None) -> Listing:
    """Newest first, for one project or the whole server."""
    query = select(AuditEntry).order_by(AuditEntry.at.desc(), AuditEntry.id)
    return db.listing(query.filter_by(project_id=project_id) if project_id else query, window)
