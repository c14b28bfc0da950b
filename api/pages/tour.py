"""The parts of a tour's page. They serve its owner, and links to all of it or to some moments."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from api import making
from api.downloads import send_file
from api.pages.programme import programme, speakable
from api.pages.rendering import page
from api.pages.replay import Listener, Listening, groups, panel, replay
from api.routes import tags
from api.tours import Moment, Recap, Tour, weights_of
from pipeline.tour.adapter import Reaction, Weights

router = APIRouter()
# Under links only. The owner has the API.
guests = APIRouter()


class Taste(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reactions: Annotated[list[Reaction], Field(max_length=2000)]


@router.get("/replay")
def get_replay(heard: Listener) -> dict[str, Any]:
    return replay(heard)


@router.get("/panel")
def get_panel(
    request: Request, heard: Listener, t: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0
) -> Response:
    return page(request, "moment.html", **panel(heard, t))


@router.get("/say/{clip}.wav")
async def say(request: Request, heard: Listener, clip: str) -> Response:
    """Only what the page could say, with the query's weights."""
    tour = heard.tour
    if (text := (await run_in_threadpool(_speakable, tour)).get(clip)) is None:
        raise HTTPException(404, "The description no longer says this.")
    key = await making.spoken(tour.archive, tour.recording, text)
    return await run_in_threadpool(send_file, request, tour.archive.files, key, "voice.wav")


@router.get("/tags/{tag_id}/sound")
async def hear_tag(request: Request, heard: Listener, tag_id: str) -> Response:
    tour = heard.tour

    def given() -> tags.StoredTag:
        if tag_id not in {tag.id for tag in tour.tags}:
            raise HTTPException(404, "There is no such tag.")
        return tags.find_tag(tour.archive, tour.recording, tag_id)

    return await tags.hear_tag(
        request, await run_in_threadpool(given), tour.recording, tour.archive
    )


@guests.get("/moments")
def get_moments(heard: Listener) -> list[Moment]:
    return heard.tour.view()


@guests.get("/recap")
def get_recap(heard: Listener) -> Recap:
    return heard.tour.recap()


@guests.post("/weights")
def fit_weights(heard: Listener, taste: Taste) -> Weights:
    """For a listener who keeps their own reactions. Nothing is stored."""
    return weights_of(heard.tour.archive, heard.user_id, taste.reactions)


@lru_cache(maxsize=8)
def _speakable(tour: Tour) -> dict[str, str]:
    data = [programme(tour.description), replay(Listening(tour, "", None))]
    return dict(speakable([*data, *map(groups, tour.moments)]))
