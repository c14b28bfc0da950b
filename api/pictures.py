"""Single pictures that somebody waits on: a moment of a recording, or a photo just taken.

A photo has no row. Its folder is in the trash from the start, so it goes when it falls due.
"""

import time
from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete

from api.access import missing
from api.bodies import append_body
from api.making import find_job, finished
from pipeline.errors import BadInput
from pipeline.media.recording import clock
from pipeline.work import digest
from storage import jobs, trash
from storage.archive import Archive
from storage.columns import Json, new_id
from storage.jobs import Job
from storage.recordings import Recording, lock_recording
from storage.users import User
from worker.kinds import KINDS

PHOTO_SECONDS = 3600
MAX_PHOTO_BYTES = 50_000_000


@dataclass(frozen=True)
class Picture:
    owner_id: str
    # Where whatever is made from it is kept, and the file that it comes from.
    folder: str
    source: str
    recording: Recording | None = None
    time: float = 0
    photo_id: str | None = None


def moment(recording: Recording, time: float) -> Picture:
    if not 0 <= time <= recording.duration + 1 and recording.duration:
        raise BadInput(f"The recording runs from 0:00 to {clock(recording.duration)}.")
    time = abs(round(min(time, recording.duration), 2)) if recording.duration else 0.0
    folder = f"{recording.analysis}/moments/{time:.2f}"
    return Picture(recording.owner_id, folder, recording.source, recording, time)


async def keep_photo(request: Request, archive: Archive, user: User) -> Picture:
    """The request's body. Only a worker decodes it, since a bad file may crash its decoder."""
    picture = _photo(user, new_id())

    def enter() -> None:
        with archive.database.write() as session:
            trash.discard(session, picture.folder, PHOTO_SECONDS)

    with archive.scratch() as scratch:
        await append_body(request, scratch / "photo", archive.settings, MAX_PHOTO_BYTES)
        await run_in_threadpool(enter)
        await run_in_threadpool(archive.files.put, picture.source, scratch / "photo")
    return picture


def find_photo(archive: Archive, user: User, photo_id: str) -> Picture:
    picture = _photo(user, photo_id)
    with archive.database.read() as session:
        entry = session.get(trash.Trash, picture.folder)
    if entry is None or entry.due <= time.time() or archive.files.size(picture.source) is None:
        raise HTTPException(404, "There is no such photo. A photo is kept for an hour.")
    return picture


def forget_photo(archive: Archive, picture: Picture) -> None:
    """Its folder is removed once more when leases have ended, in case a job wrote there."""
    with archive.database.write() as session:
        session.execute(delete(Job).where(Job.id.startswith(digest(picture.folder))))
        trash.discard(session, picture.folder, 2 * archive.settings.lease_seconds)
    archive.files.remove(picture.folder)


async def ask(request: Request, picture: Picture, kind: str, payload: Json) -> Job:
    """The job, once it is complete. Asking again while it is under way joins it."""
    archive: Archive = request.app.state.archive
    job = await run_in_threadpool(_request, archive, picture, kind, payload)
    request.app.state.after_change()
    try:
        return await finished(archive, job)
    except HTTPException as error:
        if error.status_code == 409 and await run_in_threadpool(_was_refused, archive, job):
            raise BadInput(error.detail) from error
        if error.status_code == 404 and picture.recording is None:
            raise HTTPException(404, "The photo was deleted.") from error
        raise


def _photo(user: User, photo_id: str) -> Picture:
    # The name depends on the owner, so nobody else's request can arrive at it.
    folder = f"photos/{digest(user.id, photo_id)}{digest(photo_id, user.id)}"
    return Picture(user.id, folder, f"{folder}/source", photo_id=photo_id)


def _request(archive: Archive, picture: Picture, kind: str, payload: Json) -> Job:
    name = digest(picture.folder) + digest(kind, payload)
    recording_id = picture.recording.id if picture.recording else None
    with archive.database.write() as session:
        # Two requests for one thing take turns here.
        session.get(User, picture.owner_id, with_for_update={"key_share": True})
        if recording_id and lock_recording(session, recording_id) is None:
            raise missing(Recording)
        if (job := session.get(Job, name)) is None:
            job = Job(id=name, kind=kind, lane=KINDS[kind].lane)
            job.owner_id, job.recording_id = picture.owner_id, recording_id
            job.payload = payload | {"source": picture.source, "time": picture.time}
            session.add(job)
            session.flush()
        elif job.status not in jobs.ACTIVE:
            jobs.restart(session, Job.id == name)
            session.refresh(job)
        return job


def _was_refused(archive: Archive, job: Job) -> bool:
    """Only bad input fails a job before its attempts are spent."""
    ended = find_job(archive, job.id)
    return ended is not None and ended.status == "failed" and ended.spent < jobs.MAX_ATTEMPTS
