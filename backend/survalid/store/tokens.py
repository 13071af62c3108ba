"""API tokens and browser sessions. Only their digests are stored."""

import hashlib
import secrets
from contextlib import suppress

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import contains_eager

from survalid.store import audit
from survalid.store.audit import Actor
from survalid.store.database import Database, Listing, Window, now
from survalid.store.errors import NotFound
from survalid.store.models import Member, Role, Token, User


def _digest(secret: str) -> str:
    # With 256 random bits there is nothing to guess, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def start_session(db: Database, actor: Actor, seconds: float, pepper: str) -> str:
    """The value for a browser's cookie. It is found again only with the same `pepper`."""
    secret = secrets.token_urlsafe(32)
    with db.write() as session:
        session.execute(delete(Token).where(Token.project_id.is_(None), Token.expires_at < now()))
        session.add(
            Token(
                digest=_digest(secret + pepper),
                user_id=actor.id,
                name="session",
                role="owner",
                expires_at=now() + seconds,
            )
        )
        audit.record(session, actor, "sign-in")
    return secret


def end_session(db: Database, secret: str, pepper: str) -> None:
    with db.write() as session:
        session.execute(delete(Token).filter_by(digest=_digest(secret + pepper), project_id=None))


def issue(
    db: Database,
    actor: Actor,
    user_id: str,
    project_id: str,
    *,
    name: str,
    role: Role,
    days: float | None,
) -> tuple[Token, str]:
    """An API token that acts as a user within one project, and its secret."""
    secret = "svd_" + secrets.token_urlsafe(32)
    token = Token(
        digest=_digest(secret),
        user_id=user_id,
        project_id=project_id,
        name=name,
        role=role,
        expires_at=now() + days * 86400 if days else None,
    )
    with db.write() as session:
        session.add(token)
        session.flush()
        session.refresh(token)
        audit.record(session, actor, "token.issue", project_id, token.id, name)
    return token, secret


def revoke(
    db: Database, actor: Actor, project_id: str, token_id: str, user_id: str | None = None
) -> None:
    """Revoke one of a project's tokens; with `user_id`, only if it is that user's."""
    with db.write() as session:
        token = session.scalar(select(Token).filter_by(id=token_id, project_id=project_id))
        if token is None or user_id not in (None, token.user_id):
            raise NotFound("token")
        session.delete(token)
        audit.record(session, actor, "token.revoke", project_id, token_id, token.name)


def of_project(db: Database, project_id: str, window: Window, user_id: str | None) -> Listing:
    query = select(Token).filter_by(project_id=project_id).order_by(Token.created_at, Token.id)
    return db.listing(query.filter_by(user_id=user_id) if user_id else query, window)


# Every request asks this, so it is one statement, built once.
_LIVE = (
    select(Token, now(), Member.project_id, Member.role)
    .join(Token.user)
    .outerjoin(Member, Member.user_id == Token.user_id)
    .options(contains_eager(Token.user))
    .where(Token.digest == bindparam("digest"), ~User.disabled)
    .where(Token.expires_at.is_(None) | (Token.expires_at > now()))
    .order_by(Member.created_at)
)


def find(db: Database, secret: str, pepper: str = "") -> tuple[Token, dict[str, Role]] | None:
    """The live token or session with this secret, and its user's role in each project."""
    with db.read() as session:
        rows = session.execute(_LIVE, {"digest": _digest(secret + pepper)}).all()
    if not rows:
        return None
    token, time, *_ = rows[0]
    if token.project_id and time - (token.last_used_at or 0) > 3600:
        # Only a note: reading must go on working when the disk is full.
        with suppress(DBAPIError), db.write() as session:
            session.execute(update(Token).filter_by(id=token.id).values(last_used_at=now()))
    return token, {project_id: role for _, _, project_id, role in rows if project_id}
