"""Fetch and search what was made."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, FiniteFloat
from sqlalchemy import select

from api.access import Caller, OwnRecording, TheArchive
from api.downloads import ANY_FILE, send_file, source_type
from api.results import current_result, read_description, send_result_file, tags_of
from api.views import Page
from pipeline.description import Description, Span
from storage import results, search
from storage.recordings import Recording

router = APIRouter(tags=["results"])

# Left empty, as in `?from=&to=`, it sets no limit.
Bound = Annotated[FiniteFloat | None, BeforeValidator(lambda given: None if given == "" else given)]


class ParagraphView(BaseModel):
    id: str
    kind: Literal["person", "scene"]
    name: str | None
    start: float
    end: float
    seen: list[Span]
    paragraph: str


class Hit(BaseModel):
    recording_id: str
    name: str
    kind: str
    id: str
    time: float
    text: str


@router.get("/recordings/{recording_id}/description")
def get_description(recording: OwnRecording, archive: TheArchive) -> Description:
    description = read_description(archive, recording)
    return description.model_copy(update={"tags": tags_of(archive, recording)})


@router.get("/recordings/{recording_id}/paragraphs")
def get_paragraphs(
    recording: OwnRecording,
    archive: TheArchive,
    start: Annotated[Bound, Query(alias="from")] = None,
    end: Annotated[Bound, Query(alias="to")] = None,
) -> list[ParagraphView]:
    """Paragraphs of the people and scenes on screen in that span, in seconds, ends included."""
    start = start or 0
    if end is not None and end < start:
        raise HTTPException(422, "`to` is before `from`.")
    current_result(recording)
    with archive.database.read() as session:
        rows = results.paragraphs_between(
            session, recording.id, start, 1e12 if end is None else end
        )
    return [
        ParagraphView(
            id=row.item_id,
            kind="person" if row.subject == "person" else "scene",
            name=row.rest.get("name"),
            start=row.start,
            end=row.end,
            seen=row.rest.get("seen") or [(row.start, row.end)],
            paragraph=row.text,
        )
        for row in rows
    ]


@router.get("/recordings/{recording_id}/files/{name:path}", **ANY_FILE)
def get_file(request: Request, recording: OwnRecording, archive: TheArchive, name: str) -> Response:
    """An export, or a file under `analysis/` such as a key frame. Range is honoured."""
    if name.startswith("analysis/"):
        key = f"{recording.folder}/{name}"
        return send_file(request, archive.files, key, name.rpartition("/")[2])
    if name not in (result := current_result(recording)).files:
        raise HTTPException(404, f"There is no such file. There are: {', '.join(result.files)}.")
    return send_result_file(request, archive, recording, name)


@router.get("/recordings/{recording_id}/source", **ANY_FILE)
def get_source(request: Request, recording: OwnRecording, archive: TheArchive) -> Response:
    """The file as it was uploaded. Range is honoured."""
    name = recording.name
    return send_file(request, archive.files, recording.source, name, source_type(name))


@router.get("/search")
def search_recordings(
    archive: TheArchive,
    user: Caller,
    q: Annotated[str, Query(max_length=200)],
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
) -> Page[Hit]:
    """Passages, tags and titles that hold every word, whatever its case or accents."""
    with archive.database.read() as session:
        found = search.search(session, user.id, q, limit + 1, cursor)
        ids = {passage.recording_id for passage in found}
        named = session.execute(select(Recording.id, Recording.name).where(Recording.id.in_(ids)))
        names = {row.id: row.name for row in named}
    hits = [
        Hit(
            recording_id=passage.recording_id,
            name=names[passage.recording_id],
            kind=passage.kind,
            id=passage.item_id,
            time=passage.start,
            text=passage.text,
        )
        for passage in found[:limit]
        if passage.recording_id in names
    ]
    return Page(items=hits, next=str(found[limit - 1].id) if len(found) > limit else None)
