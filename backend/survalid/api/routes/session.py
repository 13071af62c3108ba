"""Signing in and out with a password, or with a laptop's token."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from pydantic import BaseModel, Field

from survalid.api import access
from survalid.api.access import Bearer, Me
from survalid.api.context import Context, Ctx
from survalid.errors import InputError
from survalid.schema import Strict
from survalid.settings import bundled
from survalid.store import accounts
from survalid.store.accounts import OWNER
from survalid.store.audit import Actor
from survalid.store.models import User
from survalid.version import VERSION

router = APIRouter(prefix="/session", tags=["Session"])
front_door = APIRouter(include_in_schema=False)


class Person(BaseModel):
    id: str
    name: str
    has_password: bool


class Session(BaseModel):
    accounts: bool = Field(description="False on a laptop, which has one owner and a token.")
    sso: bool = Field(description="Whether single sign-on is offered.")
    version: str = VERSION
    user: Person | None


class Credentials(Strict):
    """A name and a password or, on a laptop, the token."""

    name: str = Field(default="", max_length=200, examples=["ann"])
    password: str = Field(default="", max_length=1000)
    token: str = Field(default="", max_length=1000)


class PasswordChange(Strict):
    current: str = Field(max_length=1000)
    new: str = Field(max_length=1000, description=f"{accounts.MIN_PASSWORD} characters or more.")


def _session(ctx: Context, actor: Actor | None, has_password: bool) -> Session:
    user = actor and Person(id=actor.id, name=actor.name, has_password=has_password)
    return Session(accounts=ctx.settings.accounts, sso=bool(ctx.settings.oidc_issuer), user=user)


async def _verified(ctx: Context, request: Request, name: str, password: str) -> User | None:
    address = request.client.host if request.client else ""
    return await ctx.slowly(lambda: accounts.check_password(ctx.db, name, password, address))


@router.get("")
def get_session(ctx: Ctx, request: Request, bearer: Bearer) -> Session:
    """Who the caller is, if anyone, and how to sign in."""
    caller = access.identify(ctx, request, bearer)
    return _session(ctx, caller.actor if caller else None, bool(caller and caller.has_password))


@router.post("")
async def sign_in(ctx: Ctx, request: Request, response: Response, body: Credentials) -> Session:
    """Get a session cookie."""
    if ctx.settings.accounts:
        user = await _verified(ctx, request, body.name, body.password)
        if user is None:
            raise HTTPException(401, "The name or the password is wrong")
        actor = Actor(user.id, user.name)
    elif access.same_secret(body.token.strip(), ctx.owner_token):
        actor = OWNER
    else:
        raise HTTPException(401, "That is not the token that survalid serve printed")
    await ctx.slowly(lambda: access.sign_in(ctx, request, response, actor))
    return _session(ctx, actor, ctx.settings.accounts)


@router.delete("", status_code=204)
def sign_out(ctx: Ctx, request: Request, response: Response) -> None:
    """End this browser's session."""
    access.sign_out(ctx, request, response)


@router.put("/password", status_code=204)
async def change_password(
    ctx: Ctx, caller: Me, request: Request, response: Response, body: PasswordChange
) -> None:
    """Change your password, which signs your other browsers out."""
    caller.require_person()
    actor = caller.actor
    if await _verified(ctx, request, actor.name, body.current) is None:
        raise InputError("The current password is wrong", field="current")
    await ctx.slowly(lambda: accounts.set_password(ctx.db, actor, actor.name, body.new))
    await ctx.slowly(lambda: access.sign_in(ctx, request, response, actor))


@front_door.get("/")
def open_page(ctx: Ctx, request: Request, token: str | None = None) -> Response:
    """The page. The printed link's token is swapped for a cookie, and leaves the address bar."""
    if token is None:
        return FileResponse(bundled("frontend") / "index.html")
    response = RedirectResponse("/", 303)
    if access.same_secret(token, ctx.owner_token):
        access.sign_in(ctx, request, response, OWNER)
    return response
