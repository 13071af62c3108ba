"""What every request passes through: Host and Origin checks, safety headers, the log, timing."""

import time
from collections.abc import Callable

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from survalid.api.problems import TOO_LARGE, explain, problem
from survalid.logs import log
from survalid.settings import Settings

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Probes reach a container by whatever address it has, and learn nothing private.
_PROBES = ("/healthz", "/readyz")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(
        self, app: ASGIApp, settings: Settings, observe: Callable[[str, int, float], None]
    ) -> None:
        self._app, self._observe = app, observe
        self._hosts = {*LOOPBACK, *settings.allowed_hosts}
        self._public = settings.origin
        self._headers = dict(_HEADERS)
        if settings.public_url and settings.public_url.host:
            self._hosts.add(settings.public_url.host)
        if settings.https:
            self._headers["Strict-Transport-Security"] = "max-age=31536000"

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        numbered = port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16
        if (name if numbered else host) not in self._hosts and scope["path"] not in _PROBES:
            return problem(400, "This host name is not listed in SURVALID_ALLOWED_HOSTS")
        # Browsers say where a request comes from. A page on another port gets our cookie too.
        own = (None, self._public, f"http://{host}", f"https://{host}")
        foreign = headers.get("origin") not in own or (
            scope["method"] not in ("GET", "HEAD")
            and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        )
        return problem(403, "Requests from other sites' pages are refused") if foreign else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 0

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                private = scope["path"].startswith("/api/")
                headers["Cache-Control"] = "no-store" if private else "no-cache"
                self._record(scope, status, time.perf_counter() - start)
            await send(message)

        async def send_as_problem(message: Message) -> None:
            # Starlette's own refusal of a large body is plain text.
            if message.get("status") == 413:
                await problem(413, TOO_LARGE)(scope, receive, send_safely)
            elif status != 413:
                await send_safely(message)

        try:
            await (self._refusal(scope) or self._app)(scope, receive, send_as_problem)
        except Exception as error:
            answer = explain(error)
            if not status:
                await answer(scope, receive, send_safely)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's name, never the URL: that can hold a token or a search for a patient.
        route = getattr(scope.get("route"), "name", None) or "other"
        self._observe(route, status, seconds)
        if scope["path"] not in _PROBES:
            log("request", route=route, status=status, ms=round(1000 * seconds, 1))
