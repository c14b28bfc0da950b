"""Typed notes and voice tags, each pinned to a time in a tour."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json
from sqlalchemy import delete
from sqlalchemy.orm import Session
from starlette.datastructures import FormData, UploadFile

from api import making
from api.access import OwnRecording, TheArchive
from api.bodies import append_body, save_form_file
from api.downloads import ANY_FILE, send_file
from api.routes.moments import OwnTour, Pin, named
from api.routes.recordings import changing
from api.tours import Tour, moment_at
from api.views import Page
from pipeline.errors import BadInput
from pipeline.review.edit import Line
from pipeline.tour.adapter import Weights
from storage import jobs, tags, trash
from storage.archive import Archive
from storage.columns import new_id
from storage.recordings import Recording
from storage.tags import StoredTag
from worker import requests
from worker.tags import sound_key

router = APIRouter(tags=["tags"], prefix="/recordings/{recording_id}/tags")

MAX_VOICE_BYTES = 60_000_000
LONGEST_VOICE = 300
_MAX_NOTE_BYTES = 1_000_000
_JOB = "tag"


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


Words = Annotated[Line, AfterValidator(_not_empty)]


class NewTag(Pin):
    """With a voice tag, `text` is taken as its transcript."""

    text: Words | None = named("text", "note", default=None)


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Words = named("text", "note")


class TagView(BaseModel):
    id: str
    time: float
    moment: str | None
    text: str
    voice: bool
    # Of a voice tag's text. One that failed can still be heard, and corrected.
    status: Literal["transcribing", "ready", "failed"]
    created: datetime


_BODIES = {
    "application/json": {"schema": NewTag.model_json_schema()},
    "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
}
_PIN = [
    {"name": name, "in": "query", "schema": {"type": kind}}
    for name, kind in (("moment", "string"), ("time", "number"))
]


def find_tag(archive: Archive, recording: Recording, tag_id: str) -> StoredTag:
    with archive.database.read() as session:
        tag = session.get(StoredTag, tag_id)
    if tag is None or tag.recording_id != recording.id:
        raise HTTPException(404, "There is no such tag.")
    return tag


def own_tag(tag_id: str, recording: OwnRecording, archive: TheArchive) -> StoredTag:
    return find_tag(archive, recording, tag_id)


OwnTag = Annotated[StoredTag, Depends(own_tag)]


@router.post(
    "",
    status_code=201,
    max_body_size=MAX_VOICE_BYTES,
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}, "parameters": _PIN},
)
async def add_tag(request: Request, tour: OwnTour) -> TagView:
    """JSON is a typed note. A sound file, as the body or in a form, is a voice tag.

    The answer waits for a voice tag's text, for up to 90 seconds.
    """
    # A name is what uploads of recordings take. A tag has no use for one.
    query = {key: value for key, value in request.query_params.items() if key != "name"}
    kind = request.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        async with request.form(max_files=1) as form:
            typed = {key: value for key, value in form.items() if isinstance(value, str)}
            return await tag_from_form(request, tour, _wanted(query | typed), form)
    if kind == "application/json":
        given = await _read_json(request, tour.archive)
        new = _wanted(query | given if isinstance(given, dict) else given)
        return await _add(request, tour, new, None)
    new = _wanted(query)
    if kind.startswith("text/") or (new.moment is None and new.time is None):
        raise BadInput(
            "Send a voice tag as the body, with `moment` or `time` in the query; or a typed note "
            "as JSON, with Content-Type: application/json."
        )
    with tour.archive.scratch() as scratch:
        await append_body(request, scratch / "voice", tour.archive.settings, MAX_VOICE_BYTES)
        return await _add(request, tour, new, scratch / "voice")


@router.get("")
def list_tags(recording: OwnRecording, archive: TheArchive) -> Page[TagView]:
    """In order of time."""
    with archive.database.read() as session:
        return Page(items=_views(archive, recording, tags.list_tags(session, recording.id)))


@router.get("/{tag_id}")
def get_tag(tag: OwnTag, recording: OwnRecording, archive: TheArchive) -> TagView:
    return _views(archive, recording, [tag])[0]


@router.get("/{tag_id}/sound", **ANY_FILE)
async def hear_tag(
    request: Request, tag: OwnTag, recording: OwnRecording, archive: TheArchive
) -> Response:
    """A voice tag as M4A, with no metadata. A typed note as WAV, in the narrator's voice."""
    key = sound_key(tag)

    def ask() -> jobs.Job:
        with _changing(archive, recording, tag) as (session, current):
            return _request(session, recording, current)

    if await run_in_threadpool(archive.files.size, key) is None:
        job = await run_in_threadpool(ask)
        request.app.state.after_change()
        await making.finished(archive, job)
    return await run_in_threadpool(send_file, request, archive.files, key, f"tag{key[-4:]}")


@router.patch("/{tag_id}")
def correct_tag(
    tag: OwnTag, recording: OwnRecording, archive: TheArchive, new: Correction
) -> TagView:
    """Changes the text. A voice tag's sound stays as it is."""
    with _changing(archive, recording, tag) as (session, current):
        tags.word_tag(session, recording.owner_id, current, new.text)
        if not tag.voice:
            session.execute(delete(jobs.Job).filter_by(id=_job_id(recording, tag)))
    if not tag.voice:
        archive.files.remove(tag.folder)
    return get_tag(current, recording, archive)


@router.delete("/{tag_id}", status_code=204)
def delete_tag(tag: OwnTag, recording: OwnRecording, archive: TheArchive) -> None:
    """It leaves every link too."""
    with changing(archive, recording) as (session, _):
        tags.delete_tag(session, recording.owner_id, tag, archive.settings.lease_seconds)
        session.execute(delete(jobs.Job).filter_by(id=_job_id(recording, tag)))
    archive.files.remove(tag.folder)


async def tag_from_form(request: Request, tour: Tour, new: NewTag, form: FormData) -> TagView:
    files = (one for one in form.values() if isinstance(one, UploadFile) and one.filename)
    if (file := next(files, None)) is None:
        return await _add(request, tour, new, None)
    with tour.archive.scratch() as scratch:
        await save_form_file(file, scratch / "voice", tour.archive.settings, MAX_VOICE_BYTES)
        return await _add(request, tour, new, scratch / "voice")


async def _read_json(request: Request, archive: Archive) -> Any:
    with archive.scratch() as scratch:
        await append_body(request, scratch / "note", archive.settings, _MAX_NOTE_BYTES)
        try:
            return from_json((scratch / "note").read_bytes())
        except ValueError as error:
            raise BadInput(f"The body is not JSON: {error}.") from error


def _wanted(given: Any) -> NewTag:
    try:
        return NewTag.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


async def _add(request: Request, tour: Tour, new: NewTag, voice: Path | None) -> TagView:
    archive, recording = tour.archive, tour.recording
    time = await run_in_threadpool(tour.time_of, new.moment, new.time)
    if voice is None and new.text is None:
        raise BadInput("Give the note's `text`, or send a sound file.")
    if voice and await request.app.state.inspector.sound_length(voice) > LONGEST_VOICE:
        raise BadInput(f"A voice tag may last {LONGEST_VOICE // 60} minutes.")
    tag = StoredTag(id=new_id(), recording_id=recording.id, time=time, voice=voice is not None)

    def store() -> jobs.Job | None:
        with trash.draft(archive.database, archive.files, tag.folder):
            if voice:
                archive.files.put(tag.source, voice)
            with changing(archive, recording) as (session, current):
                session.add(tag)
                trash.keep(session, tag.folder)
                if new.text:
                    tags.word_tag(session, recording.owner_id, tag, new.text)
                return _request(session, current, tag) if voice else None

    if job := await run_in_threadpool(store):
        request.app.state.after_change()
        # The tag is stored whatever becomes of the job, and its status tells.
        with suppress(HTTPException):
            await making.finished(archive, job)
    return await run_in_threadpool(
        lambda: get_tag(find_tag(archive, recording, tag.id), recording, archive)
    )


@contextmanager
def _changing(
    archive: Archive, recording: Recording, tag: StoredTag
) -> Iterator[tuple[Session, StoredTag]]:
    with changing(archive, recording) as (session, _):
        if (current := session.get(StoredTag, tag.id)) is None:
            raise HTTPException(404, "There is no such tag.")
        yield session, current


def _request(session: Session, recording: Recording, tag: StoredTag) -> jobs.Job:
    return requests.request(session, recording, _JOB, tag.id, {"tag": tag.id})


def _job_id(recording: Recording, tag: StoredTag) -> str:
    return requests.job_id(recording, _JOB, tag.id)


def _views(archive: Archive, recording: Recording, rows: list[StoredTag]) -> list[TagView]:
    is_tour = recording.result and recording.result.kind == "tour"
    moments = Tour(archive, recording, Weights()).moments if is_tour else []

    def status(tag: StoredTag) -> str:
        if tag.text is not None:
            return "ready"
        job = making.find_job(archive, _job_id(recording, tag))
        return "transcribing" if job and job.status in (*jobs.ACTIVE, "complete") else "failed"

    return [
        TagView.model_validate(
            vars(tag)
            | {"text": tag.text or "", "status": status(tag)}
            | {"moment": moment_at(moments, tag.time).id if moments else None}
        )
        for tag in rows
    ]
