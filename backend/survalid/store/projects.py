"""Projects, which own all datasets and jobs, and who belongs to them."""

from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from survalid.store import accounts, audit, datasets
from survalid.store.audit import ADMINISTRATOR, Actor
from survalid.store.database import Database, Listing, Window
from survalid.store.errors import Conflict, NotFound
from survalid.store.models import Member, Project, Role, StoredDataset, Token


def roles(db: Database, user_id: str) -> dict[str, Role]:
    """A user's role in each project, in the order of joining."""
    query = select(Member.project_id, Member.role).filter_by(user_id=user_id)
    with db.read() as session:
        return dict(session.execute(query.order_by(Member.created_at)).all())


def listing(db: Database, ids: Collection[str] | None, window: Window) -> Listing:
    """The projects with these ids, or all."""
    query = select(Project).order_by(Project.created_at, Project.id)
    return db.listing(query if ids is None else query.where(Project.id.in_(ids)), window)


def get(db: Database, project_id: str) -> Project:
    with db.read() as session:
        project = session.get(Project, project_id)
    if project is None:
        raise NotFound("project")
    return project


def create(db: Database, actor: Actor, name: str, owner: str) -> Project:
    project = Project(name=name)
    with db.write() as session:
        session.add(project)
        user = accounts.named(session, owner)
        session.add(Member(user_id=user.id, project_id=project.id, role="owner"))
        audit.record(session, actor, "project.create", project.id, project.id, name)
    return project


def _locked(session: Session, project_id: str) -> Project:
    project = session.get(Project, project_id, with_for_update={"key_share": True})
    if project is None:
        raise NotFound("project")
    return project


def rename(db: Database, project_id: str, name: str) -> Project:
    with db.write() as session:
        project = _locked(session, project_id)
        project.name = name
    return project


def remove(db: Database, actor: Actor, project_id: str) -> None:
    """Delete a project with everything in it."""
    with db.write() as session:
        project = _locked(session, project_id)
        stored = select(StoredDataset.id).filter_by(project_id=project_id)
        for dataset_id in session.scalars(stored).all():
            datasets.remove_in(session, actor, dataset_id)
        audit.record(session, actor, "project.delete", project_id, project_id, project.name)
        session.delete(project)


def members(db: Database, project_id: str, window: Window) -> Listing:
    query = select(Member).filter_by(project_id=project_id)
    return db.listing(query.order_by(Member.created_at, Member.user_id), window)


def set_member(db: Database, actor: Actor, project_id: str, name: str, role: Role) -> Member:
    """Add a user to a project, or change their role."""
    with db.write() as session:
        _locked(session, project_id)
        user = accounts.named(session, name)
        member = session.merge(Member(user_id=user.id, project_id=project_id, role=role))
        _require_an_owner(session, project_id)
        session.refresh(member)
        audit.record(session, actor, "member.set", project_id, user.id, f"{user.name}: {role}")
    return member


def remove_member(db: Database, actor: Actor, project_id: str, user_id: str) -> None:
    """Take a user out of a project, and revoke their tokens for it."""
    with db.write() as session:
        _locked(session, project_id)
        member = session.get(Member, (user_id, project_id))
        if member is None:
            raise NotFound("member")
        session.delete(member)
        _require_an_owner(session, project_id)
        session.execute(delete(Token).filter_by(user_id=user_id, project_id=project_id))
        audit.record(session, actor, "member.remove", project_id, user_id, member.user.name)


def _require_an_owner(session: Session, project_id: str) -> None:
    owners = select(Member.user_id).filter_by(project_id=project_id, role="owner")
    if session.scalar(owners.limit(1)) is None:
        raise Conflict("A project needs an owner: make someone else an owner first")


def adopt(db: Database, name: str) -> list[str]:
    """Hand the projects made without accounts to an account, and return their ids."""
    ids = list(roles(db, accounts.OWNER.id))
    for project_id in ids:
        set_member(db, ADMINISTRATOR, project_id, name, "owner")
        remove_member(db, ADMINISTRATOR, project_id, accounts.OWNER.id)
    return ids
