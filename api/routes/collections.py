"""Collections, such as a course or a trip, with a CSV of status and one ZIP."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, StringConstraints
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from api.access import Caller, OwnCollection, OwnRecording, TheArchive
from api.bundles import status_csv, zip_of
from api.downloads import ANY_FILE, disposition
from api.views import Page
from storage.archive import Archive
from storage.collections import Collection, Membership, include
from storage.jobs import Job
from storage.recordings import DESCRIBE, Recording, list_recordings
from storage.users import User

router = APIRouter(tags=["collections"])


class NewCollection(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class CollectionView(BaseModel):
    id: str
    name: str
    created: datetime
    # How many of its recordings have each status.
    counts: dict[str, int]


@router.post("/collections", status_code=201, responses={200: {"model": CollectionView}})
def create_collection(
    new: NewCollection, response: Response, archive: TheArchive, user: Caller
) -> CollectionView:
    """Answers 200 with the existing one if the caller has a collection of that name."""
    with archive.database.write() as session:
        session.get(User, user.id, with_for_update={"key_share": True})
        collection = session.scalar(select(Collection).filter_by(owner_id=user.id, name=new.name))
        if collection is None:
            session.add(collection := Collection(owner_id=user.id, name=new.name))
            session.flush()
        else:
            response.status_code = 200
        return _view(session, collection)


@router.get("/collections")
def list_collections(archive: TheArchive, user: Caller) -> Page[CollectionView]:
    with archive.database.read() as session:
        owned = select(Collection).filter_by(owner_id=user.id).order_by(Collection.name)
        return Page(items=[_view(session, one) for one in session.scalars(owned).all()])


@router.get("/collections/{collection_id}")
def get_collection(collection: OwnCollection, archive: TheArchive) -> CollectionView:
    """Its recordings are listed by `GET /recordings?collection=`."""
    with archive.database.read() as session:
        return _view(session, collection)


@router.delete("/collections/{collection_id}", status_code=204)
def delete_collection(collection: OwnCollection, archive: TheArchive) -> None:
    """Its recordings stay."""
    with archive.database.write() as session:
        session.execute(delete(Collection).filter_by(id=collection.id))


@router.put("/collections/{collection_id}/recordings/{recording_id}", status_code=204)
def add_to_collection(
    collection: OwnCollection, recording: OwnRecording, archive: TheArchive
) -> None:
    with archive.database.write() as session:
        include(session, collection.id, recording.id)


@router.delete("/collections/{collection_id}/recordings/{recording_id}", status_code=204)
def remove_from_collection(
    collection: OwnCollection, recording: OwnRecording, archive: TheArchive
) -> None:
    with archive.database.write() as session:
        pair = {"collection_id": collection.id, "recording_id": recording.id}
        session.execute(delete(Membership).filter_by(**pair))


@router.get("/collections/{collection_id}/status.csv", **ANY_FILE)
def get_collection_status(collection: OwnCollection, archive: TheArchive) -> Response:
    table = status_csv(members(archive, collection))
    return Response(table, headers=disposition(f"{collection.name}.csv"), media_type="text/csv")


@router.get("/collections/{collection_id}/files.zip", **ANY_FILE)
def get_collection_files(collection: OwnCollection, archive: TheArchive) -> Response:
    """A folder of exports for each recording that has a result, and status.csv."""
    stream = zip_of(archive, members(archive, collection))
    headers = disposition(f"{collection.name}.zip") | {"Content-Length": str(len(stream))}
    return StreamingResponse(stream, headers=headers, media_type="application/zip")


def members(archive: Archive, collection: Collection) -> list[Recording]:
    """Oldest first."""
    with archive.database.read() as session:
        return list_recordings(session, collection.owner_id, collection_id=collection.id)[::-1]


def _view(session: Session, collection: Collection) -> CollectionView:
    rows = session.execute(
        select(Job.status, func.count().label("number"))
        .join(Membership, Membership.recording_id == Job.recording_id)
        .where(Membership.collection_id == collection.id, Job.kind == DESCRIBE)
        .group_by(Job.status)
    )
    counts = {row.status: row.number for row in rows}
    return CollectionView.model_validate({**vars(collection), "counts": counts})
