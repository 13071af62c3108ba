"""Who is calling, and what they may reach. Every route, stream and download asks here.

What belongs to a project that the caller is not in does not exist for them: 404, never 403.
"""

import hmac
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from survalid.api.context import Context, Ctx
from survalid.errors import InputError
from survalid.store import datasets, jobs, projects, tokens
from survalid.store.accounts import OWNER
from survalid.store.audit import Actor
from survalid.store.errors import NotFound
from survalid.store.models import ROLES, Job, Role, StoredDataset

_scheme = HTTPBearer(auto_error=False, description="An API token, or a laptop's SURVALID_TOKEN.")
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_scheme)]


@dataclass(frozen=True)
class Caller:
    actor: Actor
    roles: dict[str, Role]
    has_password: bool = False

    def may(self, project_id: str, role: Role) -> bool:
        held = self.roles.get(project_id)
        return held is not None and ROLES.index(held) >= ROLES.index(role)

    def require(self, project_id: str | None, role: Role, what: str = "project") -> str:
        if project_id not in self.roles:
            raise NotFound(what)
        if not self.may(project_id, role):
            raise HTTPException(403, f"This needs the role of {role} in the project")
        return project_id

    def require_person(self) -> None:
        """A token that leaks must not be able to make itself successors."""
        if self.actor.token_id:
            raise HTTPException(403, "An API token cannot do this: sign in instead")

    def visible(self, project_id: str | None) -> list[str]:
        """The projects that a list covers."""
        return [self.require(project_id, "viewer")] if project_id else list(self.roles)

    def writable(self, project_id: str | None) -> str:
        """The project to add to: the one named, or else the first that allows it."""
        if not project_id and not self.roles:
            raise InputError("You are in no project: create one first", field="project")
        allowed = [each for each in self.roles if self.may(each, "member")] or list(self.roles)
        return self.require(project_id or allowed[0], "member")


def same_secret(given: str, expected: str | None) -> bool:
    return expected is not None and hmac.compare_digest(given.encode(), expected.encode())


def identify(ctx: Context, request: Request, bearer: Bearer) -> Caller | None:
    if bearer and same_secret(bearer.credentials, ctx.owner_token):
        return Caller(OWNER, projects.roles(ctx.db, OWNER.id))
    if bearer:
        found = tokens.find(ctx.db, bearer.credentials)
    else:
        cookie = request.cookies.get(_cookie(ctx, request)["key"])
        found = tokens.find(ctx.db, cookie, _pepper(ctx)) if cookie else None
    if found is None:
        return None
    token, roles = found
    if bool(bearer) != bool(token.project_id):  # A session sent as a token, or the reverse.
        return None
    # Turning accounts on shuts the laptop's owner out, and turning them off everyone else.
    if (token.user_id == OWNER.id) == ctx.settings.accounts:
        return None
    user = token.user
    if token.project_id is None:
        return Caller(Actor(user.id, user.name), roles, user.password_hash is not None)
    scoped = {
        project_id: min(role, token.role, key=ROLES.index)
        for project_id, role in roles.items()
        if project_id == token.project_id
    }
    return Caller(Actor(user.id, user.name, token.id), scoped)


def _caller(ctx: Ctx, request: Request, bearer: Bearer) -> Caller:
    caller = identify(ctx, request, bearer)
    if caller is None:
        advice = "Sign in" if ctx.settings.accounts else "Open the link that survalid serve printed"
        raise HTTPException(401, f"{advice}, or send a valid API token")
    return caller


Me = Annotated[Caller, Depends(_caller)]


def dataset_for(ctx: Context, caller: Caller, dataset_id: str, role: Role) -> StoredDataset:
    row = datasets.get(ctx.db, dataset_id)
    if row is None:
        raise NotFound("dataset")
    caller.require(row.project_id, role, "dataset")
    return row


def _dataset(role: Role) -> Any:
    def find(ctx: Ctx, caller: Me, dataset_id: str) -> StoredDataset:
        return dataset_for(ctx, caller, dataset_id, role)

    return Depends(find)


def _job(role: Role) -> Any:
    def find(ctx: Ctx, caller: Me, job_id: str) -> Job:
        job = jobs.get(ctx.db, job_id)
        if job is None:
            raise NotFound("job")
        caller.require(job.project_id, role, "job")
        return job

    return Depends(find)


def _project(role: Role) -> Any:
    async def find(caller: Me, project_id: str) -> str:
        return caller.require(project_id, role)

    return Depends(find)


ReadDataset = Annotated[StoredDataset, _dataset("viewer")]
EditDataset = Annotated[StoredDataset, _dataset("member")]
ReadJob = Annotated[Job, _job("viewer")]
EditJob = Annotated[Job, _job("member")]
ReadProject = Annotated[str, _project("viewer")]
OwnProject = Annotated[str, _project("owner")]


def _pepper(ctx: Context) -> str:
    # On a laptop, a new token ends the sessions that the old one began.
    return ctx.owner_token or "accounts"


def _cookie(ctx: Context, request: Request) -> dict[str, Any]:
    secure = ctx.settings.https or request.url.scheme == "https"
    # Cookies ignore ports, so two servers on one machine need two names.
    key = "__Host-survalid" if secure else f"survalid-{request.url.port or 80}"
    return {"key": key, "secure": secure, "httponly": True, "samesite": "strict"}


def sign_in(ctx: Context, request: Request, response: Response, actor: Actor) -> None:
    seconds = ctx.settings.session_hours * 3600
    secret = tokens.start_session(ctx.db, actor, seconds, _pepper(ctx))
    response.set_cookie(value=secret, max_age=int(seconds), **_cookie(ctx, request))


def sign_out(ctx: Context, request: Request, response: Response) -> None:
    cookie = _cookie(ctx, request)
    if secret := request.cookies.get(cookie["key"]):
        tokens.end_session(ctx.db, secret, _pepper(ctx))
    response.delete_cookie(**cookie)
