"""Runs the app under uvicorn, alone on its data folder."""

import os
import secrets
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

import uvicorn
from fastapi import FastAPI
from filelock import FileLock, Timeout

from survalid.api import uploads
from survalid.errors import InputError
from survalid.settings import Settings

GRACE_SECONDS = 20


@contextmanager
def sole_use(settings: Settings) -> Iterator[None]:
    """Lock the data folder against a second server, and clear what a killed one left."""
    try:
        lock = FileLock(settings.folder() / "server.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"A server is already using {settings.folder()}: stop it, or give this one another "
            "SURVALID_DATA_DIR"
        ) from None
    with lock:
        uploads.clear_scratch(settings)
        yield


def owner_token(settings: Settings) -> str | None:
    """The configured token, or one kept in the data folder so that links outlive a restart."""
    if settings.accounts:
        return None
    if settings.token:
        return settings.token.get_secret_value()
    path = settings.folder() / "token"
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(secrets.token_urlsafe(32))
    return path.read_text().strip()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on {host}, port {port} ({reason}): choose another --host or --port"
        ) from None
    # Connections inherit this. Without it, each response waits 40 ms for the client's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve until SIGTERM or Ctrl-C, then let the requests in flight finish."""
    ctx = app.state.context

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_ready()

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            ctx.watcher.closing = True
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        forwarded_allow_ips=list(ctx.settings.trusted_proxies),
        timeout_keep_alive=75,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    # uvicorn raises the signal again once it has stopped, which would cut the worker's stop short.
    signals = (signal.SIGTERM, signal.SIGINT)
    for number in signals:
        signal.signal(number, lambda *_: None)
    Server(config).run([listener])
    for number in signals:  # A further signal ends the process at once; its leases expire.
        signal.signal(number, signal.SIG_DFL)
