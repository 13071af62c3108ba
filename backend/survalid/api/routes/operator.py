"""Health, readiness and metrics. These have no prefix."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from survalid.api.access import Bearer, same_secret
from survalid.api.context import Ctx
from survalid.store import migrations

router = APIRouter(tags=["Operator"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_health() -> Health:
    """The process is up."""
    return Health()


@router.get("/readyz")
def check_readiness(ctx: Ctx) -> Health:
    """The database answers and has this release's schema. Jobs are taken even with no broker."""
    if migrations.current(ctx.db) != migrations.revisions()[-1]:
        raise HTTPException(503, "The database's schema belongs to another release")
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(ctx: Ctx, request: Request, bearer: Bearer) -> Response:
    """Prometheus metrics, for the bearer of SURVALID_METRICS_TOKEN or a laptop's owner."""
    token = ctx.settings.metrics_token
    allowed = (token.get_secret_value() if token else None, ctx.owner_token)
    if not (bearer and any(same_secret(bearer.credentials, each) for each in allowed)):
        raise HTTPException(401, "Send SURVALID_METRICS_TOKEN as a bearer token")
    return Response(request.app.state.metrics.text(), media_type=CONTENT_TYPE_LATEST)
