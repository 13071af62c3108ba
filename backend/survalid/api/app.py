"""Builds the FastAPI application."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from anyio import CapacityLimiter
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from survalid.analyses.kinds import KINDS
from survalid.api import openapi, problems, rendering, uploads
from survalid.api.context import PREFIX, Context
from survalid.api.guard import Guard
from survalid.api.helpers import Helpers
from survalid.api.metrics import Metrics
from survalid.api.routes import (
    datasets,
    integrations,
    jobs,
    operator,
    projects,
    results,
    session,
    sso,
)
from survalid.api.watch import Watcher
from survalid.limits import Limits
from survalid.settings import Settings, bundled
from survalid.store.cache import DatasetCache
from survalid.store.database import Database
from survalid.upkeep import every
from survalid.version import VERSION


def create_app(
    settings: Settings, db: Database, wake: Callable[[], None], owner_token: str | None
) -> FastAPI:
    """The app, on a migrated database. It calls `wake` whenever there is new work."""
    ctx = Context(
        settings=settings,
        limits=Limits(),
        db=db,
        wake=wake,
        owner_token=owner_token,
        datasets=DatasetCache(db, settings),
        watcher=Watcher(db),
        readers=Helpers(2),
        painters=Helpers(2),
        slow_lane=CapacityLimiter(8),
    )
    app = FastAPIOffline(
        title="Survalid",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        static_url=openapi.STATIC,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context, app.state.metrics = ctx, Metrics(ctx)
    # Routes are tried in order, and a job's status is what is asked for most.
    for module in (jobs, results, datasets, session, sso, projects, integrations):
        app.include_router(module.router, prefix=PREFIX, max_body_size=2**16)
    app.include_router(datasets.upload_router(ctx.limits), prefix=PREFIX)
    app.include_router(operator.router)
    app.include_router(session.front_door)
    for extension in (".js", ".mjs"):  # Windows takes these from its registry, often wrongly.
        mimetypes.add_type("text/javascript", extension)
    app.frontend("/", directory=bundled("frontend"), fallback=None)
    for part in (problems, openapi):
        part.install(app)
    sso.install(app, settings)
    app.add_middleware(Guard, settings=settings, observe=app.state.metrics.observe)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    ctx: Context = app.state.context
    watching = asyncio.create_task(ctx.watcher.run())
    stop_sweeping = every(2, ctx.datasets.sweep)
    if ctx.settings.warm_up:
        ctx.readers.preload(uploads.__name__)
        ctx.painters.preload(rendering.__name__, *KINDS.values(), "matplotlib.figure")
    yield
    stop_sweeping()
    watching.cancel()
    ctx.readers.close()
    ctx.painters.close()
