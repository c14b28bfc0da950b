"""The pages on which a thing is looked for."""

from fastapi import APIRouter, Request, Response

from api import pictures
from api.pages.rendering import page
from api.pages.visitors import MyRecording, SignedIn, seconds_of
from pipeline.explore.search.look import LONGEST_REQUEST

router = APIRouter()


@router.get("/find")
def find_with_camera(request: Request, _: SignedIn) -> Response:
    return page(request, "finder.html", recording=None, longest=LONGEST_REQUEST)


@router.get("/recordings/{recording_id}/find")
def find_in_moment(request: Request, recording: MyRecording, time: str = "0") -> Response:
    at = pictures.moment(recording, seconds_of(time or "0")).time
    return page(request, "finder.html", recording=recording, time=at, longest=LONGEST_REQUEST)
