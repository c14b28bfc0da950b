"""Exploring one picture by touch: a moment of a recording, or a photo just taken."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ValidationError

from api import PREFIX, pictures
from api.access import Caller, OwnRecording, TheArchive
from api.bodies import file_body
from api.downloads import ANY_FILE, send_file
from api.pictures import Picture
from api.results import current_result, read_description
from pipeline.description import Direction
from pipeline.errors import BadInput
from pipeline.explore.colours import Colour, palette
from pipeline.explore.known import Known
from pipeline.explore.saliency import Reach
from pipeline.explore.tapmap import Region, TapMap
from pipeline.options import Options
from pipeline.settings import Settings
from pipeline.work import digest
from storage.archive import Archive
from worker.exploring import Facing, Question

router = APIRouter(tags=["explore"])

Answer = TypeVar("Answer", bound=BaseModel)
Share = Annotated[float, Query(ge=0, le=1, description="From the left or the top")]
Metres = Annotated[float, Query(ge=0, allow_inf_nan=False)]
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class Photo(BaseModel):
    id: str
    expires: datetime


class Told(BaseModel):
    text: str


class Touched(BaseModel):
    region: Region | None
    colour: Colour


@dataclass
class Explored:
    request: Request
    archive: Archive
    picture: Picture

    @cached_property
    def known(self) -> Known | None:
        """None for a photo, and for a recording that has no result yet."""
        recording = self.picture.recording
        if recording is None or recording.result is None:
            return None
        wishes = any(attachment.kind == "speakers" for attachment in recording.attachments)
        return Known(read_description(self.archive, recording), self.picture.time, wishes)

    def question(self, want: str, facing: Facing, **particulars: Any) -> Question:
        recording, known = self.picture.recording, self.known
        if recording and want != "picture":
            current_result(recording)
        options = Options(**recording.options) if recording else Options()
        edition = digest(_models(), options.stereo, facing)
        if known:
            particulars |= {"slide": bool(known.slide), "panoramic": known.description.panoramic}
        # A key frame may have been levelled, so it is not the frame as it was filmed.
        if known and facing != "all" and (scene := known.key_frame):
            particulars |= {"frame": scene.frame, "depth": scene.depth}
        particulars |= {"want": want, "facing": facing, "gender_words": options.gender_words}
        return Question(folder=f"{self.picture.folder}/{edition}", **particulars)

    async def picture_key(self, facing: Facing) -> str:
        question = await run_in_threadpool(self.question, "picture", facing)
        if await run_in_threadpool(self.archive.files.size, question.key) is None:
            await self._ask(question)
        return question.key

    async def answer(self, kind: type[Answer], want: str, facing: Facing, **more: Any) -> Answer:
        question = await run_in_threadpool(self.question, want, facing, **more)
        with suppress(ValidationError):
            return kind.model_validate_json(await self._stored(question) or b"")
        await self._ask(question)
        if (stored := await self._stored(question)) is None:
            raise HTTPException(404, "The picture was deleted.")
        return kind.model_validate_json(stored)

    async def _stored(self, question: Question) -> bytes | None:
        return await run_in_threadpool(self.archive.files.read, question.key)

    async def _ask(self, question: Question) -> None:
        await pictures.ask(self.request, self.picture, "explore", question.model_dump(mode="json"))


def a_moment(
    request: Request, archive: TheArchive, recording: OwnRecording, time: Seconds = 0
) -> Explored:
    return Explored(request, archive, pictures.moment(recording, time))


def a_photo(request: Request, archive: TheArchive, user: Caller, photo_id: str) -> Explored:
    return Explored(request, archive, pictures.find_photo(archive, user, photo_id))


@router.get("/colours")
def get_colours() -> list[Colour]:
    """Every colour that a tap map can hold, by id, with its name, instrument and note."""
    return palette()


@router.post("/photos", status_code=201, **file_body("image/*"))
async def add_photo(
    request: Request, response: Response, archive: TheArchive, user: Caller
) -> Photo:
    """The body is the picture. It is in no list, and is removed after an hour."""
    expires = datetime.now(UTC) + timedelta(seconds=pictures.PHOTO_SECONDS)
    photo = await pictures.keep_photo(request, archive, user)
    try:
        await Explored(request, archive, photo).picture_key("ahead")
    except (BadInput, HTTPException):
        await run_in_threadpool(pictures.forget_photo, archive, photo)
        raise
    response.headers["Location"] = f"{PREFIX}/photos/{photo.photo_id}/explore"
    return Photo(id=photo.photo_id, expires=expires)


@router.delete("/photos/{photo_id}", status_code=204)
def delete_photo(photo: Annotated[Explored, Depends(a_photo)]) -> None:
    """Removes it and all that was made from it."""
    pictures.forget_photo(photo.archive, photo.picture)


def _add_gestures(path: str, noun: str, find: Callable[..., Explored]) -> None:
    @router.get(path, name=f"map_{noun}")
    async def tap_map(
        explored: Annotated[Explored, Depends(find)],
        facing: Direction = "ahead",
        d_min: Metres = Reach.near,
        d_max: Metres = Reach.far,
    ) -> TapMap:
        """What lies at every point. The distances bound the salient spot, given metric depth."""
        reach = Reach(d_min, d_max)
        return await explored.answer(TapMap, "map", facing, reach=(reach.near, reach.far))

    @router.get(f"{path}/picture", name=f"show_{noun}", **ANY_FILE)
    async def picture(
        explored: Annotated[Explored, Depends(find)], facing: Facing = "ahead"
    ) -> Response:
        """The picture that the map is of, upright and without its metadata."""
        key, files = await explored.picture_key(facing), explored.archive.files
        sent = await run_in_threadpool(send_file, explored.request, files, key, "picture.jpg")
        sent.headers["Cache-Control"] = "no-store"
        return sent

    @router.get(f"{path}/point", name=f"tap_{noun}")
    async def point(
        explored: Annotated[Explored, Depends(find)],
        x: Share,
        y: Share,
        facing: Direction = "ahead",
    ) -> Touched:
        """A tap. The region is null where nothing is sure."""
        found = await explored.answer(TapMap, "map", facing)
        colour = palette()[found.colour_grid.at(x, y)]
        return Touched(region=found.region(found.region_grid.at(x, y)), colour=colour)

    @router.get(f"{path}/scene", name=f"describe_{noun}")
    async def scene(
        explored: Annotated[Explored, Depends(find)], facing: Direction = "ahead"
    ) -> Told:
        """A long press: a paragraph about the whole picture."""
        known = await run_in_threadpool(getattr, explored, "known")
        if known and facing == "ahead" and (text := known.scene()):
            return Told(text=text)
        return await explored.answer(Told, "scene", facing)

    @router.get(f"{path}/regions/{{number}}", name=f"describe_part_of_{noun}")
    async def region(
        explored: Annotated[Explored, Depends(find)], number: int, facing: Direction = "ahead"
    ) -> Told:
        """A double tap: one region of the map, described from its crop."""
        found = await explored.answer(TapMap, "map", facing)
        if (touched := found.region(number)) is None:
            raise HTTPException(404, "There is no such region.")
        if explored.known and (text := explored.known.person(touched, found)):
            return Told(text=text)
        return await explored.answer(Told, "object", facing, region=number)


_add_gestures("/recordings/{recording_id}/explore", "moment", a_moment)
_add_gestures("/photos/{photo_id}/explore", "photo", a_photo)


@cache
def _models() -> str:
    """Another release or other models answer afresh."""
    settings = Settings()
    own_words = settings.vocabulary and settings.vocabulary.read_bytes()
    masks = (settings.spotter, settings.outliner, settings.segmenter, own_words)
    depth = (settings.depth_model, settings.stereo_baseline, settings.field_of_view)
    return digest(version("sightsay"), settings.chosen_models(), masks, depth)
