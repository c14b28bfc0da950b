"""The forms of a tour's page: likes, tags and forgetting one's weights."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from api.access import TheArchive
from api.pages.rendering import go
from api.pages.visitors import MyRecording, Posted, SignedIn, typed, validated
from api.routes import moments, tags
from api.tours import anchor_time
from storage.reactions import list_reactions
from storage.recordings import Recording

router = APIRouter(prefix="/recordings/{recording_id}")


@router.post("/reactions")
def react(archive: TheArchive, recording: MyRecording, form: Posted) -> Response:
    """Without `liked`, it takes a reaction back."""
    tour = moments.own_tour(recording, archive)
    moment, thing = tour.moment(typed(form, "moment")), typed(form, "object")
    if liked := typed(form, "liked"):
        moments.react(
            tour, validated(moments.NewReaction, moment=moment.id, object=thing, liked=liked)
        )
    else:
        with archive.database.write() as session:
            for row in list_reactions(session, recording.id):
                if any(moments.is_about(row, moment, o) for o in moment.objects if o.id == thing):
                    session.delete(row)
    return _back(recording, anchor_time(moment), "reacted")


@router.post("/weights/reset")
def reset(archive: TheArchive, user: SignedIn, recording: MyRecording, _: Posted) -> Response:
    moments.reset_weights(archive, user)
    return go(f"/recordings/{recording.id}", "reset")


@router.post("/tags", max_body_size=tags.MAX_VOICE_BYTES)
async def add_tag(
    request: Request, archive: TheArchive, recording: MyRecording, form: Posted
) -> Response:
    tour = await run_in_threadpool(moments.own_tour, recording, archive)
    new = validated(tags.NewTag, time=typed(form, "time"), text=typed(form, "text").strip() or None)
    return _back(recording, (await tags.tag_from_form(request, tour, new, form)).time, "tagged")


@router.post("/tags/{tag_id}")
def correct_tag(archive: TheArchive, recording: MyRecording, tag_id: str, form: Posted) -> Response:
    tag = tags.find_tag(archive, recording, tag_id)
    tags.correct_tag(tag, recording, archive, validated(tags.Correction, text=typed(form, "text")))
    return _back(recording, tag.time, "tagged")


@router.post("/tags/{tag_id}/delete")
def delete_tag(archive: TheArchive, recording: MyRecording, tag_id: str, _: Posted) -> Response:
    tags.delete_tag(tag := tags.find_tag(archive, recording, tag_id), recording, archive)
    return _back(recording, tag.time, "untagged")


def _back(recording: Recording, time: float, done: str) -> Response:
    return go(f"/recordings/{recording.id}?t={time}", done)
