"""Links that open a recording or a collection with no account."""

import ipaddress
import time
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Body, Depends, Query, Request
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import delete, select

from api.access import Caller, OwnCollection, OwnRecording, TheArchive, owned
from api.making import request_export
from api.routes.recordings import changing
from api.tours import Tour
from api.views import Page
from pipeline.description import Description, Span
from pipeline.errors import BadInput
from pipeline.review.disclosure import Disclosure, disclose
from pipeline.tour.adapter import Weights
from storage import shares, trash
from storage.archive import Archive
from storage.jobs import Job
from storage.recordings import Recording
from storage.results import Result
from storage.shares import Share
from worker import requests

router = APIRouter(tags=["shares"])

SHARED = "/s"
_TEN_YEARS = 3653 * 24 * 3600
# Seconds. Encoding more would keep others waiting in the interactive lane.
_SHORT_CLIP = 45

Reach = Literal["machine", "network", "anywhere"]

_NO_MOMENTS = "This has no moments to choose from. Leave `moments` out to share it all."
WARNINGS = {
    "machine": "This link works only on the machine that runs Sightsay. To reach others, start "
    "it with --host and --public-url.",
    "network": "This link works only inside the network that Sightsay runs in.",
}


class NewShare(BaseModel):
    """With neither `expires` nor `expires_in`, the link works until it is revoked."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    # To tell it from the others, such as who it was sent to. Only the owner sees it.
    label: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = ""
    expires: AwareDatetime | None = None
    # Seconds.
    expires_in: Annotated[float, Field(gt=0, le=_TEN_YEARS)] | None = None
    # Ids of a tour's moments. The link then opens those alone.
    moments: list[str] | None = None
    # Whether the tags that a tour or its chosen moments have now go with them.
    tags: bool = True


class ShareView(BaseModel):
    id: str
    label: str
    created: datetime
    expires: datetime | None
    # The start and end of each chosen moment, or null for the whole.
    spans: list[Span] | None


class MadeShare(ShareView):
    # Given this once.
    url: str
    reach: Reach
    warning: str | None
    # For a tour.
    holds: Disclosure | None = None


def reach_of(url: str) -> Reach:
    """Judged by the address alone."""
    host = urlsplit(url).hostname or "localhost"
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        if host == "localhost" or host.endswith(".localhost"):
            return "machine"
        inner = "." not in host or host.endswith((".local", ".lan", ".internal", ".home.arpa"))
        return "network" if inner else "anywhere"
    if address.is_loopback or address.is_unspecified:
        return "machine"
    return "anywhere" if address.is_global else "network"


def make_share(archive: Archive, new: NewShare, **fields: Any) -> MadeShare:
    if new.moments is not None and not fields.get("spans"):
        raise BadInput(_NO_MOMENTS)
    if new.expires and new.expires_in:
        raise BadInput("Give `expires` or `expires_in`, not both.")
    now = time.time()
    expires = new.expires.timestamp() if new.expires else new.expires_in and now + new.expires_in
    if expires is not None and not now < expires <= now + _TEN_YEARS:
        raise BadInput("The expiry must be in the future, and within ten years.")
    with archive.database.write() as session:
        share = Share(label=new.label, expires=expires, **fields)
        secret = shares.add_share(session, share)
    url = f"{archive.settings.public_url}{SHARED}/{secret}"
    reach = reach_of(url)
    return MadeShare(**dict(_view(share)), url=url, reach=reach, warning=WARNINGS.get(reach))


def shares_of(archive: Archive, **of: str) -> list[ShareView]:
    with archive.database.read() as session:
        return [_view(share) for share in shares.list_shares(session, **of)]


def chosen_spans(tour: Tour, moment_ids: list[str] | None) -> list[Span] | None:
    if moment_ids == []:
        raise BadInput("No moment is chosen. Choose at least one.")
    if moment_ids is None:
        return None
    return sorted({(one.start, one.end) for one in map(tour.moment, moment_ids)})


def holdings(tour: Tour, spans: list[Span] | None, tags: bool) -> Disclosure:
    with tour.archive.database.read() as session:
        automatic = session.scalar(
            select(Result.automatic).filter_by(recording_id=tour.recording.id)
        )
    tagged = tour.description.model_copy(update={"tags": tour.tags if tags else []})
    return disclose(tagged, Description.model_validate(automatic) if automatic else tagged, spans)


def request_clip(archive: Archive, recording: Recording, share: Share) -> Job:
    short = sum(end - start for start, end in share.spans or []) <= _SHORT_CLIP
    with changing(archive, recording) as (session, current):
        payload, effort = {"share": share.id}, "slight" if short else "picture"
        return requests.request(session, current, "excerpt", share.id, payload, effort=effort)


def clip_job_id(share: Share) -> str:
    return requests.job_id(Recording(id=share.recording_id), "excerpt", share.id)


def _no_query(request: Request) -> None:
    """A limit that was overlooked would share more, or for longer, than was meant."""
    if request.query_params:
        raise BadInput("Give `moments` and the other choices in a JSON body, not in the query.")


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Repeated, or with commas between.
    moments: list[str] = []
    tags: bool = True


@router.get("/recordings/{recording_id}/shares/preview")
def preview_share(
    recording: OwnRecording, archive: TheArchive, choice: Annotated[Choice, Query()]
) -> Disclosure:
    """The people, writing, speech and tags that a link to these moments, or to all, would give."""
    tour = Tour(archive, recording, Weights())
    chosen = [one for given in choice.moments for one in given.split(",")]
    return holdings(tour, chosen_spans(tour, chosen or None), choice.tags)


@router.post(
    "/recordings/{recording_id}/shares", status_code=201, dependencies=[Depends(_no_query)]
)
def share_recording(
    recording: OwnRecording, archive: TheArchive, new: Annotated[NewShare | None, Body()] = None
) -> MadeShare:
    """For a tour, `/shares/preview` says beforehand what the link will give."""
    new, kind = new or NewShare(), recording.result and recording.result.kind
    spans, holds = None, None
    if kind == "tour":
        tour = Tour(archive, recording, Weights())
        spans = chosen_spans(tour, new.moments)
        holds = holdings(tour, spans, new.tags)
    fields = {"owner_id": recording.owner_id, "recording_id": recording.id, "spans": spans}
    made = make_share(archive, new, tags=holds and [tag.id for tag in holds.tags], **fields)
    # So that the first listener need not wait for the copy that a link plays.
    if spans:
        request_clip(archive, recording, Share(id=made.id, **fields))
    elif kind not in (None, "picture"):
        request_export(archive, recording, "playable.mp4")
    return made.model_copy(update={"holds": holds})


@router.post(
    "/collections/{collection_id}/shares", status_code=201, dependencies=[Depends(_no_query)]
)
def share_collection(
    collection: OwnCollection, archive: TheArchive, new: Annotated[NewShare | None, Body()] = None
) -> MadeShare:
    """The link opens whatever is in the collection when it is followed, and no tags."""
    fields = {"owner_id": collection.owner_id, "collection_id": collection.id}
    return make_share(archive, new or NewShare(), **fields)


@router.get("/recordings/{recording_id}/shares")
def list_recording_shares(recording: OwnRecording, archive: TheArchive) -> Page[ShareView]:
    return Page(items=shares_of(archive, recording_id=recording.id))


@router.get("/collections/{collection_id}/shares")
def list_collection_shares(collection: OwnCollection, archive: TheArchive) -> Page[ShareView]:
    return Page(items=shares_of(archive, collection_id=collection.id))


@router.delete("/shares/{share_id}", status_code=204)
def revoke_share(share_id: str, archive: TheArchive, user: Caller) -> None:
    share = owned(archive, user, Share, share_id)
    with archive.database.write() as session:
        session.execute(delete(Share).filter_by(id=share.id))
        if share.spans:
            session.execute(delete(Job).filter_by(id=clip_job_id(share)))
            # Once more when its job, if one is under way, has stopped.
            trash.discard(session, share.clip, 2 * archive.settings.lease_seconds)
    if share.spans:
        archive.files.remove(share.clip)


def _view(share: Share) -> ShareView:
    return ShareView.model_validate(share, from_attributes=True)
