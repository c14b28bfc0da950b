"""Compares the rows with the file store. It changes nothing, and the service may be running."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.archive import Archive
from storage.evaluations import Evaluation
from storage.recordings import Recording
from storage.results import Paragraph, Slide
from storage.tags import list_tags
from storage.trash import Trash


@dataclass(frozen=True, order=True)
class Fault:
    key: str
    kind: Literal["missing", "damaged", "orphaned"]
    # The name of the recording that it belongs to.
    name: str = ""


def find_faults(archive: Archive, checksums: bool = False) -> Iterator[Fault]:
    with archive.database.read() as session:
        ids = set(session.scalars(select(Recording.id)))
    for recording_id in sorted(ids | set(archive.files.names("recordings"))):
        # What a job or a request changes between the two readings is not the same twice.
        if faults := _check_recording(archive, recording_id, checksums):
            yield from sorted(faults & _check_recording(archive, recording_id, checksums))
    for name in archive.files.names("evaluations"):
        with archive.database.read() as session:
            folder = f"evaluations/{name}"
            if not (session.get(Evaluation, name) or session.get(Trash, folder)):
                yield Fault(folder, "orphaned")


def damage_in_database(archive: Archive) -> str | None:
    """PostgreSQL checks its own pages as it reads them."""
    if archive.database.engine.dialect.name != "sqlite":
        return None
    with archive.database.engine.connect() as connection:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
    return None if verdict == "ok" else verdict


def _check_recording(archive: Archive, recording_id: str, checksums: bool) -> set[Fault]:
    folder = f"recordings/{recording_id}"
    stored = archive.files.sizes(folder)
    with archive.database.read() as session:
        below = Trash.folder.between(folder, f"{folder}z")
        leaving = tuple(f"{one}/" for one in session.scalars(select(Trash.folder).where(below)))
        recording = session.get(Recording, recording_id)
        expected = _expected(session, recording) if recording else {}
        tags = list_tags(session, recording_id)
    expected |= {tag.source: None for tag in tags if tag.voice}
    leaving += tuple(f"{tag.folder}/" for tag in tags)
    name = recording.name if recording else ""
    excused = (*leaving, f"{recording.analysis}/") if recording else leaving
    faults = {Fault(key, "missing", name) for key in expected.keys() - stored.keys()}
    for key, size in stored.items():
        if key not in expected and not key.startswith(excused):
            faults.add(Fault(key, "orphaned", name))
        elif expected.get(key) not in (None, size):
            faults.add(Fault(key, "damaged", name))
    if checksums and recording and recording.source in stored:
        with archive.files.open(recording.source) as source:
            if hashlib.file_digest(source, "sha256").hexdigest() != recording.sha256:  # type: ignore[call-overload]
                faults.add(Fault(recording.source, "damaged", name))
    return faults


def _expected(session: Session, recording: Recording) -> dict[str, int | None]:
    """Each key that the rows rely on, with its size where that is known."""
    keys: dict[str, int | None] = {recording.source: recording.size}
    if result := recording.result:
        keys |= {f"{result.folder}/{name}": size for name, size in result.files.items()}
        for table in (Paragraph, Slide):
            for rest in session.scalars(select(table.rest).where(table.result_id == result.id)):
                if rest.get("frame"):
                    keys[f"{recording.analysis}/{rest['frame']}"] = None
    return keys
