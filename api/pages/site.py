"""Puts the pages into the application."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from api import PREFIX
from api.pages import (
    chosen,
    explorer,
    finder,
    library,
    memories,
    player,
    review,
    sharing,
    signin,
    status,
    tour,
    uploads,
)
from api.pages.rendering import STATIC, page
from api.routes.shares import SHARED


class _Static(StaticFiles):
    """Pages name these files with a digest of them all, so they can be kept."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


def add_pages(app: FastAPI) -> None:
    for module in (signin, library, uploads, status, review, sharing, memories, explorer, finder):
        app.include_router(module.router, include_in_schema=False)
    own, link = "/recordings/{recording_id}", f"{SHARED}/{{secret}}"
    # A link's own routes come before those below it, which would take "media" for an id.
    for prefix, routers in {
        link: (chosen.router, tour.router, tour.guests),
        f"{link}/{{recording_id}}": (player.router, tour.router, tour.guests),
        own: (player.router, tour.router),
    }.items():
        for router in routers:
            app.include_router(router, prefix=prefix, include_in_schema=False)
    app.mount("/static", _Static(directory=STATIC))
    app.state.error_page = _error_page


def _error_page(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None
) -> Response | None:
    """None for a program, which gets problem details."""
    if request.url.path.startswith(PREFIX) or "text/html" not in request.headers.get("Accept", ""):
        return None
    if detail == HTTPStatus.NOT_FOUND.phrase:
        detail = "There is no page at this address."
    printable = detail.encode(errors="replace").decode()
    response = page(request, "problem.html", status, code=status, detail=printable, done=None)
    response.headers.update(headers or {})
    return response
