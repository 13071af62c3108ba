"""What a LIMS needs of a project: API tokens to call with, and webhooks to be called on."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import AliasPath, Field, HttpUrl

from survalid.api.access import Caller, Me, OwnProject, ReadProject
from survalid.api.context import Ctx
from survalid.api.schemas import Name, Out, Page, Paging
from survalid.schema import Strict
from survalid.store import tokens, webhooks
from survalid.store.models import Role

router = APIRouter(prefix="/projects/{project_id}", tags=["Tokens and webhooks"])


class TokenRequest(Strict):
    name: Name = Field(examples=["LIMS"])
    role: Role = Field(default="member", description="It can never do more than its maker can.")
    days: float | None = Field(default=None, gt=0, le=3650, description="Until it expires.")


class TokenInfo(Out):
    id: str
    name: str
    user: str = Field(validation_alias=AliasPath("user", "name"))
    role: Role
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None = Field(description="To within an hour.")


class NewToken(TokenInfo):
    token: str = Field(description="Shown only this once.")


class WebhookRequest(Strict):
    url: HttpUrl = Field(examples=["https://lims.example.org/hooks/survalid"])


class WebhookInfo(Out):
    id: str
    url: str
    last_outcome: str | None = Field(examples=["HTTP 204"])
    created_at: datetime


class NewWebhook(WebhookInfo):
    secret: str = Field(description="The key that signs its messages; shown only this once.")


def _whose(caller: Caller, project_id: str) -> str | None:
    """An owner manages everyone's tokens, and others their own."""
    caller.require_person()
    return None if caller.may(project_id, "owner") else caller.actor.id


@router.get("/tokens")
def list_tokens(ctx: Ctx, caller: Me, project: ReadProject, window: Paging) -> Page[TokenInfo]:
    """The caller's tokens for this project; an owner sees everyone's."""
    found = tokens.of_project(ctx.db, project, window, _whose(caller, project))
    return Page[TokenInfo].of(found, window)


@router.post("/tokens", status_code=201)
def create_token(ctx: Ctx, caller: Me, project: ReadProject, body: TokenRequest) -> NewToken:
    """A token that acts as the caller, in this project only."""
    caller.require_person()
    caller.require(project, body.role)
    token, secret = tokens.issue(ctx.db, caller.actor, caller.actor.id, project, **dict(body))
    return NewToken(token=secret, **dict(TokenInfo.model_validate(token)))


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(ctx: Ctx, caller: Me, project: ReadProject, token_id: str) -> None:
    """It stops working at once."""
    tokens.revoke(ctx.db, caller.actor, project, token_id, _whose(caller, project))


@router.get("/webhooks")
def list_webhooks(ctx: Ctx, project: OwnProject, window: Paging) -> Page[WebhookInfo]:
    """Each with the outcome of its last delivery."""
    return Page[WebhookInfo].of(webhooks.listing(ctx.db, project, window), window)


@router.post("/webhooks", status_code=201)
def create_webhook(ctx: Ctx, caller: Me, project: OwnProject, body: WebhookRequest) -> NewWebhook:
    """Have a signed message posted whenever one of the project's jobs ends."""
    webhooks.check_url(body.url, ctx.settings.webhook_hosts)
    return NewWebhook.model_validate(webhooks.create(ctx.db, caller.actor, project, body.url))


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(ctx: Ctx, caller: Me, project: OwnProject, webhook_id: str) -> None:
    """Messages that still wait for it are dropped."""
    webhooks.remove(ctx.db, caller.actor, project, webhook_id)
