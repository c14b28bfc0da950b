"""Finding an object. The client keeps the looks of a search, and sends them all for guidance."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from api import pictures
from api.access import Caller, TheArchive
from api.bodies import file_body
from api.routes.explore import Explored, a_moment, a_photo
from pipeline.explore.search.field import Extent, Pitch, Yaw
from pipeline.explore.search.guide import Guidance, Search, guide
from pipeline.explore.search.look import Look, Name
from pipeline.explore.search.relations import load_relations
from pipeline.settings import Settings
from storage.columns import Json

router = APIRouter(tags=["explore"])


def _asked(
    thing: Annotated[Name, Query(description="In a person's own words, such as “my mug”")],
    yaw: Yaw = 0,
    pitch: Pitch = 0,
    fov: Extent | None = None,
) -> Json:
    return {"thing": thing, "yaw": yaw, "pitch": pitch, "fov": fov}


Asked = Annotated[Json, Depends(_asked)]


@router.post("/find/looks", **file_body())
async def look_through_camera(
    request: Request, archive: TheArchive, user: Caller, query: Asked
) -> Look:
    """The body is one upright frame. It is deleted before the answer is sent.

    `yaw` and `pitch` say where the camera pointed, and `fov` spans the frame's longer side.
    """
    frame = await pictures.keep_photo(request, archive, user)
    try:
        return await _look(request, frame, query, camera=True)
    finally:
        await run_in_threadpool(pictures.forget_photo, archive, frame)


@router.post("/recordings/{recording_id}/find/looks")
async def look_into_moment(moment: Annotated[Explored, Depends(a_moment)], query: Asked) -> Look:
    """Begin with `thing` and `time` alone, and then add the guidance's `next`."""
    known = await run_in_threadpool(getattr, moment, "known")
    panoramic = bool(known and known.description.panoramic)
    return await _look(moment.request, moment.picture, query, panoramic=panoramic)


@router.post("/photos/{photo_id}/find/looks")
async def look_into_photo(photo: Annotated[Explored, Depends(a_photo)], query: Asked) -> Look:
    """Begin with `thing` alone, and then add the guidance's `next`."""
    return await _look(photo.request, photo.picture, query)


@router.post("/find/guidance")
def get_guidance(search: Search) -> Guidance:
    """What to say and where to look next, from all looks so far, oldest first."""
    return guide(search, load_relations(Settings().relations))


async def _look(request: Request, picture: pictures.Picture, query: Json, **facts: bool) -> Look:
    job = await pictures.ask(request, picture, "find", query | facts)
    return Look.model_validate(job.output)
