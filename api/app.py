"""The web application."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from api import PREFIX, problems
from api.access import TheArchive, caller
from api.inspection import Inspector
from api.observe import Observe, make_registry
from api.pages.site import add_pages
from api.routes import (
    collections,
    edits,
    evaluations,
    explore,
    finder,
    listening,
    moments,
    recordings,
    results,
    shares,
    tags,
    uploads,
)
from pipeline.settings import Settings
from storage.archive import Archive

# Every route of these needs a caller.
API_ROUTERS = [
    recordings.router,
    uploads.router,
    results.router,
    collections.router,
    evaluations.router,
    edits.router,
    listening.router,
    moments.router,
    tags.router,
    shares.router,
    explore.router,
    finder.router,
]

MAX_BODY_BYTES = 1_000_000

operations = APIRouter(tags=["operations"], responses=problems.DOCUMENTED)


@operations.get("/healthz")
def health(archive: TheArchive) -> dict[str, str]:
    """200 when uploads can be accepted. They wait in the database while Redis is away."""
    with archive.database.read() as session:
        session.execute(select(1))
    return {"status": "ready"}


@operations.get("/metrics", dependencies=[Depends(caller)], response_class=Response)
def metrics(request: Request) -> Response:
    """Totals for Prometheus."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


def create_app(archive: Archive, after_change: Callable[[], None] = lambda: None) -> FastAPI:
    """`after_change` is called after each request that may have queued a job."""
    app = FastAPI(
        title="Sightsay",
        version=version("sightsay"),
        # The interactive pages would load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.archive, app.state.after_change = archive, after_change
    app.state.inspector = Inspector(Settings())
    app.state.registry = make_registry(archive)
    problems.answer_with_problems(app)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(Observe, registry=app.state.registry, after_change=after_change)
    app.include_router(operations)
    for router in API_ROUTERS:
        app.include_router(
            router, prefix=PREFIX, dependencies=[Depends(caller)], responses=problems.DOCUMENTED
        )
    add_pages(app)
    return app
