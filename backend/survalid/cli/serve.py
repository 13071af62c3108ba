"""The commands that run the service: the only place where the API and the worker meet."""

import sys
from contextlib import ExitStack
from typing import Annotated
from urllib.parse import quote

import typer

from survalid.errors import InputError


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    worker: Annotated[bool, typer.Option(help="Run jobs in this process too.")] = True,
) -> None:
    """Serve the web app and the API, and print the link to open."""
    from survalid.api import server
    from survalid.api.app import create_app
    from survalid.logs import start_logging
    from survalid.settings import load_settings
    from survalid.store import accounts, recovery
    from survalid.store.migrations import opened
    from survalid_worker import threads, warm_up
    from survalid_worker.broker import Waker, celery_app

    settings = load_settings()
    start_logging(settings.log_level or ("INFO" if settings.database_url else "WARNING"))
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host.lower())
    shown = f"[{shown}]" if ":" in shown else shown
    settings = settings.model_copy(update={"allowed_hosts": (*settings.allowed_hosts, shown)})
    with ExitStack() as stack:
        stack.enter_context(server.sole_use(settings))
        listener = stack.enter_context(server.listen(host, port))
        db = stack.enter_context(opened(settings))
        token, celery = server.owner_token(settings), celery_app(settings)
        if token:
            accounts.ensure_owner(db)
        if not settings.database_url and not settings.broker_url:
            recovery.take_over(db)
        app = create_app(settings, db, Waker(celery), token)
        if worker:
            stack.enter_context(threads.working(celery, db, settings))
        link = (settings.origin or f"http://{shown}:{listener.getsockname()[1]}") + "/"
        link += f"?token={quote(token, safe='')}" if token else ""

        def ready() -> None:
            typer.echo(f"Survalid is ready. Open {link}")
            if settings.warm_up:  # In the time that it takes to follow the link.
                warm_up.import_analyses()

        server.run(app, listener, ready)
        if sys.stdout.isatty():
            typer.echo("\nStopping. Jobs resume at the next start. Ctrl-C stops at once.")


def worker() -> None:
    """Run jobs for a shared server, one process for each core."""
    from survalid.logs import start_logging
    from survalid.settings import load_settings
    from survalid.store.migrations import opened
    from survalid_worker.broker import celery_app
    from survalid_worker.processes import Supervisor

    settings = load_settings()
    if not (settings.database_url and settings.broker_url):
        raise InputError(
            "A worker needs SURVALID_DATABASE_URL and SURVALID_BROKER_URL. On a laptop, "
            "survalid serve runs the jobs itself."
        )
    start_logging(settings.log_level or "INFO")
    with opened(settings):  # Checks the schema; each process then connects for itself.
        supervisor = Supervisor(celery_app(settings), settings)
    supervisor.run()


def migrate() -> None:
    """Create the database's tables, or upgrade them to this release."""
    from survalid.settings import load_settings
    from survalid.store import migrations

    with migrations.opened(load_settings(), may_upgrade=True) as db:
        typer.echo(f"The database is at revision {migrations.current(db)}.")
