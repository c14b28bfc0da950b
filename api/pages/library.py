"""The library: recordings with their status, search, and collections."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from api.access import TheArchive
from api.pages.rendering import go, page
from api.pages.visitors import MyCollection, Posted, SignedIn, typed, validated
from api.recall import recollect
from api.routes import collections
from api.routes.recordings import Cursor, list_recordings
from api.routes.results import search_recordings
from storage.archive import Archive
from storage.collections import Collection
from storage.users import User

router = APIRouter()

_PAGE = 30


@router.get("/")
def library(
    request: Request, archive: TheArchive, user: SignedIn, cursor: Cursor = None
) -> Response:
    return _listing(request, archive, user, None, cursor)


@router.get("/search")
def search(
    request: Request,
    archive: TheArchive,
    user: SignedIn,
    q: Annotated[str, Query(max_length=200)] = "",
    cursor: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
) -> Response:
    hits = search_recordings(archive, user, q, _PAGE, cursor)
    return page(request, "search.html", q=q, hits=hits)


@router.get("/recall")
async def recall(
    request: Request, user: SignedIn, q: Annotated[str, Query(max_length=200)] = ""
) -> Response:
    found = await recollect(request, user, q) if q.strip() else None
    return page(request, "recall.html", q=q, found=found)


@router.get("/collections/{collection_id}")
def collection_page(
    request: Request,
    archive: TheArchive,
    user: SignedIn,
    collection: MyCollection,
    cursor: Cursor = None,
) -> Response:
    return _listing(request, archive, user, collection, cursor)


@router.post("/collections")
def create_collection(archive: TheArchive, user: SignedIn, form: Posted) -> Response:
    new = validated(collections.NewCollection, name=typed(form, "name"))
    made = collections.create_collection(new, Response(), archive, user)
    return go(f"/collections/{made.id}", "created")


@router.post("/collections/{collection_id}/delete")
def delete_collection(archive: TheArchive, collection: MyCollection, _: Posted) -> Response:
    collections.delete_collection(collection, archive)
    return go("/", "dissolved")


def _listing(
    request: Request, archive: Archive, user: User, within: Collection | None, cursor: str | None
) -> Response:
    collection_id = within.id if within else None
    return page(
        request,
        "library.html",
        recordings=list_recordings(archive, user, _PAGE, cursor, collection=collection_id),
        collections=collections.list_collections(archive, user).items,
        collection=within,
    )
