"""Projects, their members and their audit log."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import AliasPath, Field

from survalid.api.access import Me, OwnProject, ReadProject
from survalid.api.context import Context, Ctx
from survalid.api.schemas import Name, Named, Out, Page, Paging
from survalid.schema import Strict
from survalid.store import audit, projects, quotas
from survalid.store.database import Listing
from survalid.store.models import Project, Role

router = APIRouter(prefix="/projects", tags=["Projects"])


class ProjectInfo(Out):
    id: str
    name: str
    role: Role = Field(description="The caller's.")
    stored_bytes: int
    quota_bytes: int
    created_at: datetime


class MemberInfo(Out):
    id: str = Field(validation_alias="user_id")
    name: str = Field(validation_alias=AliasPath("user", "name"))
    role: Role


class Membership(Strict):
    name: Name = Field(description="An account's name.", examples=["ann"])
    role: Role = "member"


class AuditInfo(Out):
    at: datetime
    user: str
    token_id: str | None = Field(description="The API token that was used, if any.")
    action: str = Field(examples=["dataset.upload"])
    target: str | None = Field(description="The id of what was acted on.")
    detail: str | None


def _info(ctx: Context, project: Project, role: Role) -> ProjectInfo:
    with ctx.db.read() as session:
        used = quotas.stored_bytes(session, project_id=project.id)
    own = {"role": role, "stored_bytes": used, "quota_bytes": ctx.settings.max_stored_bytes}
    return ProjectInfo.model_validate(vars(project) | own)


@router.get("")
def list_projects(ctx: Ctx, caller: Me, window: Paging) -> Page[ProjectInfo]:
    """The caller's projects."""
    rows, total = projects.listing(ctx.db, list(caller.roles), window)
    items = [_info(ctx, row, caller.roles[row.id]) for row in rows]
    return Page[ProjectInfo].of(Listing(items, total), window)


@router.post("", status_code=201)
def create_project(ctx: Ctx, caller: Me, body: Named) -> ProjectInfo:
    """A new project, which the caller owns."""
    caller.require_person()
    return _info(ctx, projects.create(ctx.db, caller.actor, body.name, caller.actor.name), "owner")


@router.get("/{project_id}")
def get_project(ctx: Ctx, caller: Me, project: ReadProject) -> ProjectInfo:
    """Its name and its use of storage."""
    return _info(ctx, projects.get(ctx.db, project), caller.roles[project])


@router.patch("/{project_id}")
def rename_project(ctx: Ctx, project: OwnProject, body: Named) -> ProjectInfo:
    """Give it another name."""
    return _info(ctx, projects.rename(ctx.db, project, body.name), "owner")


@router.delete("/{project_id}", status_code=204)
def delete_project(ctx: Ctx, caller: Me, project: OwnProject) -> None:
    """Delete it with all its datasets and jobs."""
    caller.require_person()
    projects.remove(ctx.db, caller.actor, project)
    ctx.datasets.sweep()


@router.get("/{project_id}/members")
def list_members(ctx: Ctx, project: ReadProject, window: Paging) -> Page[MemberInfo]:
    """A viewer reads, a member also uploads, runs and deletes, and an owner also manages."""
    return Page[MemberInfo].of(projects.members(ctx.db, project, window), window)


@router.post("/{project_id}/members")
def set_member(ctx: Ctx, caller: Me, project: OwnProject, body: Membership) -> MemberInfo:
    """Add an account to the project, or change its role."""
    caller.require_person()
    member = projects.set_member(ctx.db, caller.actor, project, body.name, body.role)
    return MemberInfo.model_validate(member)


@router.delete("/{project_id}/members/{user_id}", status_code=204)
def remove_member(ctx: Ctx, caller: Me, project: ReadProject, user_id: str) -> None:
    """Leave the project or, as an owner, remove someone. Their tokens for it are revoked."""
    caller.require_person()
    if user_id != caller.actor.id:
        caller.require(project, "owner")
    projects.remove_member(ctx.db, caller.actor, project, user_id)


@router.get("/{project_id}/audit")
def read_audit_log(ctx: Ctx, project: OwnProject, window: Paging) -> Page[AuditInfo]:
    """Who uploaded, ran, downloaded and deleted what, newest first."""
    return Page[AuditInfo].of(audit.entries(ctx.db, window, project), window)
