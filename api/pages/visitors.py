"""Who is looking at a page, and the forms that they send."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from api import sessions
from api.access import TheArchive, owned
from api.routes.shares import SHARED
from pipeline.errors import BadInput
from storage.archive import Archive
from storage.collections import Collection, Membership
from storage.recordings import Recording
from storage.shares import Share, find_share
from storage.users import User, find_token

Model = TypeVar("Model", bound=BaseModel)

_NO_LINK = "This link opens nothing. It may have expired, been revoked, or been copied in part."


def signed_in(request: Request, archive: TheArchive) -> User:
    cookie = sessions.read_cookie(request, sessions.SESSION)
    with archive.database.read() as session:
        token = find_token(session, cookie, "session")
    if token is None:
        here = f"{request.url.path}?{request.url.query}".removesuffix("?")
        query = f"?{urlencode({'next': here})}" if request.method == "GET" and here != "/" else ""
        raise HTTPException(303, "Sign in first.", {"Location": f"/sign-in{query}"})
    request.state.user, request.state.csrf = token.user.name, sessions.csrf_token(cookie)
    return token.user


SignedIn = Annotated[User, Depends(signed_in)]


async def posted(request: Request, _: SignedIn) -> AsyncIterator[FormData]:
    """Read only once the sender is known."""
    async with request.form(max_files=3) as form:
        sessions.require_csrf(sessions.read_cookie(request, sessions.SESSION), form.get("csrf"))
        yield form


Posted = Annotated[FormData, Depends(posted)]


def typed(form: FormData, name: str) -> str:
    value = form.get(name)
    return value if isinstance(value, str) else ""


def validated(model: type[Model], **values: Any) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"The {fault['loc'][0]} cannot be used: {fault['msg']}.") from error


def seconds_of(text: str) -> float:
    """From 75, 1:15, 1:15.5 or 0:01:15,5."""
    form = r"(?:(\d{1,3}):)??(?:(\d{1,4}):)?(\d{1,6}(?:[.,]\d{0,6})?)"
    if found := re.fullmatch(form, text.strip()):
        hours, minutes, seconds = (
            float((part or "0").replace(",", ".")) for part in found.groups()
        )
        if not (found[2] and seconds >= 60) and not (found[1] and minutes >= 60):
            return hours * 3600 + minutes * 60 + seconds
    raise BadInput(f"“{text}” is not a time. Write minutes and seconds, such as 1:15 or 1:15.5.")


def my_recording(recording_id: str, archive: TheArchive, user: SignedIn) -> Recording:
    return owned(archive, user, Recording, recording_id)


def my_collection(collection_id: str, archive: TheArchive, user: SignedIn) -> Collection:
    return owned(archive, user, Collection, collection_id)


MyRecording = Annotated[Recording, Depends(my_recording)]
MyCollection = Annotated[Collection, Depends(my_collection)]


@dataclass(frozen=True)
class Viewing:
    """A recording as its owner or the holder of a link may play it."""

    recording: Recording
    # The address below which its player's parts are.
    base: str
    share: Share | None = None


def open_share(archive: Archive, secret: str) -> Share:
    with archive.database.read() as session:
        share = find_share(session, secret)
    if share is None:
        raise HTTPException(404, _NO_LINK)
    return share


def shared_viewing(archive: Archive, secret: str, recording_id: str) -> Viewing:
    share = open_share(archive, secret)
    with archive.database.read() as session:
        listed = share.collection_id and session.get(
            Membership, (share.collection_id, recording_id)
        )
        recording = session.get(Recording, recording_id)
    # A link to chosen moments opens none of the routes that serve a whole recording.
    if recording is None or share.spans or not (listed or share.recording_id == recording.id):
        raise HTTPException(404, _NO_LINK)
    return Viewing(recording, f"{SHARED}/{secret}/{recording.id}", share)


def viewing(request: Request, recording_id: str, archive: TheArchive) -> Viewing:
    if (secret := request.path_params.get("secret")) is not None:
        return shared_viewing(archive, secret, recording_id)
    recording = my_recording(recording_id, archive, signed_in(request, archive))
    return Viewing(recording, f"/recordings/{recording.id}")


Viewed = Annotated[Viewing, Depends(viewing)]
