"""Making and revoking links, and the page that a link opens."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import select
from starlette.datastructures import FormData, QueryParams

from api.access import TheArchive, owned
from api.pages.chosen import chosen_page
from api.pages.player import player_page
from api.pages.rendering import go, page
from api.pages.visitors import (
    MyCollection,
    MyRecording,
    Posted,
    SignedIn,
    open_share,
    shared_viewing,
    typed,
    validated,
)
from api.routes import shares
from api.routes.collections import members
from api.routes.shares import SHARED, MadeShare, NewShare
from api.tours import Tour, weights_of
from pipeline.errors import BadInput
from pipeline.tour.adapter import Weights
from pipeline.work import digest
from storage.archive import Archive
from storage.collections import Collection, Membership
from storage.recordings import Recording
from storage.results import Result
from storage.shares import Share

router = APIRouter()

Choice = FormData | QueryParams


@router.get("/recordings/{recording_id}/share")
def recording_links(request: Request, archive: TheArchive, recording: MyRecording) -> Response:
    return _links(request, archive, recording, choice=request.query_params)


@router.get("/collections/{collection_id}/share")
def collection_links(request: Request, archive: TheArchive, collection: MyCollection) -> Response:
    return _links(request, archive, collection)


@router.post("/recordings/{recording_id}/share")
def share_recording(
    request: Request, archive: TheArchive, recording: MyRecording, form: Posted
) -> Response:
    new = _wanted(form)
    if _is_tour(recording):
        if (told := _told(archive, recording, form))["version"] != typed(form, "version"):
            error = "What this would share has changed. Read it again, then make the link."
            return _links(request, archive, recording, choice=form, error=error)
        new = new.model_copy(update={"moments": told["ids"], "tags": told["tags"]})
    return _links(request, archive, recording, shares.share_recording(recording, archive, new))


@router.post("/collections/{collection_id}/share")
def share_collection(
    request: Request, archive: TheArchive, collection: MyCollection, form: Posted
) -> Response:
    made = shares.share_collection(collection, archive, _wanted(form))
    return _links(request, archive, collection, made)


@router.post("/shares/{share_id}/revoke")
def revoke(archive: TheArchive, user: SignedIn, share_id: str, _: Posted) -> Response:
    share = owned(archive, user, Share, share_id)
    shares.revoke_share(share.id, archive, user)
    of = f"recordings/{share.recording_id}" if share.recording_id else None
    return go(f"/{of or f'collections/{share.collection_id}'}/share", "revoked")


@router.get(f"{SHARED}/{{secret}}")
def shared_page(
    request: Request,
    archive: TheArchive,
    secret: str,
    t: Annotated[float | None, Query(ge=0, allow_inf_nan=False)] = None,
) -> Response:
    share = open_share(archive, secret)
    if share.spans:
        return chosen_page(request, archive, t)
    if share.recording_id:
        return player_page(request, archive, shared_viewing(archive, secret, share.recording_id), t)
    with archive.database.read() as session:
        collection = session.get_one(Collection, share.collection_id)
        # The description's title, since an edit may have taken words out of it.
        titled = select(Result.recording_id, Result.rest["title"].as_string()).join(
            Membership, Membership.recording_id == Result.recording_id
        )
        rows = session.execute(titled.where(Membership.collection_id == collection.id))
        titles = {row[0]: row[1] for row in rows}
    ready = [one for one in members(archive, collection) if one.result and one.id in titles]
    return page(request, "shared.html", collection=collection, recordings=ready, titles=titles)


def _wanted(form: Posted) -> NewShare:
    return validated(NewShare, label=typed(form, "label"), expires_in=typed(form, "lasts") or None)


def _is_tour(recording: Recording) -> bool:
    return recording.result is not None and recording.result.kind == "tour"


def _told(archive: Archive, recording: Recording, choice: Choice) -> dict[str, Any]:
    """What a tour's link would give. A ticked moment narrows it, whatever else is chosen."""
    tour, ticked = Tour(archive, recording, Weights()), list(map(str, choice.getlist("moment")))
    ids = ticked if ticked or choice.get("scope") == "chosen" else None
    tags = "without_tags" not in choice
    holds = shares.holdings(tour, spans := shares.chosen_spans(tour, ids), tags)
    return {"ids": ids, "tags": tags, "holds": holds, "version": digest(spans, holds)}


def _links(
    request: Request,
    archive: Archive,
    of: Recording | Collection,
    made: MadeShare | None = None,
    choice: Choice | None = None,
    error: str | None = None,
) -> Response:
    noun = "recording" if isinstance(of, Recording) else "collection"
    context: dict[str, Any] = {"recording": None, "collection": None, noun: of}
    context |= {"moments": None, "told": None}
    if isinstance(of, Recording) and _is_tour(of):
        context["moments"] = Tour(archive, of, weights_of(archive, of.owner_id)).moments
        try:
            context["told"] = _told(archive, of, choice) if choice and "scope" in choice else None
        except BadInput as refusal:
            error = str(refusal)
    return page(
        request,
        "share.html",
        201 if made else 422 if error else 200,
        error=error,
        links=shares.shares_of(archive, **{f"{noun}_id": of.id}),
        made=made,
        now=time.time(),
        warning=shares.WARNINGS.get(shares.reach_of(archive.settings.public_url)),
        **context,
    )
