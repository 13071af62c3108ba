"""Users, their passwords and their single sign-on identities."""

import hashlib
import re
import threading
from collections.abc import Sequence
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from survalid.errors import InputError
from survalid.store import audit
from survalid.store.audit import ADMINISTRATOR, Actor
from survalid.store.database import Database, now
from survalid.store.errors import Conflict, OverQuota
from survalid.store.models import LoginAttempt, Member, Project, Token, User

OWNER = Actor("owner", "owner")
"""The one user of a server without accounts."""

MIN_PASSWORD = 12
THROTTLE_SECONDS = 15 * 60
# Failures allowed in that time. The first is the tightest, so that a stranger who guesses
# locks himself out long before he locks out the account's holder.
MAX_FROM_ADDRESS_ON_ACCOUNT, MAX_ON_ACCOUNT, MAX_FROM_ADDRESS = 5, 50, 100

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # Each hash takes 64 MiB.


def ensure_owner(db: Database) -> None:
    """Create the laptop's user and project on first use."""
    with db.write() as session:
        if session.get(User, OWNER.id) is None:
            _add(session, User(id=OWNER.id, name=OWNER.name), "My work")


def add_user(db: Database, name: str, password: str | None) -> User:
    """A new account with a project of its own. Without a password, it is for single sign-on."""
    name = name.strip().lower()
    if not re.fullmatch(r"\w[\w.@+'-]{0,199}", name) or name == OWNER.name:
        raise InputError(f"{name!r} cannot be an account's name: use a word or an email address")
    password_hash = None if password is None else _hash(password)
    with db.write() as session:
        if session.scalar(select(User.id).filter_by(name=name)):
            raise Conflict(f"There is already an account named {name}")
        user = _add(session, User(name=name, password_hash=password_hash), name)
        audit.record(session, ADMINISTRATOR, "user.add", detail=name)
        return user


def _add(session: Session, user: User, project_name: str) -> User:
    project = Project(name=project_name)
    session.add_all([user, project])
    session.flush()
    session.add(Member(user_id=user.id, project_id=project.id, role="owner"))
    return user


def named(session: Session, name: str) -> User:
    user = session.scalar(select(User).filter_by(name=name.strip().lower()))
    if user is None:
        raise InputError(f"There is no account named {name!r}", field="name")
    return user


def everyone(db: Database) -> list[User]:
    with db.read() as session:
        return list(session.scalars(select(User).where(User.id != OWNER.id).order_by(User.name)))


def set_password(db: Database, actor: Actor, name: str, password: str) -> None:
    """Change a password, and sign the account out of every browser."""
    password_hash = _hash(password)
    with db.write() as session:
        user = named(session, name)
        user.password_hash = password_hash
        session.execute(delete(Token).filter_by(user_id=user.id, project_id=None))
        session.execute(delete(LoginAttempt).filter_by(account=_digest(user.name)))
        audit.record(session, actor, "user.password", detail=user.name)


def set_disabled(db: Database, name: str, disabled: bool) -> None:
    """While an account is disabled, its sessions and tokens are refused."""
    with db.write() as session:
        user = named(session, name)
        user.disabled = disabled
        action = "user.disable" if disabled else "user.enable"
        audit.record(session, ADMINISTRATOR, action, detail=user.name)


def check_password(db: Database, name: str, password: str, address: str) -> User | None:
    """The account, if the password is right. Too many failures raise `OverQuota`."""
    name = name.strip().lower()
    _count_attempt(db, _digest(name), address)
    with db.read() as session:
        user = session.scalar(select(User).filter_by(name=name, disabled=False))
    try:
        with _hashing:
            # An unknown name costs a hash too, so that the delay does not tell it from a known one.
            _hasher.verify((user and user.password_hash) or _decoy(), password)
    except VerificationError:
        return None
    if user is None or user.password_hash is None:
        return None
    renewed = _hash(password) if _hasher.check_needs_rehash(user.password_hash) else None
    with db.write() as session:
        session.execute(delete(LoginAttempt).filter_by(account=_digest(name), address=address))
        if renewed:
            unchanged = update(User).filter_by(id=user.id, password_hash=user.password_hash)
            session.execute(unchanged.values(password_hash=renewed))
    return user


def _count_attempt(db: Database, account: str, address: str) -> None:
    # Counted as a failure before it is checked, so that parallel guesses gain nothing.
    attempt = LoginAttempt(account=account, address=address)
    with db.write() as session:
        session.execute(delete(LoginAttempt).where(LoginAttempt.at < now() - THROTTLE_SECONDS))
        session.add(attempt)
    related = (LoginAttempt.account == account) | (LoginAttempt.address == address)
    with db.read() as session:
        recent = session.scalars(select(LoginAttempt).where(related)).all()
    if (
        sum(a.account == account and a.address == address for a in recent)
        > MAX_FROM_ADDRESS_ON_ACCOUNT
        or sum(a.account == account for a in recent) > MAX_ON_ACCOUNT
        or sum(a.address == address for a in recent) > MAX_FROM_ADDRESS
    ):
        with db.write() as session:
            session.execute(delete(LoginAttempt).filter_by(id=attempt.id))
        raise OverQuota(f"Too many failed sign-ins. Try again in {THROTTLE_SECONDS // 60} minutes.")


def for_identity(
    db: Database, subject: str, email: str | None, domains: Sequence[str]
) -> User | None:
    """The account of someone whom the provider vouches for, with their verified email if any.

    A first visit claims the account of that name, if it has no other way to sign in, or makes
    one if the domain is listed.
    """
    with db.write() as session:
        user = session.scalar(select(User).filter_by(subject=subject))
        if user is None and email and "@" in email:
            email = email.lower()
            user = session.scalar(select(User).filter_by(name=email))
            if user is None and email.rpartition("@")[2] in domains:
                user = _add(session, User(name=email), email)
                audit.record(session, Actor(user.id, email), "user.add", detail=email)
            if user is None or user.subject or user.password_hash:
                return None
            user.subject = subject
        return None if user is None or user.disabled else user


def _hash(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"A password needs at least {MIN_PASSWORD} characters", field="new")
    with _hashing:
        return _hasher.hash(password)


@cache
def _decoy() -> str:
    return _hasher.hash("")


def _digest(name: str) -> str:
    # People type passwords into the name box.
    return hashlib.sha256(name.encode()).hexdigest()
