"""The explorer, of a recording's moment or of a new photo, and the lesson on its colours."""

from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from api import PREFIX
from api.pages.rendering import page
from api.pages.visitors import MyRecording, SignedIn
from api.pictures import moment
from api.results import current_result
from pipeline.errors import BadInput
from pipeline.explore.colours import palette

router = APIRouter()


@router.get("/recordings/{recording_id}/explore")
def explore_moment(
    request: Request, recording: MyRecording, time: Annotated[float, Query(ge=0)] = 0
) -> Response:
    if current_result(recording).kind == "sound":
        raise BadInput("The recording has no picture.")
    return page(
        request,
        "explorer.html",
        recording=recording,
        time=moment(recording, time).time,
        address=f"{PREFIX}/recordings/{recording.id}/explore",
    )


@router.get("/explore")
def explore_photo(request: Request, _: SignedIn) -> Response:
    return page(request, "explorer.html", recording=None, time=0, address="")


@router.get("/explore/colours")
def teach_colours(request: Request, _: SignedIn) -> Response:
    hues = {hue: list(colours) for hue, colours in groupby(palette(), lambda colour: colour.hue)}
    return page(request, "colours.html", hues=hues)
