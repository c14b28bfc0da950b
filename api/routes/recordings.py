"""Upload, list, steer and delete recordings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import structlog
from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete
from sqlalchemy.orm import Session

from api import PREFIX
from api.access import Caller, OwnRecording, TheArchive, missing, owned
from api.bodies import append_body, file_body
from api.intake import Arrival, AttachmentKind, accept, read_attachment, run_again
from api.views import JobView, Page, RecordingView, view_job, view_recording
from pipeline.options import Options
from storage import jobs, recordings
from storage.archive import Archive
from storage.collections import Collection
from storage.recordings import Attachment, Recording

log = structlog.get_logger(__name__)
router = APIRouter(tags=["recordings"])

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}_[0-9a-f]+$")]


class UploadQuery(Options):
    name: str = "recording"
    collection: str | None = None


@router.post("/recordings", status_code=202, **file_body())
async def upload_recording(
    request: Request,
    response: Response,
    archive: TheArchive,
    user: Caller,
    query: Annotated[UploadQuery, Query()],
) -> RecordingView:
    """The body is the file. The same bytes with the same options give the earlier recording."""
    if query.collection is not None:
        await run_in_threadpool(owned, archive, user, Collection, query.collection)
    options = Options(**query.model_dump(exclude={"name", "collection"}))
    with archive.scratch() as scratch:
        arrival = Arrival(scratch / "upload", user.id, query.name, options, query.collection)
        await append_body(request, arrival.path, archive.settings, archive.settings.max_bytes)
        recording = await accept(request, arrival)
    response.headers["Location"] = f"{PREFIX}/recordings/{recording.id}"
    return view_recording(recording)


@router.get("/recordings")
def list_recordings(
    archive: TheArchive,
    user: Caller,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Cursor = None,
    status: jobs.Status | None = None,
    collection: str | None = None,
    sha256: str | None = None,
) -> Page[RecordingView]:
    """Newest first."""
    if collection is not None:
        owned(archive, user, Collection, collection)
    created, _, last_id = (cursor or "").partition("_")
    with archive.database.read() as session:
        found = recordings.list_recordings(
            session,
            user.id,
            limit + 1,
            before=(float(created), last_id) if cursor else None,
            status=status,
            collection_id=collection,
            sha256=sha256,
        )
    page = found[:limit]
    following = f"{page[-1].created!r}_{page[-1].id}" if len(found) > limit else None
    return Page(items=[view_recording(recording) for recording in page], next=following)


@router.get("/recordings/{recording_id}")
async def get_recording(recording: OwnRecording) -> RecordingView:
    return view_recording(recording)


@router.delete("/recordings/{recording_id}", status_code=204)
def delete_recording(recording: OwnRecording, archive: TheArchive) -> None:
    """Removes it and all that was made from it."""
    with changing(archive, recording) as (session, current):
        recordings.delete_recording(session, current, archive.settings.lease_seconds)
    try:
        archive.files.remove(recording.folder)
    except Exception as error:
        log.warning("files left for the sweeper", recording=recording.id, cause=str(error))


@router.post("/recordings/{recording_id}/cancel")
def cancel_recording(recording: OwnRecording, archive: TheArchive) -> RecordingView:
    """Stages that have finished are kept for a retry, and so is an earlier result."""
    with changing(archive, recording) as (session, current):
        if current.job.status not in (*jobs.ACTIVE, "cancelled"):
            raise HTTPException(409, f"The recording is already {current.job.status}.")
        jobs.cancel(session, jobs.Job.id == current.job.id)
        return _view(session, current)


@router.post("/recordings/{recording_id}/retry", status_code=202)
def retry_recording(
    recording: OwnRecording,
    archive: TheArchive,
    options: Annotated[Options | None, Body()] = None,
) -> RecordingView:
    """Runs it again. Options in the body replace those of the same name."""
    with changing(archive, recording) as (session, current):
        before = Options(**current.options)
        changes = options.model_dump(exclude_unset=True) if options else {}
        after = before.model_copy(update=changes)
        if after != before or current.job.status not in jobs.ACTIVE:
            current.options = after.model_dump(mode="json")
            run_again(session, current)
        return _view(session, current)


def _attachment_routes(kind: AttachmentKind) -> None:
    path = f"/recordings/{{recording_id}}/{kind}"

    @router.put(path, status_code=202, name=f"attach_{kind}", **file_body())
    async def put(
        request: Request, recording: OwnRecording, archive: TheArchive, name: str = ""
    ) -> RecordingView:
        """The body is the file. The recording runs again, unless it has this file already."""
        suffix, data = await read_attachment(request, kind, name)

        def store() -> RecordingView:
            with changing(archive, recording) as (session, current):
                if recordings.attach(session, current, kind, suffix, data):
                    run_again(session, current)
                return _view(session, current)

        return await run_in_threadpool(store)

    @router.delete(path, status_code=202, name=f"detach_{kind}")
    def remove(recording: OwnRecording, archive: TheArchive) -> RecordingView:
        """The recording runs again without it."""
        with changing(archive, recording) as (session, current):
            if any(attachment.kind == kind for attachment in current.attachments):
                session.execute(delete(Attachment).filter_by(recording_id=current.id, kind=kind))
                run_again(session, current)
            return _view(session, current)


_attachment_routes("captions")
_attachment_routes("speakers")


@router.get("/jobs/{job_id}")
def get_job(job_id: str, archive: TheArchive, user: Caller) -> JobView:
    """A short job that another route started."""
    return view_job(owned(archive, user, jobs.Job, job_id))


@contextmanager
def changing(archive: Archive, recording: Recording) -> Iterator[tuple[Session, Recording]]:
    """A transaction, and the recording as it is now, locked."""
    with archive.database.write() as session:
        current = recordings.lock_recording(session, recording.id)
        if current is None:
            raise missing(Recording)
        yield session, current


def _view(session: Session, recording: Recording) -> RecordingView:
    return view_recording(session.get_one(Recording, recording.id, populate_existing=True))
