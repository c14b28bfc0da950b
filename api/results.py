"""A recording's current result. Tags are kept apart from it, and join it as it is served."""

from fastapi import HTTPException, Request, Response

from api.access import missing
from api.downloads import send_file, send_text
from pipeline.description import Description, Tag
from pipeline.export.texts import text_files
from storage.archive import Archive
from storage.recordings import Recording
from storage.results import Result, load_description
from storage.shares import Share
from storage.tags import list_tags

_WITH_TAGS = ("description.json", "transcript.html", "transcript.txt")


def current_result(recording: Recording) -> Result:
    if recording.result is None:
        raise HTTPException(409, f"There is no result yet: the status is {recording.job.status}.")
    return recording.result


def read_description(archive: Archive, recording: Recording) -> Description:
    """Without tags."""
    current_result(recording)
    with archive.database.read() as session:
        stored = load_description(session, recording.id)
    if stored is None:
        raise missing(Recording)
    return Description.model_validate(stored)


def tags_of(archive: Archive, recording: Recording, share: Share | None = None) -> list[Tag]:
    """All of them for the owner, and for a link those that it was made with."""
    with archive.database.read() as session:
        rows = list_tags(session, recording.id)
    given = set(share.tags or []) if share else {row.id for row in rows}
    return [
        Tag(id=row.id, time=row.time, text=row.text or "", voice=row.voice)
        for row in rows
        if row.id in given
    ]


def tagged_files(
    archive: Archive, recording: Recording, share: Share | None = None
) -> dict[str, str]:
    """By name, the exports that differ from the stored ones because there are tags."""
    if not (tags := tags_of(archive, recording, share)):
        return {}
    texts = text_files(read_description(archive, recording).model_copy(update={"tags": tags}))
    return {name: texts[name] for name in _WITH_TAGS}


def send_result_file(
    request: Request, archive: Archive, recording: Recording, name: str, share: Share | None = None
) -> Response:
    if name in _WITH_TAGS and (text := tagged_files(archive, recording, share).get(name)):
        return send_text(request, text, name)
    return send_file(request, archive.files, f"{current_result(recording).folder}/{name}", name)
