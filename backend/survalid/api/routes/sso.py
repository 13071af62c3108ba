"""Single sign-on by OpenID Connect: the code flow, with PKCE and a nonce."""

import hmac
import logging
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.middleware.sessions import SessionMiddleware

from survalid.api import access
from survalid.api.context import PREFIX, Ctx
from survalid.logs import log
from survalid.settings import Settings
from survalid.store import accounts
from survalid.store.audit import Actor
from survalid.store.errors import NotFound

router = APIRouter(prefix="/sso", tags=["Session"], default_response_class=RedirectResponse)


def install(app: FastAPI, settings: Settings) -> None:
    app.state.provider = None
    if not (settings.oidc_issuer and settings.oidc_client_secret):
        return
    from authlib.integrations.starlette_client import OAuth

    secret = settings.oidc_client_secret.get_secret_value()
    app.state.provider = OAuth().register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=secret,
        server_metadata_url=settings.oidc_issuer.rstrip("/") + "/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
    )
    # This cookie holds only the state of a sign-on in progress. Every replica derives the same key.
    app.add_middleware(
        SessionMiddleware,
        secret_key=hmac.digest(secret.encode(), b"sign-on state", "sha256").hex(),
        session_cookie="survalid-sso",
        max_age=600,
        path=f"{PREFIX}/sso",
        https_only=settings.https,
    )


def _provider(request: Request) -> Any:
    if request.app.state.provider is None:
        raise NotFound("single sign-on on this server")
    return request.app.state.provider


def _failed(error: Exception) -> Response:
    log("sign-on failed", level=logging.WARNING, error=error)
    return RedirectResponse("/?sso=failed", 302)


@router.get("/login", status_code=302)
async def start_sign_on(ctx: Ctx, request: Request) -> Response:
    """Send the browser to the identity provider."""
    provider, back = _provider(request), f"{ctx.settings.origin}{PREFIX}/sso/callback"
    try:
        response: Response = await provider.authorize_redirect(request, back)
    except Exception as error:
        return _failed(error)
    return response


async def _claims(provider: Any, request: Request) -> dict[str, Any]:
    token = await provider.authorize_access_token(request)
    claims = dict(token["userinfo"])
    if "email" not in claims:  # Some providers keep it out of the ID token.
        return dict(await provider.userinfo(token=token)) | claims
    return claims


@router.get("/callback", status_code=302)
async def finish_sign_on(ctx: Ctx, request: Request) -> Response:
    """Where the provider sends the browser back."""
    provider, settings = _provider(request), ctx.settings
    try:
        claims = await _claims(provider, request)
    except Exception as error:  # The provider, the network and each check have errors of their own.
        return _failed(error)
    subject = f"{claims['iss']} {claims['sub']}"
    verified = settings.oidc_trust_email or claims.get("email_verified") is True
    email = claims.get("email") if verified else None
    user = await to_thread.run_sync(
        accounts.for_identity, ctx.db, subject, email, settings.oidc_domains
    )
    if user is None:
        return RedirectResponse("/?sso=refused", 302)
    response = RedirectResponse("/", 302)
    await to_thread.run_sync(access.sign_in, ctx, request, response, Actor(user.id, user.name))
    return response
