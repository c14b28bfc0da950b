"""The player and its parts. The same routes serve the owner and the holder of a share link."""

from functools import lru_cache
from typing import Annotated, Any, get_args

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from api import making, sessions
from api.access import TheArchive
from api.downloads import send_file, source_type
from api.making import Export
from api.pages.programme import cue_list, player_context, programme, speakable
from api.pages.rendering import go, page
from api.pages.replay import listening, tour_context
from api.pages.visitors import Viewed, Viewing
from api.pages.wording import WORDS
from api.results import current_result, read_description, send_result_file
from api.routes.listening import send_export
from pipeline.description import Description
from pipeline.options import Detail
from storage.archive import Archive
from storage.jobs import Job
from storage.results import load_description
from worker.playback import playable_key, read_formats

router = APIRouter()


@router.get("")
def player_page(
    request: Request,
    archive: TheArchive,
    viewing: Viewed,
    t: Annotated[float | None, Query(ge=0, allow_inf_nan=False)] = None,
) -> Response:
    recording = viewing.recording
    if recording.result is None:
        if viewing.share is None:
            return go(f"{viewing.base}/status")
        return page(request, "unready.html", status_word=recording.job.status)
    if recording.result.kind == "tour":
        template, context = "tour.html", tour_context(listening(request, archive, viewing), t)
    else:
        description, detail = (
            read_description(archive, recording),
            making.options_of(recording).detail,
        )
        template, context = "player.html", player_context(description, recording.id, detail)
    context |= {
        "recording": recording,
        "base": viewing.base,
        "back": viewing.share and viewing.share.collection_id and viewing.base.rpartition("/")[0],
        "files": recording.result.files,
        "narration": making.render_state(archive, recording),
        "start": t,
    }
    if recording.result.kind == "picture":
        return page(request, "picture.html", frame=_frame(context["description"]), **context)
    copy = None if _plays_as_it_is(archive, viewing) else _ask_for_copy(archive, viewing)
    picture = read_formats(archive, recording).picture
    return page(request, template, copy=copy, picture=picture, **context)


@router.get("/media")
async def media(request: Request, archive: TheArchive, viewing: Viewed) -> Response:
    def unfinished() -> list[Job]:
        if _plays_as_it_is(archive, viewing):
            return []
        return making.request_export(archive, viewing.recording, "playable.mp4")

    def send() -> Response:
        recording = viewing.recording
        if not _plays_as_it_is(archive, viewing):
            return send_file(request, archive.files, playable_key(recording), "recording.mp4")
        named = source_type(recording.name)
        kind = named if named.startswith("audio/") else "video/mp4"
        return send_file(request, archive.files, recording.source, recording.name, kind)

    for job in await run_in_threadpool(unfinished):
        await making.finished(archive, job)
    return await run_in_threadpool(send)


@router.get("/picture")
def picture(request: Request, archive: TheArchive, viewing: Viewed) -> Response:
    """The key frame, which has none of the upload's metadata."""
    if not (frame := _frame(read_description(archive, viewing.recording))):
        raise HTTPException(404, "There is no such file.")
    return send_file(request, archive.files, f"{viewing.recording.analysis}/{frame}", "picture.jpg")


@router.get("/cues/{detail}")
async def cues(archive: TheArchive, viewing: Viewed, detail: Detail) -> list[dict[str, Any]]:
    return cue_list(await making.cues_at_level(archive, viewing.recording, detail))


@router.get("/voice/{clip}.wav")
async def voice(request: Request, archive: TheArchive, viewing: Viewed, clip: str) -> Response:
    recording = viewing.recording

    def text() -> str:
        texts = _speakable(archive, recording.id, current_result(recording).id)
        if clip not in texts:
            levels = [making.planned_level(archive, recording, one) for one in get_args(Detail)]
            texts = dict(speakable([cue_list(level or []) for level in levels]))
        if clip not in texts:
            raise HTTPException(404, "The description no longer says this.")
        return texts[clip]

    key = await making.spoken(archive, recording, await run_in_threadpool(text))
    return await run_in_threadpool(send_file, request, archive.files, key, "voice.wav")


@router.get("/files/{name}")
def file(request: Request, archive: TheArchive, viewing: Viewed, name: str) -> Response:
    """Exports only. The analysis holds words and frames that the owner may have removed."""
    if name not in current_result(viewing.recording).files:
        raise HTTPException(404, "There is no such file. After an edit it is made again.")
    return send_result_file(request, archive, viewing.recording, name, viewing.share)


@router.get("/exports/{export}")
def export_page(request: Request, archive: TheArchive, viewing: Viewed, export: Export) -> Response:
    state = making.export_state(archive, viewing.recording, export)
    title = read_description(archive, viewing.recording).title
    context = {"base": viewing.base, "name": export, "label": WORDS["file"][export], "of": title}
    return page(request, "export.html", state=state, **context)


@router.post("/exports/{export}")
async def ask_for_export(
    request: Request, archive: TheArchive, viewing: Viewed, export: Export
) -> Response:
    if viewing.share is None:
        given = (await request.form(max_files=0)).get("csrf")
        sessions.require_csrf(sessions.read_cookie(request, sessions.SESSION), given)
    await run_in_threadpool(making.request_export, archive, viewing.recording, export)
    return go(f"{viewing.base}/exports/{export}")


@router.get("/exports/{export}/file")
def export_file(request: Request, archive: TheArchive, viewing: Viewed, export: Export) -> Response:
    return send_export(request, archive, viewing.recording, export)


@lru_cache(maxsize=16)
def _speakable(archive: Archive, recording_id: str, result_id: str) -> dict[str, str]:
    """A result never changes, and an edit makes a new one."""
    with archive.database.read() as session:
        stored = load_description(session, recording_id)
    return dict(speakable(programme(Description.model_validate(stored)))) if stored else {}


def _plays_as_it_is(archive: Archive, viewing: Viewing) -> bool:
    """A link never gives the upload itself, whose metadata may say where it was filmed."""
    return viewing.share is None and read_formats(archive, viewing.recording).playable


def _ask_for_copy(archive: Archive, viewing: Viewing) -> making.State:
    if making.export_state(archive, viewing.recording, "playable.mp4").status == "absent":
        making.request_export(archive, viewing.recording, "playable.mp4")
    return making.export_state(archive, viewing.recording, "playable.mp4")


def _frame(description: Description) -> str | None:
    frames = [item.frame for item in description.scenes] + [p.frame for p in description.people]
    return next(filter(None, frames), None) if description.kind == "picture" else None
