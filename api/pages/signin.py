"""Signing in, with a token or a one-time link, and signing out."""

import re
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import delete
from starlette.datastructures import FormData

from api import sessions
from api.access import TheArchive
from api.pages.rendering import go, page
from api.pages.visitors import Posted, typed
from storage.users import Token, find_token, issue_token, redeem_code, secret_digest

router = APIRouter()

_USED_LINK = "This link has been used or has expired. Ask for a new one, or sign in with a token."


async def visitors_form(request: Request) -> FormData:
    form = await request.form(max_files=0)
    sessions.require_csrf(sessions.read_cookie(request, sessions.VISIT), form.get("csrf"))
    return form


VisitorsForm = Annotated[FormData, Depends(visitors_form)]


@router.get("/sign-in")
def sign_in_page(request: Request, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    return _form(request, "sign_in.html", then=then)


@router.post("/sign-in")
def sign_in(request: Request, archive: TheArchive, form: VisitorsForm) -> Response:
    then = typed(form, "next")
    with archive.database.write() as session:
        if token := find_token(session, typed(form, "token").strip()):
            secret = issue_token(
                session,
                token.user_id,
                "session",
                seconds=sessions.SESSION_SECONDS,
                parent_id=token.id,
            )
            return _enter(request, secret, then)
    error = "That token is unknown or revoked. Check that all of it was pasted."
    return _form(request, "sign_in.html", 403, then=then, error=error)


@router.get("/enter/{code}")
def link_page(request: Request, archive: TheArchive, code: str) -> Response:
    """Mail and chat programs fetch a link to preview it, so only the button uses it up."""
    with archive.database.read() as session:
        token = find_token(session, code, "code")
    if token is None:
        return _form(request, "sign_in.html", 410, then="/", error=_USED_LINK)
    return _form(request, "enter.html", name=token.user.name)


@router.post("/enter/{code}")
def follow_link(request: Request, archive: TheArchive, code: str, _: VisitorsForm) -> Response:
    with archive.database.write() as session:
        if user_id := redeem_code(session, code):
            secret = issue_token(session, user_id, "session", seconds=sessions.SESSION_SECONDS)
            return _enter(request, secret, "/")
    return _form(request, "sign_in.html", 410, then="/", error=_USED_LINK)


@router.post("/sign-out")
def sign_out(request: Request, archive: TheArchive, _: Posted) -> Response:
    digest = secret_digest(sessions.read_cookie(request, sessions.SESSION))
    with archive.database.write() as session:
        session.execute(delete(Token).filter_by(digest=digest))
    response = go("/sign-in", "left")
    sessions.set_cookie(request, response, sessions.SESSION, "", 0)
    return response


def _form(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    visit = sessions.read_cookie(request, sessions.VISIT) or secrets.token_urlsafe(32)
    response = page(request, template, status, csrf=sessions.csrf_token(visit), **context)
    sessions.set_cookie(request, response, sessions.VISIT, visit)
    return response


def _enter(request: Request, secret: str, then: str) -> Response:
    response = go(then if re.fullmatch(r"(/[a-z0-9-]+)+(\?[\w=&.%+-]*)?", then) else "/")
    sessions.set_cookie(request, response, sessions.SESSION, secret, sessions.SESSION_SECONDS)
    return response
