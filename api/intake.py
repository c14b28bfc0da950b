"""From a file on this machine to a stored recording with a job."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from api.bodies import append_body
from pipeline.errors import BadInput
from pipeline.options import Options
from pipeline.work import file_digest
from storage import jobs, trash
from storage.archive import Archive
from storage.collections import include
from storage.columns import new_id
from storage.recordings import (
    DESCRIBE,
    Attachment,
    Recording,
    Upload,
    attach,
    list_recordings,
    lock_recording,
)
from storage.users import User
from worker.kinds import enqueue

AttachmentKind = Literal["captions", "speakers"]

MAX_ATTACHMENT_BYTES = 20_000_000


@dataclass(frozen=True)
class Arrival:
    path: Path
    owner_id: str
    name: str
    options: Options
    collection_id: str | None = None
    # The resumable upload that it came by, and the digest that its client expects.
    upload_id: str | None = None
    sha256: str | None = None


def clean_name(name: str) -> str:
    """A name to show: no folders, no control characters. It never names a stored file."""
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    shown = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in last)
    return shown.strip()[:255] or "recording"


async def accept(request: Request, arrival: Arrival) -> Recording:
    """Returns once file and row are on disk. Raises BadInput for a file that cannot be used."""
    duration = await request.app.state.inspector.duration(arrival.path)
    return await run_in_threadpool(_store, request.app.state.archive, arrival, duration)


def attachment_suffix(name: str) -> str:
    suffix = PureWindowsPath(name).suffix.lower()
    return suffix if re.fullmatch(r"\.[a-z0-9]{1,8}", suffix) else ""


async def read_attachment(request: Request, kind: AttachmentKind, name: str) -> tuple[str, bytes]:
    """The ending of `name`, and the request's body once it is known to be usable."""
    archive: Archive = request.app.state.archive
    suffix = attachment_suffix(name)
    with archive.scratch() as scratch:
        path = scratch / f"{kind}{suffix}"
        await append_body(request, path, archive.settings, MAX_ATTACHMENT_BYTES)
        await request.app.state.inspector.check_attachment(path, kind)
        return suffix, path.read_bytes()


def run_again(session: Session, recording: Recording) -> None:
    """For a locked recording. Its result stays until the new one is whole."""
    jobs.restart(session, jobs.Job.id == recording.job.id)


def _store(archive: Archive, arrival: Arrival, duration: float) -> Recording:
    database, files = archive.database, archive.files
    sha256 = file_digest(arrival.path)
    if arrival.sha256 not in (None, sha256):
        raise BadInput("The bytes that arrived do not have the SHA-256 that was given.")
    with database.read() as session:
        twin = _twin(session, arrival, sha256)
    if twin is not None:
        # This is how a stored file that was lost or damaged is put right.
        files.put(twin.source, arrival.path)
        with database.write() as session:
            if current := lock_recording(session, twin.id):
                return _join(session, arrival, current)
        files.remove(twin.folder)
    new = Recording(
        id=new_id(),
        owner_id=arrival.owner_id,
        name=clean_name(arrival.name),
        size=arrival.path.stat().st_size,
        sha256=sha256,
        duration=duration,
        options=arrival.options.model_dump(mode="json"),
    )
    with trash.draft(database, files, new.folder):
        files.put(new.source, arrival.path)
        with database.write() as session:
            # Two copies that arrive together take turns here.
            session.get(User, arrival.owner_id, with_for_update={"key_share": True})
            twin = _twin(session, arrival, sha256)
            if twin and (twin := lock_recording(session, twin.id)):
                return _join(session, arrival, twin)
            session.add(new)
            session.flush()
            enqueue(session, DESCRIBE, new.owner_id, recording_id=new.id)
            trash.keep(session, new.folder)
            return _join(
                session, arrival, session.get_one(Recording, new.id, populate_existing=True)
            )


def _twin(session: Session, arrival: Arrival, sha256: str) -> Recording | None:
    same_bytes = list_recordings(session, arrival.owner_id, sha256=sha256)
    # Compared as Options, so that a default added by a later release makes no difference.
    return next((one for one in same_bytes if Options(**one.options) == arrival.options), None)


def _join(session: Session, arrival: Arrival, recording: Recording) -> Recording:
    """Give the recording what came with this arrival, and run it again only if that is needed."""
    changed = False
    if arrival.upload_id and (
        upload := session.get(Upload, arrival.upload_id, with_for_update=True)
    ):
        for one in session.scalars(select(Attachment).filter_by(upload_id=upload.id)).all():
            changed |= attach(session, recording, one.kind, one.suffix, one.data)
        session.execute(delete(Attachment).filter_by(upload_id=upload.id))
        upload.recording_id = recording.id
    if changed or recording.job.status in ("failed", "cancelled"):
        run_again(session, recording)
    if arrival.collection_id:
        include(session, arrival.collection_id, recording.id)
    return session.get_one(Recording, recording.id, populate_existing=True)
