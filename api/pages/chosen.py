"""What a link to chosen moments has in place of a recording's page, media and files."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from api import making
from api.downloads import send_file, send_text
from api.pages.rendering import page
from api.pages.replay import Listener, listener, tour_context
from api.routes.shares import clip_job_id, request_clip
from api.tours import Tour
from pipeline.export.texts import text_files
from storage.archive import Archive
from storage.jobs import Job
from storage.shares import Share

router = APIRouter()


def chosen_page(request: Request, archive: Archive, time: float | None) -> Response:
    heard = listener(request, archive)
    tour, share = heard.tour, _share(heard.tour)
    copy = making.job_state(making.find_job(archive, clip_job_id(share)))
    if archive.files.size(share.clip) is not None:
        copy = making.State(status="ready", share=1)
    elif copy.status == "absent":
        copy = making.job_state(_unfinished(tour))
    return page(
        request,
        "tour.html",
        **tour_context(heard, time),
        back=None,
        narration=None,
        files={name: len(text.encode()) for name, text in _files(tour).items()},
        start=time,
        copy=copy,
        picture=True,
        chosen=True,
    )


@router.get("/media")
async def media(request: Request, heard: Listener) -> Response:
    archive, key = heard.tour.archive, _share(heard.tour).clip
    if job := await run_in_threadpool(_unfinished, heard.tour):
        await making.finished(archive, job)
    return await run_in_threadpool(send_file, request, archive.files, key, "moments.mp4")


@router.get("/files/{name}")
def file(request: Request, heard: Listener, name: str) -> Response:
    if (text := _files(heard.tour).get(name)) is None:
        raise HTTPException(404, "There is no such file.")
    return send_text(request, text, name)


def _share(tour: Tour) -> Share:
    if tour.share is None or not tour.share.spans:
        raise HTTPException(404, "This link is to a whole recording. Add the recording's id.")
    return tour.share


def _unfinished(tour: Tour) -> Job | None:
    if tour.archive.files.size((share := _share(tour)).clip) is not None:
        return None
    return request_clip(tour.archive, tour.recording, share)


def _files(tour: Tour) -> dict[str, str]:
    _share(tour)
    return text_files(tour.description.model_copy(update={"tags": tour.tags}))
